import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { isActive, type Job } from '@/api/job';
import { Banner } from '@/components/banner';
import { formatPlural } from '@/lib/format';
import { JobProgress } from '@/shared/jobs/controls';
import { JobReportButton } from '@/shared/jobs/file-report';

export function ScanBanner({ scan }: { scan: Job }): ReactNode {
  if (isActive(scan)) {
    return (
      <Banner>
        <JobProgress job={scan} />
      </Banner>
    );
  }
  if (scan.error) {
    return (
      <Banner icon={CircleAlert} tone="danger">
        <p role="alert">The last scan failed. {scan.error.message}</p>
      </Banner>
    );
  }
  return (
    scan.skippedCount > 0 && (
      <Banner icon={CircleAlert} tone="warning" actions={<JobReportButton job={scan} label="Report" />}>
        The last scan could not read {formatPlural(scan.skippedCount, 'image')}.
      </Banner>
    )
  );
}
