import { KolmoError } from '@kolmo/core';
import type { Prisma } from '../../generated/prisma/client.js';
import { sql, type Database } from '../database/database.js';
import type { NotificationBus } from '../database/notifications.js';
import type { MessageBroker } from './broker.js';
import { ACTIVE_STATES, RETRYABLE_STATES, type Job, type JobName } from './job.js';

export function createRetryStateError(): KolmoError {
  return new KolmoError('WRONG_JOB_STATE', 'Only a job that failed or was cancelled can be retried.');
}

/**
 * The table `Job` is the source of truth. A message means "run this collection's next job of this kind", and is keyed
 * by the collection. So those jobs run one at a time, as two imports must, and a surplus message is harmless.
 */
export class JobQueue {
  constructor(
    private readonly db: Database,
    readonly broker: MessageBroker,
    private readonly notifications: NotificationBus,
  ) {}

  async add<Input>(
    kind: JobName<Input>,
    job: { collectionId: number; title: string; input: NoInfer<Input> },
  ): Promise<Job> {
    const data = { ...job, kind: kind.name, input: job.input as Prisma.InputJsonValue };
    const createdJob = await this.db.prisma.job.create({ data });
    await this.#sendMessage(createdJob);
    return createdJob;
  }

  /** What a cancelled job has already stored stays. */
  async cancel(where: Prisma.JobWhereInput): Promise<void> {
    const jobs = await this.db.prisma.job.updateManyAndReturn({
      where: { ...where, state: { in: ACTIVE_STATES } },
      data: { state: 'CANCELLED', finishedAt: new Date() },
      select: { id: true },
    });
    for (const { id } of jobs) {
      this.notifications.send(`cancel ${id}`);
      this.announce(id);
    }
  }

  async retry(id: number): Promise<Job> {
    const [job] = await this.db.prisma.job.updateManyAndReturn({
      where: { id, state: { in: RETRYABLE_STATES } },
      data: {
        state: 'QUEUED',
        errorCode: null,
        errorMessage: null,
        startedAt: null,
        finishedAt: null,
        openAttempts: 0,
      },
    });
    if (!job) throw createRetryStateError();
    await this.#sendMessage(job);
    return job;
  }

  /** Sends messages for the active jobs. One that a backup, a migration or a crashed `add` left has none. */
  async recover(filter = sql`true`): Promise<void> {
    const jobs = await this.db.rows<Job>(sql`SELECT min(id) AS id, kind, "collectionId" FROM "Job"
      WHERE state IN ('QUEUED', 'RUNNING') AND ${filter} GROUP BY kind, "collectionId"`);
    for (const job of jobs) await this.#sendMessage(job);
  }

  async #sendMessage({ id, kind, collectionId }: Job): Promise<void> {
    await this.broker.send(kind, [{ key: collectionId, order: id, data: { collectionId } }]);
    this.announce(id);
  }

  /** Calls `listener` when the job is cancelled. Returns a function that unsubscribes. */
  onCancel(id: number, listener: () => void): () => void {
    return this.notifications.on(`cancel ${id}`, listener);
  }

  /** Wakes the callers of `news`. */
  announce(id: number): void {
    this.notifications.send(`job ${id}`);
  }

  /** Resolves when the job may have changed. */
  news(id: number, signal: AbortSignal): Promise<void> {
    return this.notifications.wait(`job ${id}`, signal);
  }
}
