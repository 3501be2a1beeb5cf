/** How modules define jobs and tasks. app/job-kinds.ts lists them, and binds them to their dependencies. */
import type { Job, Prisma } from '../../generated/prisma/client.js';
import type { Database } from '../../platform/database/database.js';
import type { Services } from '../../platform/dependencies/dependencies.js';
import type {
  JobContext,
  JobName,
  TaskContext,
  TaskFunction,
  TaskHandler,
} from '../../platform/queue/job.js';

/** After a crash `run` is called again with the same input, so it must read from the database what is left to do. */
export interface JobKind<
  Input = unknown,
  Name extends keyof Services = keyof Services,
> extends JobName<Input> {
  /** The role that starts such a job. Cancelling and retrying need it too. An admin's key must be for all collections. */
  readonly role: 'curator' | 'admin';
  /** Why a later change has made the job obsolete, if one has. An obsolete job cannot be retried. */
  findObsolescence?(db: Database, job: Pick<Job, 'id' | 'collectionId'>): Promise<string | undefined>;
  /** What it returns is stored as the job's result. */
  run(services: Pick<Services, Name>, job: JobContext<Input>): Promise<Prisma.InputJsonValue | void>;
}

/** A part of a job that any process may compute. */
export interface TaskKind<
  JobInput = unknown,
  Input = never,
  Output = unknown,
  Name extends keyof Services = keyof Services,
> extends Omit<TaskHandler, 'open'> {
  open(services: Pick<Services, Name>, job: TaskContext<JobInput>): Promise<TaskFunction<Input, Output>>;
}

declare module '../../platform/dependencies/dependencies.js' {
  interface Services {
    readonly jobKinds: readonly JobKind[];
  }
}
