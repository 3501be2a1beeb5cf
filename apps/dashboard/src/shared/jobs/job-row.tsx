import { CircleAlert, CircleCheck, CircleSlash, Clock, LoaderCircle } from 'lucide-react';
import Link from 'next/link';
import type { ReactNode } from 'react';
import { isActive, type Job } from '@/api/job';
import { getButtonClass } from '@/components/button';
import { formatCount, formatDuration, formatInstant } from '@/lib/format';
import { getCollectionHref } from '@/lib/params';
import { JobProgress, RetryButton } from '@/shared/jobs/controls';
import { describeJobCounts } from '@/shared/jobs/counts';
import { JobReportButton } from '@/shared/jobs/file-report';
import { getResultLink, type ListedJob } from '@/shared/jobs/job-result';

const STATES = {
  QUEUED: { label: 'Queued', icon: Clock, style: 'text-muted' },
  RUNNING: { label: 'Running', icon: LoaderCircle, style: 'animate-spin text-accent-ink' },
  SUCCEEDED: { label: 'Done', icon: CircleCheck, style: 'text-success' },
  FAILED: { label: 'Failed', icon: CircleAlert, style: 'text-danger' },
  CANCELLED: { label: 'Cancelled', icon: CircleSlash, style: 'text-muted' },
};

export function formatJobState({ state }: Job): string {
  return STATES[state].label;
}

export function JobIcon({ job, className }: { job: Job; className: string }): ReactNode {
  const { icon: Icon, style } = STATES[job.state];
  return <Icon className={`${className} ${style}`} />;
}

export function JobRow({ job }: { job: ListedJob }): ReactNode {
  const active = isActive(job);
  return (
    <li className="flex gap-3 px-4 py-3">
      <JobIcon job={job} className={active ? 'mt-1.5' : 'mt-0.5'} />
      <div className="flex min-w-0 flex-1 flex-wrap items-center gap-x-4 gap-y-2">
        <div className="min-w-0 flex-1 basis-64">
          {active ? (
            <JobProgress job={job} secondsLeft={job.run?.progress?.secondsLeft} />
          ) : (
            <p className="font-medium wrap-anywhere">{job.title}</p>
          )}
          <p className="mt-0.5 text-xs text-muted tabular-nums">
            <Link
              href={getCollectionHref(job.collectionName)}
              className="rounded underline decoration-edge underline-offset-2 hover:text-ink"
            >
              {job.collectionName}
            </Link>
            {[
              '',
              formatJobState(job),
              ...(active ? [] : listJobDetails(job)),
              formatInstant(job.createdAt),
            ].join(' · ')}
          </p>
          {!active && <p className="mt-1 empty:hidden">{describeJobCounts(job)}</p>}
          {job.error && <p className="mt-1.5 wrap-anywhere text-danger">{job.error.message}</p>}
        </div>
        <Actions job={job} />
      </div>
    </li>
  );
}

function listJobDetails({ done, total, startedAt, finishedAt }: Job): string[] {
  return [
    total && `${formatCount(done)} of ${formatCount(total)}`,
    startedAt && finishedAt && formatDuration((Date.parse(finishedAt) - Date.parse(startedAt)) / 1000),
  ].filter((detail) => typeof detail === 'string');
}

function Actions({ job }: { job: ListedJob }): ReactNode {
  const result = getResultLink(job);
  const ended = !isActive(job);
  const succeeded = job.state === 'SUCCEEDED';
  return (
    <div className="flex gap-2 empty:hidden">
      {ended && (job.skippedCount > 0 || (succeeded && ['import', 'unzip'].includes(job.kind))) && (
        <JobReportButton job={job} label="Report" />
      )}
      {result && (
        <Link href={result.href} className={getButtonClass()}>
          {result.label}
        </Link>
      )}
      {ended && !succeeded && <RetryButton job={job} />}
    </div>
  );
}
