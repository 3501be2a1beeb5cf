import { useEffect } from 'react';
import { refresh } from '@/api/cache';
import { graphql, type ResultOf } from '@/api/graphql';
import { useLatestEvent } from '@/api/subscription';

export const JobFields = graphql(`
  fragment JobFields on Job {
    id
    kind
    title
    collectionName
    state
    done
    total
    error {
      message
    }
    createdAt
    startedAt
    finishedAt
    skippedCount
    canCancel
    canRetry
    counts {
      added
      renamed
      unchanged
      replaced
      moved
      edited
      restored
      missing
      removed
      undecodedNames
      decodedNames
    }
  }
`);

const JobEvents = graphql(
  `
    subscription JobEvents($id: ID!) {
      job(id: $id) {
        ...JobFields
      }
    }
  `,
  [JobFields],
);

export type Job = ResultOf<typeof JobFields>;

export function isActive({ state }: Pick<Job, 'state'>): boolean {
  return state === 'QUEUED' || state === 'RUNNING';
}

/** An active job with its progress as of this instant. When it ends, the page's data are read again. */
export function useLiveJob(job: Job): Job {
  const live = useLatestEvent(JobEvents, job.id, isActive(job))?.job;
  const hasEnded = live !== undefined && !isActive(live);
  useEffect(() => {
    if (hasEnded) void refresh();
  }, [hasEnded]);
  return isActive(job) && live && live.done >= job.done ? live : job;
}
