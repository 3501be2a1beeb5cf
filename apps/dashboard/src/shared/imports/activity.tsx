import type { ReactNode } from 'react';
import { useCollection } from '@/api/collection';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { isActive, JobFields, type Job } from '@/api/job';
import { Banner } from '@/components/banner';
import { ArchiveBanners } from '@/shared/imports/archive-banners';
import { OutcomeBanners } from '@/shared/imports/outcome-banners';
import { UploadBanners } from '@/shared/imports/upload-banners';
import { JobProgress } from '@/shared/jobs/controls';

const RecentJobsQuery = graphql(
  `
    query RecentJobs($collection: String!) {
      jobs(collection: $collection, first: 20) {
        nodes {
          ...JobFields
        }
      }
    }
  `,
  [JobFields],
);

/** The kinds of job that change a collection's images. Others show on their own pages. */
const SHOWN_KINDS = ['import', 'unzip', 'demo', 'rebuild', 'index', 'encode'];

/** The latest jobs of these `kinds` in the current collection, newest first. By default, imports and rebuilds. */
export function useRecentJobs(kinds: readonly string[] = SHOWN_KINDS): Job[] {
  const { data } = useApi(RecentJobsQuery, { collection: useCollection().name });
  return data?.jobs.nodes.filter(({ kind }) => kinds.includes(kind)) ?? [];
}

/** Banners for the active jobs in the current collection, and for its outcomes. */
export function Activity(): ReactNode {
  const jobs = useRecentJobs();
  return (
    <>
      {jobs.filter(isActive).map((job) => (
        <Banner key={job.id}>
          <JobProgress job={job} />
        </Banner>
      ))}
      <OutcomeBanners jobs={jobs} />
      <UploadBanners />
      <ArchiveBanners />
    </>
  );
}
