/** A map gives each image a point in the unit square, so that similar images lie close together. */
import { splitIntoSubarrays, TaskTable } from '@kolmo/core';
import type { SearchIndex, WorkOptions } from '@kolmo/search';

const mapTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/map/tasks.js', import.meta.url),
);

/** The first images in hash order are fitted, and the others are placed among them. It bounds the memory of a task. */
export const MAX_FITTED_IMAGES = 100_000;

/** More than a new point is placed among, since the index and the placement round their cosines differently. */
const CANDIDATE_COUNT = 16;

export interface MapPoints {
  readonly ids: Uint32Array;
  /** x and y for each id. */
  readonly points: Float32Array;
}

export interface MapOptions extends WorkOptions {
  /** The ids that need a point. By default, all of the index. */
  readonly ids?: ArrayLike<number>;
  /** Points that stay where they are. If the index has none of their images, a new layout is fitted. */
  readonly fixed?: MapPoints;
  /** The number of points in the layout, if `fixed` has only those of `findReferenceIds`. */
  readonly pointCount?: number;
}

/** The nearest other images of each of `ids`. Their points suffice to place `ids`, at the cost of one search each. */
export async function findReferenceIds(index: SearchIndex, ids: ArrayLike<number>): Promise<number[]> {
  const { reader } = index.getSnapshot();
  const referenceIds = new Set<number>();
  for (const id of await reader.sortIds(ids)) {
    const hits = await reader.findNearest({
      examples: [await reader.readSketches([id])],
      exampleWeights: [1],
      field: 'embedding',
      limit: CANDIDATE_COUNT,
      filter: { excludedIds: [ids] },
    });
    for (const referenceId of hits.ids) referenceIds.add(referenceId);
  }
  return [...referenceIds];
}

/** Yields the new points in batches. The same images give the same layout. */
export async function* computeMapPoints(
  index: SearchIndex,
  { ids: requestedIds, fixed, pointCount, background, signal }: MapOptions = {},
): AsyncGenerator<MapPoints> {
  const { reader, dependencies } = index.getSnapshot();
  const within =
    requestedIds && fixed?.ids.length ? { ids: [...Array.from(requestedIds), ...fixed.ids] } : undefined;
  const { ids, vectors } = await reader.readVectors({ within });
  const positionsById = new Map<number, number>();
  ids.forEach((id, position) => positionsById.set(id, position));
  const isIndexed = (id: number): boolean => positionsById.has(id);
  const toPositions = (some: Uint32Array): Uint32Array => some.map((id) => positionsById.get(id)!);

  let positions = toPositions(Uint32Array.from(requestedIds ?? ids).filter(isIndexed)).sort();
  let referencePositions = toPositions(fixed?.ids.filter(isIndexed) ?? new Uint32Array());
  let referencePoints: Float32Array =
    fixed?.points.filter((_, offset) => isIndexed(fixed.ids[offset >> 1])) ?? new Float32Array();
  if (positions.length === 0) return;
  if (referencePoints.length === 0) {
    referencePositions = positions.slice(0, MAX_FITTED_IMAGES);
    positions = positions.slice(MAX_FITTED_IMAGES);
    const task = { vectors, positions: referencePositions };
    referencePoints = await dependencies.workerPool.run(mapTasks, 'fitLayout', task, background);
    yield { ids: referencePositions.map((position) => ids[position]), points: referencePoints };
  }
  for (const batch of splitIntoSubarrays(positions, MAX_FITTED_IMAGES)) {
    signal?.throwIfAborted();
    const task = { vectors, positions: batch.slice(), referencePositions, referencePoints, pointCount };
    const points = await dependencies.workerPool.run(mapTasks, 'extendLayout', task, background);
    yield { ids: batch.map((position) => ids[position]), points };
  }
}
