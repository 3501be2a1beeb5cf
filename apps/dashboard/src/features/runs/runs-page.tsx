import { FlaskConical, Plus, TriangleAlert } from 'lucide-react';
import Link from 'next/link';
import { useRouter } from 'next/navigation';
import type { ReactNode } from 'react';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { NO_PAGE, usePaged } from '@/api/hooks';
import { isActive } from '@/api/job';
import { Button } from '@/components/button';
import { Page, PageBody } from '@/components/page';
import { PagedList } from '@/components/paged-list';
import { Empty } from '@/components/states';
import { RunMenu } from '@/features/runs/actions';
import { DeletedRuns } from '@/features/runs/deleted-runs';
import { RunProgress } from '@/features/runs/live';
import { formatScore, sortByMap, RunFields, type ListedRun } from '@/features/runs/run';
import { formatCount, formatInstant, formatPlural } from '@/lib/format';
import { getCollectionHref, getRunHref } from '@/lib/params';
import { useShortcuts } from '@/lib/shortcuts';
import { RetryButton } from '@/shared/jobs/controls';
import { JobIcon, formatJobState } from '@/shared/jobs/job-row';

const RunsQuery = graphql(
  `
    query Runs($collection: String!, $first: Int!, $after: String) {
      collection(name: $collection) {
        runs(first: $first, after: $after) {
          nodes {
            ...RunFields
          }
          pageInfo {
            hasNextPage
            endCursor
          }
        }
      }
    }
  `,
  [RunFields],
);

export function RunsPage(): ReactNode {
  const collection = useCollection().name;
  const router = useRouter();
  const runs = usePaged(
    ['RunPages', collection],
    async (after, signal) =>
      (await request(RunsQuery, { collection, first: 50, after }, signal)).collection?.runs ?? NO_PAGE,
  );
  const create = (): void => router.push(getCollectionHref(collection, 'runs/new'));
  useShortcuts('Runs', [{ keys: 'n', label: 'New run', run: create }]);
  const newRun = (
    <Button needs="curator" variant="primary" icon={Plus} onClick={create}>
      New run
    </Button>
  );
  const empty = (
    <Empty icon={FlaskConical} title="No runs yet" actions={newRun}>
      A run tells which measure finds the right images in this collection. Label a few images of two classes
      or more, and start one.
    </Empty>
  );
  return (
    <Page title="Runs" actions={runs.nodes.length > 0 && newRun}>
      <PageBody>
        <PagedList list={runs} label="Runs" empty={empty}>
          {(run) => <RunRow key={run.id} run={run} newest={runs.nodes[0]} />}
        </PagedList>
        <DeletedRuns />
      </PageBody>
    </Page>
  );
}

function RunRow({ run, newest }: { run: ListedRun; newest: ListedRun }): ReactNode {
  const { id, name, job, outline, measures } = run;
  const [best] = job.state === 'SUCCEEDED' ? sortByMap(run.results) : [];
  const difference =
    outline.groundTruth !== newest.outline.groundTruth
      ? 'Other images or ground truth'
      : outline.view !== newest.outline.view && 'Another view';
  const details = [
    `Run ${id}`,
    formatJobState(job),
    formatPlural(measures.length, 'measure'),
    `${formatCount(outline.queries)} ${outline.queries === 1 ? 'query' : 'queries'}`,
    formatInstant(run.createdAt),
  ];
  return (
    <li className="flex gap-3 py-3 pr-2 pl-4">
      <JobIcon job={job} className="mt-0.5" />
      <div className="min-w-0 flex-1 space-y-0.5">
        <div className="flex flex-wrap justify-between gap-x-4">
          <Link
            href={getRunHref(job.collectionName, id)}
            className="rounded font-medium wrap-anywhere hover:underline"
          >
            {name}
          </Link>
          {best && (
            <span className="wrap-anywhere text-muted tabular-nums">
              {best.measure} · mAP <span className="font-medium text-ink">{formatScore(best.map ?? 0)}</span>
            </span>
          )}
        </div>
        <p className="text-xs text-muted tabular-nums">{details.join(' · ')}</p>
        {difference && (
          <p className="flex items-center gap-1 text-xs text-warning">
            <TriangleAlert className="size-3.5" />
            {difference} than run {newest.id}
          </p>
        )}
        {isActive(job) && <RunProgress run={run} />}
        {job.error && <p className="pt-1 wrap-anywhere text-danger">{job.error.message}</p>}
        {job.canRetry && (
          <div className="pt-1.5">
            <RetryButton job={job} />
          </div>
        )}
      </div>
      <RunMenu run={run} />
    </li>
  );
}
