/**
 * Distributes a job over all processes. The job's process enqueues tasks a little ahead, any process computes them,
 * and the job consumes the outputs in order. So effects are stored once and in one order, whichever process computed
 * a task and however often.
 */
import { deserialize, serialize } from 'node:v8';
import { KolmoError } from '@kolmo/core';
import type { Failure } from '../common/errors.js';
import { detectOutage } from '../common/outage.js';
import { recordsWithBytes } from '../database/bulk.js';
import { sql, type Database } from '../database/database.js';
import type { NotificationBus } from '../database/notifications.js';
import type { Message, MessageBroker } from './broker.js';
import { describeCrashes, MAX_CRASHES } from './crashes.js';
import type { JobContext, TaskFunction, TaskHandler } from './job.js';
import { retryDuringOutage } from './polling.js';

/** A job has between one and two batches pending, which bounds the outputs that wait in memory. */
const TASK_BATCH_SIZE = 48;

export interface Task {
  id: number;
  jobId: number;
  attempt: number;
  input: unknown;
}

export type TaskOutcome = { output: unknown } | { failure: Failure };

/** A job of this process that is waiting for tasks. */
interface LocalJob {
  attempt: number;
  computeTask: TaskFunction<never, unknown>;
  /** By task id. A task that this process computes is entered as a promise, and bypasses the database. */
  outcomes: Map<number, TaskOutcome>;
}

const IS_JOB_RUNNING = sql`EXISTS (SELECT FROM "Job" j
  WHERE j.id = t."jobId" AND j.attempt = t.attempt AND j.state = 'RUNNING')`;

export class TaskQueue {
  readonly #localJobs = new Map<number, LocalJob>();

  constructor(
    private readonly db: Database,
    private readonly broker: MessageBroker,
    private readonly notifications: NotificationBus,
  ) {}

  /** Yields the output for each input, in order. `computeTask` runs the tasks that this process receives. */
  async *distributeTasks<JobInput, Input, Output>(
    job: JobContext<JobInput>,
    kind: Pick<TaskHandler, 'name'>,
    computeTask: TaskFunction<Input, Output>,
    inputs: readonly Input[],
  ): AsyncGenerator<Output> {
    const localJob: LocalJob = { attempt: job.attempt, computeTask, outcomes: new Map() };
    const pendingIds: number[] = [];
    this.#localJobs.set(job.id, localJob);
    try {
      for (let index = 0; index < inputs.length; index++) {
        const start = index + pendingIds.length;
        if (pendingIds.length < TASK_BATCH_SIZE && start < inputs.length)
          pendingIds.push(
            ...(await this.#addTasks(job, kind.name, inputs.slice(start, start + TASK_BATCH_SIZE))),
          );
        yield (await this.#waitForOutput(pendingIds.shift()!, job, localJob)) as Output;
      }
    } finally {
      if (this.#localJobs.get(job.id) === localJob) this.#localJobs.delete(job.id);
    }
  }

  async #addTasks(job: JobContext<unknown>, kind: string, inputs: readonly unknown[]): Promise<number[]> {
    const rows = inputs.map((input, index) => ({ index, bytes: serialize(input) }));
    const tasks = await this.db.rows<{ id: number }>(sql`INSERT INTO "Task" ("jobId", attempt, input)
      SELECT ${job.id}, ${job.attempt}, bytes FROM ${recordsWithBytes(rows, 'index int')} ORDER BY index
      RETURNING id`);
    const ids = tasks.map(({ id }) => id).sort((a, b) => a - b);
    await this.#sendMessages(kind, ids);
    return ids;
  }

  #sendMessages(kind: string, ids: number[]): Promise<void> {
    return this.broker.send(
      kind,
      ids.map((id) => ({ key: id, order: id, data: { id } })),
    );
  }

  async #waitForOutput(id: number, job: JobContext<unknown>, { outcomes }: LocalJob): Promise<unknown> {
    while (!outcomes.has(id)) {
      job.signal.throwIfAborted();
      const notified = this.notifications.wait(`tasks ${job.id}`, job.signal);
      const rows = await this.db.rows<{ id: number; outcome: Buffer }>(sql`DELETE FROM "Task"
        WHERE "jobId" = ${job.id} AND attempt = ${job.attempt} AND outcome IS NOT NULL RETURNING id, outcome`);
      for (const row of rows) outcomes.set(row.id, deserialize(row.outcome) as TaskOutcome);
      if (!outcomes.has(id)) await notified;
    }
    const outcome = outcomes.get(id)!;
    outcomes.delete(id);
    if ('failure' in outcome) throw new KolmoError(outcome.failure.code, outcome.failure.message);
    return outcome.output;
  }

  /** Runs tasks until `stop` aborts. `runRemoteTask` gets those of other processes' jobs, and returns nothing to hand one back. */
  consume(
    { name, concurrency }: TaskHandler,
    stop: AbortSignal,
    runRemoteTask: (task: Task) => Promise<TaskOutcome | undefined>,
  ): Promise<void> {
    return this.broker.consume(name, concurrency, stop, async (message: Message<{ id: number }>) => {
      const isDone = await this.#runTask(message, runRemoteTask).catch((error: unknown) => {
        if (!detectOutage(error)) throw error;
      });
      // A new message replaces this one, so that the delivery does not count as a crash.
      if (!isDone)
        await retryDuringOutage(stop, async () => {
          await this.#sendMessages(name, [message.data.id]);
          await this.broker.deleteMessage(message);
        });
    });
  }

  async #runTask(
    { data: { id }, retryCount }: Message<{ id: number }>,
    runRemoteTask: (task: Task) => Promise<TaskOutcome | undefined>,
  ): Promise<boolean> {
    const [row] = await this.db.rows<Task & { input: Buffer }>(
      sql`SELECT id, "jobId", attempt, input FROM "Task" t WHERE id = ${id} AND outcome IS NULL AND ${IS_JOB_RUNNING}`,
      'read a task',
    );
    if (!row) return true;
    const task: Task = { ...row, input: deserialize(row.input) };
    const localJob = this.#localJobs.get(task.jobId);
    if (retryCount < MAX_CRASHES && localJob?.attempt === task.attempt) {
      const output = localJob.computeTask(task.input as never);
      localJob.outcomes.set(id, { output });
      this.notifications.sendLocally(`tasks ${task.jobId}`);
      // The job receives any error through `output`.
      await Promise.all([output.catch(() => {}), this.db.rows(sql`DELETE FROM "Task" WHERE id = ${id}`)]);
      return true;
    }
    const outcome = retryCount < MAX_CRASHES ? await runRemoteTask(task) : { failure: describeCrashes() };
    if (!outcome) return false;
    // If two processes compute a task, the first outcome is kept.
    await this.db.rows(
      sql`UPDATE "Task" SET outcome = ${serialize(outcome)} WHERE id = ${id} AND outcome IS NULL`,
    );
    this.notifications.send(`tasks ${task.jobId}`);
    return true;
  }

  /** Deletes the tasks of attempts that have ended. Waiting for locked rows could deadlock with another process. */
  async deleteOrphans(): Promise<void> {
    await this.db.rows(sql`DELETE FROM "Task" WHERE id IN
      (SELECT id FROM "Task" t WHERE NOT ${IS_JOB_RUNNING} FOR UPDATE SKIP LOCKED)`);
  }
}
