/** Jobs that prepare derived data, which a request starts when it needs them. */
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { ACTIVE_STATES, type Job, type JobName } from '../../platform/queue/job.js';

/** Less than the 30 s after which many clients and proxies abandon a request. */
const WAIT_TIMEOUT_MS = 25_000;

/** Returns the collection's job of this kind that is under way, or else a new one. */
export async function startUnlessActive(
  { db, jobs }: Needs<'db' | 'jobs'>,
  kind: JobName<object>,
  collectionId: number,
  title: string,
): Promise<Job> {
  const where = { collectionId, kind: kind.name, state: { in: ACTIVE_STATES } };
  return (
    (await db.prisma.job.findFirst({ where, orderBy: { id: 'asc' } })) ??
    jobs.add(kind, { collectionId, title, input: {} })
  );
}

/** The job when it has ended, or as it is after `timeoutMs`. */
export async function waitForJob(
  { db, jobs }: Needs<'db' | 'jobs'>,
  { id }: Job,
  timeoutMs = WAIT_TIMEOUT_MS,
): Promise<Job> {
  const finished = new AbortController();
  const timeout = AbortSignal.timeout(timeoutMs);
  for (;;) {
    const changed = jobs.news(id, AbortSignal.any([timeout, finished.signal]));
    const job = await db.prisma.job.findUniqueOrThrow({ where: { id } });
    if (timeout.aborted || !ACTIVE_STATES.includes(job.state)) {
      finished.abort();
      return job;
    }
    await changed;
  }
}

/** For a request that can do without the job: one that has proved to be long delays no further request. */
export function waitForYoungJob(services: Needs<'db' | 'jobs'>, job: Job): Promise<Job> {
  const ageMs = Math.max(0, Date.now() - job.createdAt.getTime());
  return waitForJob(services, job, Math.max(0, WAIT_TIMEOUT_MS - ageMs));
}
