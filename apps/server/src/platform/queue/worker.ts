import { setMaxListeners } from 'node:events';
import { KolmoError } from '@kolmo/core';
import type { Prisma } from '../../generated/prisma/client.js';
import { toFailure } from '../common/errors.js';
import type { Log } from '../common/log.js';
import { detectOutage } from '../common/outage.js';
import { sql, type Database, type Sql } from '../database/database.js';
import type { Message } from './broker.js';
import { describeCrashes, MAX_CRASHES } from './crashes.js';
import type { Job, JobContext, JobHandler } from './job.js';
import { abortWhenStale, retryDuringOutage } from './polling.js';
import type { JobQueue } from './queue.js';

interface WorkerDependencies {
  readonly db: Database;
  readonly jobs: JobQueue;
  readonly log: Log;
}

/** Runs one job of each kind at a time until `stop` aborts. Calls `onIdle` when none of a collection's is running here. */
export async function runJobs(
  dependencies: WorkerDependencies,
  handlers: readonly JobHandler[],
  stop: AbortSignal,
  onIdle?: (collectionId: number) => Promise<void>,
): Promise<void> {
  const { db, jobs, log } = dependencies;
  const activeJobs = new Set<Job>();
  const consumeJobs = (handler: JobHandler): Promise<void> =>
    jobs.broker.consume(
      handler.name,
      1,
      stop,
      async ({ data, signal }: Message<{ collectionId: number }>) => {
        const filter = sql`kind = ${handler.name} AND "collectionId" = ${data.collectionId}`;
        const job = await claimJob(db, filter);
        if (!job) return;
        jobs.announce(job.id);
        activeJobs.add(job);
        await runAttempt(dependencies, handler, job, [stop, signal])
          .catch((err: unknown) => {
            log.error({ err }, 'A job was interrupted, and will be queued again.');
            // The embedded database is lost only by crashing, which the job may have caused.
            const code = detectOutage(err)?.code;
            const isCrash = !code || (db.embedded && code === 'DATABASE_UNAVAILABLE');
            return retryDuringOutage(stop, () => releaseJob(db, job, isCrash));
          })
          .finally(() => activeJobs.delete(job));
        await jobs.recover(filter);
        if (activeJobs.values().every(({ collectionId }) => collectionId !== job.collectionId))
          await onIdle?.(job.collectionId);
      },
    );
  await Promise.all(handlers.map(consumeJobs));
}

/**
 * The caller holds the lease, so a job that is already RUNNING has lost its process. A process cannot report its own
 * crash, so each claim increments `openAttempts`, and `releaseJob` decrements it.
 */
async function claimJob(db: Database, filter: Sql): Promise<Job | undefined> {
  const [job] = await db.rows<Job>(sql`UPDATE "Job" SET state = 'RUNNING', attempt = attempt + 1,
      "startedAt" = coalesce("startedAt", now()), "maxDone" = greatest("maxDone", done),
      "openAttempts" = CASE WHEN done > "maxDone" THEN 1 ELSE "openAttempts" + 1 END
    WHERE id = (SELECT id FROM "Job" WHERE state IN ('QUEUED', 'RUNNING') AND ${filter}
      ORDER BY state = 'QUEUED', id LIMIT 1 FOR NO KEY UPDATE) RETURNING *`);
  return job;
}

/** Queues the job again. The crash count is corrected even if another attempt has claimed it meanwhile. */
async function releaseJob(db: Database, { id, attempt }: Job, isCrash = false): Promise<void> {
  await db.rows(sql`UPDATE "Job" SET "openAttempts" = greatest("openAttempts" - ${isCrash ? 0 : 1}, 0),
      state = CASE WHEN attempt = ${attempt} THEN 'QUEUED' ELSE state END
    WHERE id = ${id} AND state IN ('QUEUED', 'RUNNING')`);
}

async function runAttempt(
  { db, jobs, log }: WorkerDependencies,
  handler: JobHandler,
  job: Job,
  signals: AbortSignal[],
): Promise<void> {
  const { id, attempt, input } = job;
  // Fencing: every write matches `attempt`, so a process that lost its lease changes nothing.
  const where = { id, attempt, state: 'RUNNING' } as const;
  const collection = await db.prisma.collection.findUniqueOrThrow({ where: { id: job.collectionId } });

  const controller = new AbortController();
  const signal = AbortSignal.any([...signals, controller.signal]);
  setMaxListeners(0, signal);
  const unsubscribe = jobs.onCancel(id, () => controller.abort());
  // Records the memory for a crash report, and detects a cancellation whose notification was lost.
  void abortWhenStale(controller, async () => {
    const rows =
      await db.rows(sql`UPDATE "Job" SET "memoryMb" = ${Math.round(process.memoryUsage.rss() / 1e6)}
      WHERE id = ${id} AND attempt = ${attempt} AND state = 'RUNNING' RETURNING id`);
    return rows.length > 0;
  });
  const progress: JobContext<unknown>['progress'] = async (data, tx = db.prisma) => {
    const { count } = await tx.job.updateMany({ where, data });
    if (count === 0) controller.abort();
    signal.throwIfAborted();
    jobs.announce(id);
  };

  let outcome: Prisma.JobUpdateInput;
  try {
    if (job.openAttempts > MAX_CRASHES) {
      const { code, message } = describeCrashes(job.memoryMb);
      throw new KolmoError(code, message);
    }
    const result = await handler.run({ id, attempt, input, collection, signal, progress });
    outcome = { state: 'SUCCEEDED', result: result ?? undefined };
  } catch (error) {
    if (signal.aborted) return await releaseJob(db, job);
    if (detectOutage(error)?.code === 'DATABASE_UNAVAILABLE') throw error;
    const { code, message } = toFailure(error, log);
    outcome = { state: 'FAILED', errorCode: code, errorMessage: message };
  } finally {
    unsubscribe();
    controller.abort();
  }
  await db.prisma.job.updateMany({ where, data: { ...outcome, finishedAt: new Date() } });
  jobs.announce(id);
}
