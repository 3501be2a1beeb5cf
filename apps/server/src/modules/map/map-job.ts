import type { Collection, MapLayout } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobKind } from '../jobs/kind.js';
import { startUnlessActive, waitForYoungJob } from '../jobs/on-demand.js';
import { findLayout } from './repository.js';
import { findPendingIds, isExtensible, replaceLayout, updateMap, type MapDependency } from './update.js';

/** A request computes up to this many points itself, and leaves more to a job. */
const MAX_INLINE_POINTS = 10_000;

export const MAP_JOB_TITLE = 'Lay out the map';

export const mapJob: JobKind<{ replacesLayout?: boolean }, MapDependency> = {
  name: 'map',
  role: 'curator',
  run: (services, job) =>
    (job.input.replacesLayout ? replaceLayout : updateMap)(services, job.collection, job),
};

/** The updates in progress in this process, by collection id and revision, so that parallel fields share one. */
const pendingUpdates = new WeakMap<object, Map<string, Promise<MapLayout | null>>>();

async function updateIfOutdated(
  services: Needs<MapDependency | 'jobs'>,
  collection: Collection,
): Promise<MapLayout | null> {
  const { db } = services;
  const layout = await findLayout(db, collection.id);
  const isKept = layout !== null && (await isExtensible(services, collection, layout));
  if (isKept && layout.revision! >= collection.revision) return layout;
  const isSmall =
    collection.imageCount <= MAX_INLINE_POINTS ||
    (isKept && (await findPendingIds(services, collection, layout)).length <= MAX_INLINE_POINTS);
  if (isSmall) await updateMap(services, collection);
  else
    await waitForYoungJob(services, await startUnlessActive(services, mapJob, collection.id, MAP_JOB_TITLE));
  return findLayout(db, collection.id);
}

/** Call it before reading points. While a long job runs, it returns the previous layout, or null if there is none. */
export function prepareMap(
  services: Needs<MapDependency | 'jobs'>,
  collection: Collection,
): Promise<MapLayout | null> {
  const updates = pendingUpdates.getOrInsertComputed(services.db, () => new Map());
  const key = `${collection.id} ${collection.revision}`;
  return updates.getOrInsertComputed(key, () =>
    updateIfOutdated(services, collection).finally(() => updates.delete(key)),
  );
}
