import { join, resolve } from 'node:path';
import { WorkerPool } from '@kolmo/core/workers';
import { ImageCache } from '../modules/images/image-cache.js';
import { ImportRoots } from '../modules/imports/roots.js';
import { Indexes } from '../modules/indexes/indexes.js';
import { Shards } from '../modules/indexes/shards.js';
import { Access } from '../platform/auth/access.js';
import type { Defer } from '../platform/common/lifetime.js';
import type { Log } from '../platform/common/log.js';
import { openDatabase, type Database, type StoreOptions } from '../platform/database/database.js';
import { withStartupLock } from '../platform/database/locks.js';
import { NotificationBus } from '../platform/database/notifications.js';
import type { Services } from '../platform/dependencies/dependencies.js';
import { prepareDataDir } from '../platform/files/data-dir.js';
import { getSpoolDirectory } from '../platform/files/spool.js';
import { MessageBroker } from '../platform/queue/broker.js';
import { JobQueue } from '../platform/queue/queue.js';
import { TaskQueue } from '../platform/queue/tasks.js';
import { BucketAnalyser } from '../platform/storage/bucket-analyser.js';
import { readBucketSettings } from '../platform/storage/bucket-settings.js';
import { claimStorage } from '../platform/storage/ownership.js';
import { listBucketDirectories, openStorage, type Storage } from '../platform/storage/storage.js';
import { TrackedStore } from '../platform/storage/tracked-store.js';
import { JOB_KINDS, TASK_KINDS } from './job-kinds.js';

export interface ServiceOptions extends StoreOptions {
  /** `importFolder` reads only below these directories. */
  allowImport: string[];
}

/** Claims the storage, and opens the notification bus and the queues. */
async function openQueues(
  db: Database,
  storage: Storage,
  log: Log,
  defer: Defer,
): Promise<Pick<Services, 'notifications' | 'jobs' | 'tasks'>> {
  await claimStorage(db, storage);
  const notifications = await NotificationBus.open(db, log);
  defer(() => notifications.close());
  const broker = await MessageBroker.open(db, notifications, log, [...JOB_KINDS, ...TASK_KINDS]);
  defer(() => broker.close());
  return {
    notifications,
    jobs: new JobQueue(db, broker, notifications),
    tasks: new TaskQueue(db, broker, notifications),
  };
}

/** `findAdminKey` is called once the data directory is known to be the right one. */
export async function openServices(
  options: ServiceOptions,
  log: Log,
  defer: Defer,
  findAdminKey: (dataDir: string) => Promise<string>,
): Promise<{ services: Services; adminKey: string }> {
  const dataDir = resolve(options.dataDir);
  const shards = new Shards(log);
  await prepareDataDir(dataDir);
  const storage = await openStorage(dataDir, readBucketSettings());
  const db = await openDatabase({ ...options, dataDir }, log);
  defer(() => db.close());
  const { adminKey, ...queues } = await withStartupLock(db, async () => ({
    ...(await openQueues(db, storage, log, defer)),
    adminKey: await findAdminKey(dataDir),
  }));

  const reservedDirectories = [
    dataDir,
    join(dataDir, 'uploads'),
    join(dataDir, 'thumbnails'),
    ...listBucketDirectories(storage),
  ];
  const dependencies: Omit<Services, 'indexes'> = {
    dataDir,
    log,
    db,
    ...queues,
    access: await Access.open(db, adminKey),
    imageCache: new ImageCache(db),
    jobKinds: JOB_KINDS,
    shards,
    storage,
    workerPool: new WorkerPool({ lowPriorityBackground: true }),
    analyser: new BucketAnalyser(getSpoolDirectory(dataDir)),
    backgroundAnalyser: new BucketAnalyser(getSpoolDirectory(dataDir), { background: true }),
    uploads: new TrackedStore('uploads', storage.uploads, db),
    renditions: new TrackedStore('thumbnails', storage.renditions, db),
    importRoots: new ImportRoots(options.allowImport, reservedDirectories),
  };
  const services: Services = { ...dependencies, indexes: new Indexes(dependencies) };
  defer(() =>
    Promise.all(
      [services.workerPool, services.analyser, services.backgroundAnalyser].map((pool) => pool.close()),
    ),
  );
  defer(() => services.indexes.close());
  // It runs first, so that no index waits for a shard.
  defer(() => shards.close());
  return { services, adminKey };
}
