import { CircleAlert, CircleCheck, ScanSearch } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { isActive, JobFields } from '@/api/job';
import { Banner } from '@/components/banner';
import { Button } from '@/components/button';
import { Empty, Loaded } from '@/components/states';
import { MatchGrid } from '@/features/search/match-grid';
import { MatchFields } from '@/shared/examples/search';
import { formatPlural } from '@/lib/format';
import { setParams } from '@/lib/params';
import { JobProgress, RetryButton } from '@/shared/jobs/controls';

const ScanQuery = graphql(
  `
    query ExactScan($id: ID!) {
      job(id: $id) {
        ...JobFields
        matches {
          measure
          nodes {
            ...MatchFields
          }
        }
      }
    }
  `,
  [JobFields, MatchFields],
);

/** An exact scan: its progress, and then its ranking. `closable` where the URL also holds the quick search. */
export function ScanResults({ id, closable }: { id: string; closable: boolean }): ReactNode {
  const back = closable && (
    <Button variant="ghost" onClick={() => setParams({ scan: null })}>
      Back to the quick search
    </Button>
  );
  return (
    <Loaded query={useApi(ScanQuery, { id })} what="the scan">
      {({ job }) => {
        if (job && isActive(job)) {
          return (
            <>
              <Banner>
                <JobProgress job={job} />
              </Banner>
              <Empty icon={ScanSearch} title="Measuring every image" actions={back}>
                You can leave this page. The result will be under Jobs.
              </Empty>
            </>
          );
        }
        if (!job?.matches) {
          const cause = job ? (job.error?.message ?? 'It was cancelled.') : 'It is no longer kept.';
          return (
            <Empty
              icon={CircleAlert}
              title="The scan has no result"
              actions={
                <>
                  {job && <RetryButton job={job} />}
                  {back}
                </>
              }
            >
              {cause}
            </Empty>
          );
        }
        return (
          <>
            <Banner icon={CircleCheck} tone="success" actions={back}>
              <p role="status">
                Exact scan under {job.matches.measure}: the nearest{' '}
                {formatPlural(job.matches.nodes.length, 'image')}.
              </p>
            </Banner>
            <MatchGrid matches={job.matches.nodes} />
          </>
        );
      }}
    </Loaded>
  );
}
