import { CircleAlert, CircleCheck, TriangleAlert, X } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import { isActive, type Job } from '@/api/job';
import { Banner } from '@/components/banner';
import { Button, IconButton } from '@/components/button';
import { createPreference, useStore } from '@/lib/store';
import { sentArchives } from '@/shared/imports/archives';
import { UploadDialog } from '@/shared/imports/upload-dialog';
import { RetryButton } from '@/shared/jobs/controls';
import { describeJobCounts } from '@/shared/jobs/counts';
import { JobReportButton } from '@/shared/jobs/file-report';
import { isWatched } from '@/shared/jobs/watch';

/** Further outcomes show as these are dismissed. */
const MAX_BANNERS = 4;

const dismissedOutcomes = createPreference<string[]>('dismissed', []);

/** A retry gives a job a new outcome. */
const getOutcomeId = ({ id, finishedAt }: Job): string => `${id} ${finishedAt}`;

function needsAttention({ state, skippedCount }: Job): boolean {
  return state !== 'SUCCEEDED' || skippedCount > 0;
}

/** Whether a newer job does the same work. Two archives of one name may differ, so a watched one always shows. */
function isSuperseded(job: Job, newerJobs: readonly Job[]): boolean {
  if (job.kind === 'unzip' && isWatched(job)) return false;
  return newerJobs.some(({ kind, title }) => kind === job.kind && title === job.title);
}

/** The outcome of each job that needs attention, and of each import that ended while this tab was open. */
export function OutcomeBanners({ jobs }: { /** Newest first. */ jobs: readonly Job[] }): ReactNode {
  const dismissedIds = useStore(dismissedOutcomes);
  return jobs
    .filter(
      (job, index) =>
        !isActive(job) &&
        (needsAttention(job) || (job.counts && isWatched(job))) &&
        !isSuperseded(job, jobs.slice(0, index)) &&
        !dismissedIds.includes(getOutcomeId(job)),
    )
    .sort((a, b) => Number(needsAttention(b)) - Number(needsAttention(a)))
    .slice(0, MAX_BANNERS)
    .map((job) => (
      <OutcomeBanner
        key={job.id}
        job={job}
        dismiss={() => dismissedOutcomes.set([...dismissedIds.slice(-99), getOutcomeId(job)])}
      />
    ));
}

function describeState({ title, state, error }: Job): string {
  if (state === 'FAILED') return `${title} failed. ${error?.message ?? ''}`;
  return state === 'CANCELLED' ? `${title} was cancelled.` : `${title}:`;
}

function OutcomeBanner({ job, dismiss }: { job: Job; dismiss: () => void }): ReactNode {
  const [isChoosingEncoding, setChoosingEncoding] = useState(false);
  const { state, counts, skippedCount } = job;
  const isEmpty = !counts || Object.values(counts).every((count) => count === 0);
  const isClean = !needsAttention(job) && !isEmpty && counts.missing + counts.decodedNames === 0;
  return (
    <Banner
      icon={state === 'FAILED' ? CircleAlert : isClean ? CircleCheck : TriangleAlert}
      tone={state === 'FAILED' ? 'danger' : isClean ? 'success' : 'warning'}
      actions={
        <>
          {state !== 'SUCCEEDED' ? (
            <RetryButton job={job} />
          ) : skippedCount > 0 ? (
            <JobReportButton job={job} label="See why" />
          ) : (
            Boolean(counts?.renamed || counts?.missing || counts?.decodedNames) && (
              <JobReportButton job={job} label="See which" />
            )
          )}
          <IconButton icon={X} label="Dismiss" onClick={dismiss} />
        </>
      }
    >
      <p role="status">{`${describeState(job)} ${describeJobCounts(job)}`}</p>
      {Boolean(counts?.undecodedNames) && (
        <Button needs="curator" className="mt-1.5" onClick={() => setChoosingEncoding(true)}>
          Choose the encoding…
        </Button>
      )}
      {isChoosingEncoding && (
        <UploadDialog
          archive={sentArchives.get(job.id)}
          onStarted={dismiss}
          onClose={() => setChoosingEncoding(false)}
        />
      )}
    </Banner>
  );
}
