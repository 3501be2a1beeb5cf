import type { WorkerPool } from '@kolmo/core/workers';
import type { Analyser } from '@kolmo/imaging';
import type { Access } from '../auth/access.js';
import type { Log } from '../common/log.js';
import type { Database } from '../database/database.js';
import type { NotificationBus } from '../database/notifications.js';
import type { JobQueue } from '../queue/queue.js';
import type { TaskQueue } from '../queue/tasks.js';
import type { Storage } from '../storage/storage.js';
import type { TrackedStore } from '../storage/tracked-store.js';

/** The dependencies of one server or worker process. A function declares those that it uses with `Needs`. */
export interface Services {
  readonly dataDir: string;
  readonly log: Log;
  readonly db: Database;
  readonly access: Access;
  readonly storage: Storage;
  readonly notifications: NotificationBus;
  readonly jobs: JobQueue;
  readonly tasks: TaskQueue;
  readonly workerPool: WorkerPool;
  /** Decodes for requests. */
  readonly analyser: Analyser;
  /** Decodes for jobs, at low priority. */
  readonly backgroundAnalyser: Analyser;
  /** Uploaded files, named by their hash. */
  readonly uploads: TrackedStore;
  /** Thumbnails and previews, each named by its image's hash and a suffix. */
  readonly renditions: TrackedStore;
}

export type Needs<Name extends keyof Services> = Pick<Services, Name>;
