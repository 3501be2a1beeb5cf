import type { Failure } from '../common/errors.js';

export const MAX_CRASHES = 3;

/** `residentMegabytes` is the memory that the process last recorded. */
export function describeCrashes(residentMegabytes?: number | null): Failure {
  const memory = residentMegabytes
    ? ` At its last heartbeat it used ${residentMegabytes.toLocaleString('en')} MB.`
    : '';
  return {
    code: 'JOB_CRASHED',
    message: `The process that ran this job crashed or was killed ${MAX_CRASHES} times with no progress in between, most likely for lack of memory.${memory} Give it more memory or make the job smaller, for example by a measure's size option, and retry.`,
  };
}
