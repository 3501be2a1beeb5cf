/** The oracle is an exhaustive search of the unquantised vectors, in double precision. */
import { WorkerPool } from '@kolmo/core/workers';
import { packFloats, seededRandom, unpackFloats, type VectorMetric } from '@kolmo/distance';
import * as fc from 'fast-check';
import { VectorSpace } from '../src/index.js';
import { toPoint } from '../src/vectors/tasks.js';

const workerPool = new WorkerPool({ threads: 1 });
afterAll(() => workerPool.close());

const range = (count: number) => Array.from({ length: count }, (_, index) => index + 1);

function createSpace(dimensions: number, metric: VectorMetric = 'euclidean') {
  const stored = new Map<number, Uint8Array>();
  const reads = { count: 0, shouldFail: false };
  const space = new VectorSpace({
    workerPool,
    metric,
    source: {
      dimensions,
      listIds: async () => Uint32Array.from(stored.keys()),
      async readVectors(ids) {
        if (reads.shouldFail) throw new Error('The database is down.');
        reads.count += ids.length;
        return new Map(Array.from(ids).flatMap((id) => (stored.has(id) ? [[id, stored.get(id)!]] : [])));
      },
    },
  });
  const writeVector = (id: number, values?: number[]) => {
    if (values) stored.set(id, packFloats(values));
    else stored.delete(id);
    space.markStale([id]);
  };
  const findNearest = (query: number[], limit: number, ids = [...stored.keys()]) => {
    const point = toPoint(metric, packFloats(query));
    const distances = ids.map((id) => {
      const other = toPoint(metric, stored.get(id)!);
      let sum = 0;
      for (let index = 0; index < other.length; index++) sum += (other[index] - point[index]) ** 2;
      return sum;
    });
    const radius = Float64Array.from(distances).sort()[Math.min(limit, ids.length) - 1];
    return ids.filter((_, index) => distances[index] <= radius);
  };
  return { space, stored, reads, writeVector, findNearest };
}

const DISTRIBUTIONS = {
  uniform: (random: () => number) => random() - 0.5,
  offset: (random: () => number) => 1000 + random(),
  huge: (random: () => number) => 1e29 * random(),
  tiny: (random: () => number) => 1e-15 * random(),
  binary: (random: () => number) => Number(random() < 0.1),
  'heavy-tailed': (random: () => number) => (random() - 0.5) / (random() + 1e-4),
  constant: () => 0,
};

test('the candidates of an exact search include the nearest vectors and their ties, after any writes', () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom(1, 2, 17, 64, 130),
      fc.constantFrom<VectorMetric>('euclidean', 'cosine'),
      fc.constantFrom(...Object.values(DISTRIBUTIONS)),
      fc.constantFrom(0, 1, 5, 900),
      fc.integer({ min: 1, max: 30 }),
      async (dimensions, metric, drawValue, initialCount, limit) => {
        const random = seededRandom(limit);
        const drawVector = () => range(dimensions).map(() => drawValue(random));
        const { space, stored, writeVector, findNearest } = createSpace(dimensions, metric);
        for (const id of range(initialCount)) writeVector(id, drawVector());
        for (let round = 0; round < 4; round++) {
          const query = drawVector();
          const within =
            round > 0 ? { ids: range(1000).filter((id) => id % 5 === 0), cacheKey: 'fifths' } : undefined;
          const allowedIds = [...stored.keys()].filter((id) => id !== 5 && (!within || id % 5 === 0));
          const filter = { within, excludedIds: [[5]] };
          const { ids, matchCount } = await space.findCandidates(packFloats(query), { limit, filter });
          const [found, allowed] = [new Set(ids), new Set(allowedIds)];
          expect(findNearest(query, limit, allowedIds).filter((id) => !found.has(id))).toEqual([]);
          expect([matchCount, ids.filter((id) => !allowed.has(id))]).toEqual([allowedIds.length, []]);
          // Replacements alone keep the cached subset.
          if (round === 1) for (const id of allowedIds) writeVector(id, drawVector());
          else
            for (const id of range(100).map(() => Math.ceil(1000 * random())))
              writeVector(id, random() < 0.3 ? undefined : drawVector());
        }
      },
    ),
    { seed: 17, numRuns: 70 },
  ));

test.each([
  ['clustered', 0.3],
  ['unclustered', 100],
])('an approximate search of %s vectors has a recall of 0.99, also under a filter', async (_, spread) => {
  const [dimensions, count, limit] = [24, 20_000, 20];
  const random = seededRandom(1);
  const centres = range(200).map(() => range(dimensions).map(random));
  const drawVector = () => centres[Math.floor(random() * 200)].map((value) => value + spread * random());
  const { space, writeVector, findNearest } = createSpace(dimensions);
  for (const id of range(count)) writeVector(id, drawVector());
  const reader = (await space.synchronise()).openReader();
  for (const ids of [range(count), range(count / 10)]) {
    let [foundCount, candidateCount] = [0, 0];
    for (const query of range(20).map(drawVector)) {
      const request = {
        vector: Float32Array.from(query),
        limit,
        approximate: true,
        filter: { within: { ids } },
      };
      const candidates = await reader.findCandidates(request);
      foundCount += findNearest(query, limit, ids).filter((id) => candidates.ids.includes(id)).length;
      candidateCount += candidates.ids.length;
    }
    expect(foundCount / (20 * limit)).toBeGreaterThanOrEqual(0.99);
    expect(candidateCount / 20).toBeLessThan(2 * limit);
  }
});

test('an exact search of long, unclustered vectors, which reads them in sequence, misses none', async () => {
  const random = seededRandom(2);
  const drawVector = () => range(300).map(random);
  const { space, writeVector, findNearest } = createSpace(300);
  for (const id of range(4000)) writeVector(id, drawVector());
  await space.synchronise();
  const query = drawVector();
  writeVector(findNearest(query, 1)[0]);
  writeVector(4001, query);
  const { ids } = await space.findCandidates(packFloats(query), { limit: 20 });
  expect(ids).toEqual([...new Set(ids)]);
  expect(ids.slice(0, 10).sort()).toEqual(findNearest(query, 10).sort());
  expect(ids).toEqual(expect.arrayContaining(findNearest(query, 20)));
});

test('a write costs one row, and is not lost if reading it fails once', async () => {
  const { space, reads, writeVector } = createSpace(2);
  for (const id of range(500)) writeVector(id, [id, 0]);
  await space.synchronise();
  Object.assign(reads, { count: 0, shouldFail: true });
  writeVector(7, [0, 900]);
  const findIds = async () => (await space.findCandidates(packFloats([0, 899]), { limit: 1 })).ids;
  await expect(findIds()).rejects.toThrow('down');
  reads.shouldFail = false;
  expect(await findIds()).toEqual([7]);
  expect([...unpackFloats((await space.readVectors([7]))[0]!)]).toEqual([0, 900]);
  expect(reads.count).toBe(1);
});

test('writes during a refit reach the new index', async () => {
  const { space, writeVector } = createSpace(2);
  writeVector(1, [1, 0]);
  const firstIndex = await space.synchronise();
  for (let id = 2; id < 1200 || (await space.synchronise()) === firstIndex; id++) {
    writeVector(id, [id, 0]);
    expect((await space.findCandidates(packFloats([id, 0]), { limit: 1 })).ids[0]).toBe(id);
    if (id > 990) await new Promise(setImmediate);
  }
  const { ids, matchCount } = await space.findCandidates(packFloats([1e4, 0]), { limit: 1 });
  expect(Math.max(...ids)).toBe(matchCount);
});
