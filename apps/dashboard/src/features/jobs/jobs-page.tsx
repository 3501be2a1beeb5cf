import { Activity } from 'lucide-react';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { request } from '@/api/client';
import { graphql } from '@/api/graphql';
import { usePaged } from '@/api/hooks';
import { JobFields, type Job } from '@/api/job';
import { Page, PageBody } from '@/components/page';
import { PagedList } from '@/components/paged-list';
import { Empty } from '@/components/states';
import { Tabs } from '@/components/tabs';
import { href } from '@/lib/params';
import { JobRow } from '@/shared/jobs/job-row';

const JobsQuery = graphql(
  `
    query Jobs($states: [JobState!], $after: String) {
      jobs(states: $states, after: $after) {
        nodes {
          ...JobFields
          run {
            id
            progress {
              secondsLeft
            }
          }
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [JobFields],
);

const VIEWS: { id: string; label: string; states?: Job['state'][]; empty: string }[] = [
  { id: '', label: 'All', empty: 'No jobs yet' },
  { id: 'active', label: 'Active', states: ['QUEUED', 'RUNNING'], empty: 'Nothing is running' },
  { id: 'failed', label: 'Failed', states: ['FAILED'], empty: 'Nothing has failed' },
];

export function JobsPage(): ReactNode {
  const shown = useSearchParams().get('show');
  const view = VIEWS.find(({ id }) => id === shown) ?? VIEWS[0];
  const jobs = usePaged(
    ['Jobs', view.id],
    async (after, signal) => (await request(JobsQuery, { states: view.states, after }, signal)).jobs,
  );
  const empty = (
    <Empty icon={Activity} title={view.empty}>
      Imports, evaluation runs and other long work show here. They go on when you close the page.
    </Empty>
  );
  return (
    <Page title="Jobs">
      <Tabs
        label="State of the jobs"
        tabs={VIEWS.map(({ id, label }) => ({
          label,
          href: href('/jobs/', { show: id }),
          current: id === view.id,
        }))}
      />
      <PageBody>
        <PagedList list={jobs} label="Jobs" empty={empty}>
          {(job) => <JobRow key={job.id} job={job} />}
        </PagedList>
      </PageBody>
    </Page>
  );
}
