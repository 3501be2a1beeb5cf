/** Brings a collection's map up to date. New images are placed among the stored points, which do not move. */
import {
  computeMapPoints,
  findReferenceIds,
  MAX_FITTED_IMAGES,
  type MapOptions,
  type MapPoints,
} from '@kolmo/analysis/map';
import { viewKey } from '@kolmo/imaging';
import type { Collection, MapLayout } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext } from '../../platform/queue/job.js';
import { getView } from '../collections/view.js';
import { findSliceEnd, readDelta } from '../indexes/revision-repository.js';
import { openDefaultIndex } from '../search/default-index.js';
import { resolveDefaultMeasure } from '../search/default-measure.js';
import {
  commitLayout,
  findLayout,
  findUnplacedIds,
  readPoints,
  readPositions,
  writePoints,
} from './repository.js';

export type MapDependency = 'db' | 'indexes';

/** Absent where a request does the work. */
type MapJob = Pick<JobContext<unknown>, 'signal' | 'progress'>;

/** A collection that has grown by more than this factor is laid out again: its first images no longer describe it. */
const MAX_GROWTH = 4;
/** Between two statements, other requests get the embedded database. */
const POINTS_PER_STATEMENT = 2000;
/** Up to this many changed images are looked up by id. For more, a scan of the collection is about as quick. */
const MAX_LOGGED_IDS = 2000;
/** Up to this many new images get a search each. More share one read of all points and vectors. */
const MAX_SEARCHED_IDS = 64;

async function getLayoutKey(services: Needs<'db'>, collection: Collection): Promise<string> {
  const { measure } = await resolveDefaultMeasure(services, collection);
  return JSON.stringify([measure.extraVectorSet ?? null, viewKey(getView(collection))]);
}

function hasOutgrown({ imageCount }: Collection, pointCount: number): boolean {
  return Math.min(imageCount, MAX_FITTED_IMAGES) > MAX_GROWTH * pointCount;
}

/** Whether new images may be added to `layout`. Otherwise the collection needs a new one. */
export async function isExtensible(
  services: Needs<'db'>,
  collection: Collection,
  layout: MapLayout,
): Promise<boolean> {
  return (
    !hasOutgrown(collection, layout.fittedCount) && layout.key === (await getLayoutKey(services, collection))
  );
}

/** The images that need a point. While the revision log has the few changes since `layout`, only those are read. */
export async function findPendingIds(
  { db }: Needs<'db'>,
  collection: Collection,
  layout: MapLayout,
): Promise<Int32Array> {
  const since = layout.revision!;
  const isLogShort = (await findSliceEnd(db, collection, since, MAX_LOGGED_IDS)) === collection.revision;
  const delta = isLogShort ? await readDelta(db, collection, since) : undefined;
  // An image that the log does not name may have gained the feature or vector that it lacked.
  const isComplete = delta && !delta.featuresChanged && delta.vectorWrites.length === 0;
  return findUnplacedIds(db, layout, isComplete ? delta.put.map(({ id }) => id) : undefined);
}

/** The stored points of the nearest images of `ids`, or undefined if none of them has one. */
async function readNearestPoints(
  services: Needs<MapDependency>,
  collection: Collection,
  layout: MapLayout,
  ids: Int32Array,
): Promise<MapPoints | undefined> {
  const { index } = await openDefaultIndex(services, collection);
  const positions = await readPositions(services.db, layout, await findReferenceIds(index, ids));
  if (positions.size === 0) return undefined;
  return {
    ids: Uint32Array.from(positions.keys()),
    points: Float32Array.from(positions.values().flatMap(({ x, y }) => [x, y])),
  };
}

async function addPoints(
  services: Needs<MapDependency>,
  collection: Collection,
  layout: MapLayout,
  job: MapJob | undefined,
  options: Pick<MapOptions, 'ids' | 'fixed' | 'pointCount'> = {},
): Promise<void> {
  const { index } = await openDefaultIndex(services, collection);
  const total = options.ids?.length ?? index.size;
  let done = 0;
  for await (const { ids, points } of computeMapPoints(index, {
    ...options,
    signal: job?.signal,
    background: true,
  })) {
    for (let start = 0; start < ids.length; start += POINTS_PER_STATEMENT) {
      await job?.progress({ done: done + start, total });
      const end = start + POINTS_PER_STATEMENT;
      await writePoints(services.db, layout, {
        ids: ids.subarray(start, end),
        points: points.subarray(2 * start, 2 * end),
      });
    }
    done += ids.length;
  }
  await job?.progress({ done, total });
}

/** A cached filter or page with `mapArea` may match other images after points were added or deleted. */
async function invalidateFilters({ db }: Needs<'db'>, { id }: Collection): Promise<void> {
  await db.prisma.collection.update({ where: { id }, data: { truthRevision: { increment: 1 } } });
}

/** Fits a new layout beside the one that serves, and then switches to it. */
export async function replaceLayout(
  services: Needs<MapDependency>,
  collection: Collection,
  job?: MapJob,
): Promise<void> {
  const { id: collectionId, imageCount: fittedCount, revision } = collection;
  const key = await getLayoutKey(services, collection);
  const layout = await services.db.prisma.mapLayout.create({ data: { collectionId, key, fittedCount } });
  await addPoints(services, collection, layout, job);
  await commitLayout(services.db, layout, revision);
  await invalidateFilters(services, collection);
}

export async function updateMap(
  services: Needs<MapDependency>,
  collection: Collection,
  job?: MapJob,
): Promise<void> {
  const { db } = services;
  const layout = await findLayout(db, collection.id);
  if (!layout || !(await isExtensible(services, collection, layout)))
    return replaceLayout(services, collection, job);
  const ids = await findPendingIds(services, collection, layout);
  if (ids.length > 0) {
    const nearest =
      ids.length <= MAX_SEARCHED_IDS ? await readNearestPoints(services, collection, layout, ids) : undefined;
    const fixed = nearest ?? (await readPoints(db, { layout }, MAX_FITTED_IMAGES));
    const pointCount = nearest
      ? Math.min(MAX_FITTED_IMAGES, collection.imageCount - ids.length)
      : fixed.ids.length;
    // Most of the fitted images may have been replaced.
    if (hasOutgrown(collection, pointCount)) return replaceLayout(services, collection, job);
    await addPoints(services, collection, layout, job, { ids, fixed, pointCount });
    await invalidateFilters(services, collection);
  }
  await commitLayout(db, layout, collection.revision);
}
