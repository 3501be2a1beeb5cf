import type { Collection, Job, JobState, Prisma } from '../../generated/prisma/client.js';
import type { Transaction } from '../database/database.js';

export type { Job };

export const ACTIVE_STATES: JobState[] = ['QUEUED', 'RUNNING'];

export const RETRYABLE_STATES: JobState[] = ['FAILED', 'CANCELLED'];

export interface JobProgress {
  done?: number | { increment: number };
  total?: number;
}

/** One attempt of a job, as its handler sees it. */
export interface JobContext<Input> {
  readonly id: number;
  readonly attempt: number;
  readonly input: Input;
  /** As it was when this attempt began. */
  readonly collection: Collection;
  /** Aborts when the job is cancelled or the process stops. */
  readonly signal: AbortSignal;
  /**
   * Stores progress, and throws if the job is no longer this attempt's. Inside a transaction, the work and its
   * count are therefore stored together or not at all.
   */
  progress(progress: JobProgress, tx?: Transaction): Promise<void>;
}

/** Names a kind of job, and types its input. */
export interface JobName<Input> {
  readonly name: string;
  readonly $input?: Input;
}

/** After a crash `run` is called again with the same input. What it returns is stored as the job's result. */
export interface JobHandler {
  readonly name: string;
  run(job: JobContext<unknown>): Promise<Prisma.InputJsonValue | void>;
}

/** Computes one task. It may be called twice for the same input, so all that it stores is a cache. */
export type TaskFunction<Input, Output> = (input: Input) => Promise<Output>;

/** What a process knows of the job whose tasks it computes. */
export type TaskContext<Input> = Pick<JobContext<Input>, 'input' | 'collection' | 'signal'>;

/** Computes the tasks that jobs of other processes distribute. */
export interface TaskHandler {
  readonly name: string;
  /** How many tasks a process takes at once: enough to keep its threads busy from one to the next. */
  readonly concurrency: number;
  /** Prepares this process for the tasks of one job. */
  open(job: TaskContext<unknown>): Promise<TaskFunction<never, unknown>>;
}
