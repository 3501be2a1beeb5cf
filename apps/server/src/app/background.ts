import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { maintainShards } from '../modules/indexes/shard-maintenance.js';
import { purgeExpired } from '../modules/maintenance/repository.js';
import { sweep } from '../modules/maintenance/sweep.js';
import { startDueRuns } from '../modules/monitoring/scheduler.js';
import { purgeRuns } from '../modules/runs/start.js';
import { watchSources } from '../modules/watching/watch-sources.js';
import { DAY } from '../platform/common/limits.js';
import { getRescanSeconds } from '../platform/common/settings.js';
import { maintainEmbedded } from '../platform/database/maintenance.js';
import { COLLECTION_CHANGED } from '../platform/database/notifications.js';
import type { Services } from '../platform/dependencies/dependencies.js';
import { runTasks } from '../platform/queue/task-worker.js';
import { runJobs } from '../platform/queue/worker.js';
import { bindJobKinds, bindTaskKinds } from './job-kinds.js';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
/** Coalesces a burst of writes into one index update. */
const INDEX_SYNC_INTERVAL_MS = 100;

/** A server answers queries, and a worker runs jobs. By default a server does both. */
export interface ProcessRoles {
  queries: boolean;
  jobs: boolean;
}

/** Starts the job workers and maintenance tasks. Returns a function that stops them and waits for them. */
export function startBackground(services: Services, roles: ProcessRoles): () => Promise<void> {
  const { db, jobs, tasks, indexes, notifications, log } = services;
  const rescanIntervalMs = 1000 * getRescanSeconds();
  const stopping = new AbortController();
  const stop = stopping.signal;
  setMaxListeners(0, stop);

  const logged = (task: Promise<unknown>): Promise<unknown> =>
    task.catch((err: unknown) => stop.aborted || log.error({ err }, 'A maintenance task failed.'));
  async function scheduleRepeatedly(
    first: number,
    interval: number,
    task: () => Promise<unknown>,
  ): Promise<void> {
    for (let wait = first; await sleep(wait, true, { signal: stop }).catch(() => false); wait = interval) {
      await logged(task());
    }
  }

  /** Updates the indexes ahead of the next query, which would otherwise have to. */
  async function syncIndexes(): Promise<void> {
    while (!stop.aborted) {
      const changed = notifications.wait(COLLECTION_CHANGED, stop);
      await logged(indexes.synchronise(stop));
      await Promise.all([changed, sleep(INDEX_SYNC_INTERVAL_MS)]);
    }
  }

  const unload = (collectionId: number): Promise<void> => indexes.unload(collectionId);
  const running: Promise<unknown>[] = [
    scheduleRepeatedly(5 * SECOND, 10 * SECOND, () => maintainEmbedded(db)),
    // Every process sweeps, since a crash may have left an archive in its own data directory.
    scheduleRepeatedly(10 * MINUTE, DAY, () => sweep(services, stop)),
  ];
  if (roles.queries) running.push(logged(indexes.openAll(stop)));
  if (roles.queries && !db.embedded) running.push(syncIndexes());
  if (roles.jobs) {
    running.push(
      runJobs(services, bindJobKinds(services), stop, roles.queries ? undefined : unload),
      watchSources(services, rescanIntervalMs, stop),
      ...bindTaskKinds(services).map((handler) => runTasks(services, handler, stop)),
      scheduleRepeatedly(0, 10 * SECOND, () => jobs.recover().then(() => tasks.deleteOrphans())),
      scheduleRepeatedly(10 * SECOND, 10 * SECOND, () => startDueRuns(services, stop)),
      scheduleRepeatedly(0, MINUTE, () => maintainShards(services)),
      scheduleRepeatedly(0, 60 * MINUTE, () => purgeRuns(services)),
      scheduleRepeatedly(0, 60 * MINUTE, async () => (await purgeExpired(db, stop)) && sweep(services, stop)),
    );
  }
  return async () => {
    stopping.abort();
    await Promise.all(running);
  };
}
