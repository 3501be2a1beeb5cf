import { RotateCcw } from 'lucide-react';
import type { ReactNode } from 'react';
import { graphql } from '@/api/graphql';
import { useAction } from '@/api/hooks';
import { useLiveJob, type Job } from '@/api/job';
import { Button } from '@/components/button';
import { Progress } from '@/components/progress';
import { markWatched } from '@/shared/jobs/watch';

const Cancel = graphql(`
  mutation CancelJob($id: ID!) {
    cancelJob(id: $id) {
      id
    }
  }
`);
const Retry = graphql(`
  mutation RetryJob($id: ID!) {
    retryJob(id: $id) {
      id
    }
  }
`);

interface JobProgressProps {
  job: Job;
  title?: string;
  /** For work whose steps differ in speed, so that the rate so far says little. */
  secondsLeft?: number;
}

/** An active job's live progress and time left, with Cancel. */
export function JobProgress({ job, title = job.title, secondsLeft }: JobProgressProps): ReactNode {
  const { id, state, done, total } = useLiveJob(job);
  const cancel = useAction(Cancel);
  return (
    <div className="flex items-center gap-3">
      <div className="min-w-0 flex-1">
        <Progress
          {...{ title, done, total, secondsLeft }}
          waiting={state === 'QUEUED' ? 'Waiting its turn' : undefined}
        />
      </div>
      {job.canCancel && (
        <Button variant="ghost" busy={cancel.isPending} onClick={() => cancel.mutate({ id })}>
          Cancel
        </Button>
      )}
    </div>
  );
}

/** Renders nothing unless the server would accept the retry. */
export function RetryButton({ job }: { job: Job }): ReactNode {
  const retry = useAction(Retry, { onDone: () => markWatched(job) });
  if (!job.canRetry) return null;
  return (
    <Button icon={RotateCcw} busy={retry.isPending} onClick={() => retry.mutate({ id: job.id })}>
      Retry
    </Button>
  );
}
