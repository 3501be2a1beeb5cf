/** Runs a `SourceWatcher` for each watched source, in the one process that holds the lock. */
import { setTimeout as sleep } from 'node:timers/promises';
import type { Source } from '../../generated/prisma/client.js';
import { LeaderLock } from '../../platform/database/locks.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { SourceWatcher, type WatchDependencies } from './source-watcher.js';

const SOURCES_CHANGED = 'watched sources';
/** Another process takes over within this time after the watching one has ended. */
const ELECTION_INTERVAL_MS = 10_000;

export async function setWatched(
  { db, notifications }: Needs<'db' | 'notifications'>,
  { id }: Source,
  isWatched: boolean,
): Promise<Source> {
  const source = await db.prisma.source.update({ where: { id }, data: { isWatched } });
  notifications.send(SOURCES_CHANGED);
  return source;
}

/** Resolves after `stop` has aborted. */
export async function watchSources(
  services: WatchDependencies & Needs<'notifications'>,
  rescanIntervalMs: number,
  stop: AbortSignal,
): Promise<void> {
  const { db, log, notifications } = services;
  const lock = new LeaderLock(db, 'kolmo watch');
  const watchers = new Map<number, { controller: AbortController; finished: Promise<void> }>();
  const reconcile = async (sources: readonly Source[]): Promise<void> => {
    for (const [id, { controller, finished }] of watchers) {
      if (sources.some((source) => source.id === id)) continue;
      controller.abort();
      await finished;
      watchers.delete(id);
    }
    for (const source of sources.filter(({ id }) => !watchers.has(id))) {
      const controller = new AbortController();
      const finished = new SourceWatcher(services, source, rescanIntervalMs, controller.signal).run();
      watchers.set(source.id, { controller, finished });
    }
  };
  let wakeUp = new AbortController();
  const unsubscribe = notifications.on(SOURCES_CHANGED, () => wakeUp.abort());
  for (; !stop.aborted; wakeUp = new AbortController()) {
    try {
      const sources = await db.prisma.source.findMany({
        where: { isWatched: true, removedAt: null, collection: { deletedAt: null } },
      });
      await reconcile(sources.length > 0 && (await lock.tryHold()) ? sources : []);
    } catch (err) {
      log.warn({ err }, 'The watched sources could not be read.');
    }
    await sleep(ELECTION_INTERVAL_MS, undefined, { signal: AbortSignal.any([stop, wakeUp.signal]) }).catch(
      () => {},
    );
  }
  unsubscribe();
  await reconcile([]);
  await lock.release();
}
