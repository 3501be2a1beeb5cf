import { dot, getRows, normalise, stackRows } from '@kolmo/core/math';
import { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import * as fc from 'fast-check';
import { Collection, range } from '../../search/test/collection.js';
import { fitPoints } from '../src/map/fit.js';
import { computeMapPoints, findReferenceIds } from '../src/map/index.js';
import { findNeighbours } from '../src/map/neighbours.js';
import { placePoints } from '../src/map/place.js';

const DIMENSIONS = 24;

/** Unit vectors. Row `i` belongs to cluster `i % clusterCount`. */
function createClusters(count: number, clusterCount: number, seed: number, noise = 0.6) {
  const [centreRandom, random] = [seededRandom(1), seededRandom(seed + 2)];
  const centres = Array.from({ length: clusterCount }, () =>
    new Float32Array(DIMENSIONS).map(() => centreRandom() - 0.5),
  );
  const rows = Array.from({ length: count }, (_, row) =>
    normalise(centres[row % clusterCount].map((value) => value + noise * (random() - 0.5))),
  );
  return stackRows(rows, DIMENSIONS);
}

function findNearestPoint(points: Float32Array, x: number, y: number, excludedRow = -1) {
  const distances = Array.from({ length: points.length / 2 }, (_, row) =>
    row === excludedRow ? Infinity : Math.hypot(points[2 * row] - x, points[2 * row + 1] - y),
  );
  return distances.indexOf(Math.min(...distances));
}

test.each([
  [300, 1],
  [6000, 0.9],
])('among %i vectors, the neighbours have a recall of %f against a naive search', (count, minRecall) => {
  const vectors = createClusters(count, 40, 0, 1.5);
  const rows = getRows(vectors);
  const lists = findNeighbours(vectors, vectors, 5);
  let hitCount = 0;
  for (let row = 0; row < 40; row++) {
    const cosines = Float64Array.from(rows, (other, index) => (index === row ? -1 : dot(other, rows[row])));
    const threshold = cosines.toSorted().at(-5)! - 1e-4;
    hitCount += new Set(lists.rows.slice(5 * row, 5 * row + 5).filter((other) => cosines[other] >= threshold))
      .size;
  }
  expect(hitCount / 200).toBeGreaterThanOrEqual(minRecall);
});

test('fitted and placed points lie beside their own cluster, and a second fit is equal', () => {
  const [vectors, added] = [createClusters(400, 8, 0), createClusters(40, 8, 1)];
  const points = fitPoints(vectors);
  const placed = placePoints(vectors, points, added);
  for (let row = 0; row < 40; row++) {
    expect(findNearestPoint(points, points[2 * row], points[2 * row + 1], row) % 8).toBe(row % 8);
    expect(findNearestPoint(points, placed[2 * row], placed[2 * row + 1]) % 8).toBe(row % 8);
  }
  expect(fitPoints(vectors)).toEqual(points);
});

test('the points of the reference images place new images as all points do', async () => {
  const workerPool = new WorkerPool();
  try {
    const { index } = await Collection.of(workerPool, range(1, 123));
    const [all] = await Array.fromAsync(computeMapPoints(index, { ids: range(1, 120) }));
    const ids = range(121, 123);
    const referenceIds = await findReferenceIds(index, ids);
    expect(referenceIds.length).toBeLessThanOrEqual(48);
    const fixed = {
      ids: all.ids.filter((id) => referenceIds.includes(id)),
      points: all.points.filter((_, offset) => referenceIds.includes(all.ids[offset >> 1])),
    };
    expect(await Array.fromAsync(computeMapPoints(index, { ids, fixed, pointCount: 120 }))).toEqual(
      await Array.fromAsync(computeMapPoints(index, { ids, fixed: all })),
    );
  } finally {
    await workerPool.close();
  }
});

test('any few vectors, also equal and zero ones, get points in the unit square', async () => {
  const vectors = fc
    .array(fc.array(fc.integer({ min: -1, max: 1 }), { minLength: 2, maxLength: 2 }), {
      minLength: 1,
      maxLength: 20,
    })
    .map((rows) =>
      stackRows(
        rows.map((row) => normalise(Float32Array.from(row))),
        2,
      ),
    );
  await fc.assert(
    fc.property(vectors, vectors, (fitted, added) => {
      const points = fitPoints(fitted);
      const all = [...points, ...placePoints(fitted, points, added)];
      expect(all).toHaveLength(2 * (fitted.rows + added.rows));
      expect(all.filter((value) => !(value >= 0 && value <= 1))).toEqual([]);
    }),
    { seed: 1, numRuns: 60 },
  );
});
