import { Download } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { request } from '@/api/client';
import { getFileUrl } from '@/api/files';
import { graphql } from '@/api/graphql';
import { usePaged } from '@/api/hooks';
import type { Job } from '@/api/job';
import { Button, getButtonClass } from '@/components/button';
import { Dialog } from '@/components/dialog';
import { DownloadLink } from '@/components/download';
import { FormError } from '@/components/field';
import { Loading } from '@/components/states';
import { formatCount } from '@/lib/format';

const ReportFields = graphql(`
  fragment ReportFields on FileReportPage {
    totalCount
    nodes {
      path
      reason
    }
    pageInfo {
      hasNextPage
      endCursor
    }
  }
`);

const ReportQuery = graphql(
  `
    query FileReport($id: ID!, $after: String, $notes: Boolean!) {
      job(id: $id) {
        skipped(after: $after) @skip(if: $notes) {
          ...ReportFields
        }
        notes(after: $after) @include(if: $notes) {
          ...ReportFields
        }
      }
    }
  `,
  [ReportFields],
);

export interface FileReport {
  path: string;
  reason: string;
}

interface ListProps {
  title: string;
  total: number;
  files: readonly FileReport[];
  onMore: () => void;
}

export function FileReportList({ title, total, files, onMore }: ListProps): ReactNode {
  return (
    <section>
      <h3 className="mb-2 font-medium">
        {title} <span className="text-muted">({formatCount(total)})</span>
      </h3>
      <ul className="divide-y rounded-lg border">
        {files.map(({ path, reason }, index) => (
          <li key={index} className="px-3 py-2 wrap-anywhere">
            <p className="font-mono text-xs">{path}</p>
            <p className="text-muted">{reason}</p>
          </li>
        ))}
      </ul>
      {files.length < total && (
        <Button className="mt-2" onClick={onMore}>
          Show more
        </Button>
      )}
    </section>
  );
}

/** A button that opens a report on files, given as `FileReportList`s. */
export function ReportButton({
  label,
  title,
  children,
}: {
  label: string;
  title: string;
  children: ReactNode;
}): ReactNode {
  const [open, setOpen] = useState(false);
  return (
    <>
      <Button onClick={() => setOpen(true)}>{label}</Button>
      {open && (
        <Dialog title={title} onClose={() => setOpen(false)} className="max-w-2xl">
          <div
            tabIndex={0}
            role="group"
            aria-label="Files"
            className="space-y-5 overflow-y-auto px-4 pb-4 outline-none"
          >
            {children}
          </div>
        </Dialog>
      )}
    </>
  );
}

export function JobReportButton({ job, label }: { job: Job; label: string }): ReactNode {
  return (
    <ReportButton label={label} title={job.title}>
      <DownloadLink
        href={getFileUrl('report.csv', { collection: job.collectionName, job: job.id })}
        className={getButtonClass()}
      >
        <Download />
        Download as CSV
      </DownloadLink>
      <JobFiles job={job} notes={false} />
      <JobFiles job={job} notes />
    </ReportButton>
  );
}

function JobFiles({ job: { id }, notes }: { job: Job; notes: boolean }): ReactNode {
  const { firstPage, nodes, error, loadMore } = usePaged(['FileReport', id, notes], async (after, signal) => {
    const { job } = await request(ReportQuery, { id, after, notes }, signal);
    const page = job?.notes ?? job?.skipped;
    if (!page) throw new Error('This job is no longer kept.');
    return page;
  });
  if (!firstPage) return error ? <FormError error={error} /> : <Loading />;
  if (nodes.length === 0) return notes ? null : <p className="text-muted">No file was skipped.</p>;
  return (
    <FileReportList
      title={notes ? 'Remarks' : 'Skipped'}
      total={firstPage.totalCount}
      files={nodes}
      onMore={loadMore}
    />
  );
}
