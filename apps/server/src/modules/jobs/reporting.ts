import type { WorkOptions } from '@kolmo/search';
import type { JobContext } from '../../platform/queue/job.js';

const PROGRESS_INTERVAL_MS = 250;

/** Adapts a job to the search packages: low priority, stored progress, and cancellation. */
export async function asJobWork<Result>(
  job: JobContext<unknown>,
  work: (options: WorkOptions) => Promise<Result>,
): Promise<Result> {
  let total = job.collection.imageCount;
  let reported = 0;
  let reports = job.progress({ done: 0, total });
  await reports;
  const result = await work({
    background: true,
    signal: job.signal,
    onProgress(done, all) {
      total = all;
      if (Date.now() - reported < PROGRESS_INTERVAL_MS) return;
      reported = Date.now();
      // A report that fails has aborted the signal, or fails again below.
      reports = reports.then(() => job.progress({ done, total })).catch(() => {});
    },
  });
  await reports;
  await job.progress({ done: total, total });
  return result;
}
