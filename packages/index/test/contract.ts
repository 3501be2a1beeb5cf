/** The tests that every `VectorIndex` must pass. The oracle is an exhaustive search of the unquantised vectors. */
import { hash } from 'node:crypto';
import { TaskTable } from '@kolmo/core';
import { dot, getRow, normalise } from '@kolmo/core/math';
import { seededRandom } from '@kolmo/distance';
import {
  createScorer,
  encodeSketches,
  FIELDS,
  getKeyIds,
  packKeys,
  selectVectors,
  type IndexReader,
  type NearestRequest,
  type VectorIndex,
} from '../src/index.js';

const [IMAGE_COUNT, QUERY_COUNT, LIMIT] = [3000, 20, 20];
/** Quantisation to bytes swaps neighbours whose cosines differ by less than this. */
const COSINE_TOLERANCE = 0.01;

const range = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index);
const getHash = (seed: number) => hash('sha256', String(seed));

function createVector(seed: number): Float32Array {
  const random = seededRandom(parseInt(getHash(seed).slice(0, 7), 16));
  return normalise(
    Float32Array.from({ length: FIELDS.embedding.dimensions }, (_, axis) => (random() - 0.5) * 0.95 ** axis),
  );
}

const encodeVectors = (vectors: Float32Array[]) =>
  encodeSketches(vectors.map((embedding) => ({ embedding, counts: new Float32Array() })));

async function findIds(reader: IndexReader, seed: number, options: Partial<NearestRequest> = {}) {
  const examples = [encodeVectors([createVector(seed)])];
  const request = {
    examples,
    exampleWeights: [1],
    field: 'embedding',
    limit: LIMIT,
    approximate: true,
  } as const;
  return [...(await reader.findNearest({ ...request, ...options })).ids];
}

export function testVectorIndex(createIndex: () => VectorIndex | Promise<VectorIndex>): void {
  let index: VectorIndex;
  let vectors: Map<number, Float32Array>;

  async function putImages(ids: number[], getSeed = (id: number) => id) {
    for (const id of ids) vectors.set(id, createVector(getSeed(id)));
    const keys = packKeys(ids.map((id) => ({ id, hash: getHash(getSeed(id)) })));
    await index.putSketches(keys, encodeVectors(ids.map((id) => vectors.get(id)!)));
  }

  async function measureRecall(candidateIds = [...vectors.keys()], options: Partial<NearestRequest> = {}) {
    let foundCount = 0;
    for (const seed of range(1e6, QUERY_COUNT)) {
      const query = createVector(seed);
      const cosines = new Map(candidateIds.map((id) => [id, dot(query, vectors.get(id)!)]));
      const threshold = [...cosines.values()].sort((a, b) => b - a)[LIMIT - 1] - COSINE_TOLERANCE;
      const ids = await findIds(index.openReader(), seed, options);
      expect(ids.filter((id) => cosines.has(id))).toHaveLength(LIMIT);
      foundCount += new Set(ids.filter((id) => cosines.get(id)! >= threshold)).size;
    }
    return foundCount / (QUERY_COUNT * LIMIT);
  }

  beforeEach(async () => {
    [index, vectors] = [await createIndex(), new Map()];
    await putImages(range(1, IMAGE_COUNT));
  });

  test('recall is at least 0.99 after build, insert, replacement and delete', async () => {
    expect(await measureRecall()).toBeGreaterThanOrEqual(0.99);
    await putImages(range(2 ** 31 - 1000, 1000));
    expect(await measureRecall()).toBeGreaterThanOrEqual(0.99);
    await putImages(range(1, 1000), (id) => -id);
    expect(await measureRecall()).toBeGreaterThanOrEqual(0.99);
    expect(await index.removeIds([...range(500, 2000), 1e7])).toBe(2000);
    for (const id of range(500, 2000)) vectors.delete(id);
    expect(await measureRecall()).toBeGreaterThanOrEqual(0.99);
    expect(index.size).toBe(vectors.size);
  });

  test('a filter restricts hits, counts and lists', async () => {
    const filter = {
      within: { ids: [...range(1, 100), 1e7], cacheKey: 'first' },
      excludedIds: [range(1, 50)],
    };
    expect(await measureRecall(range(51, 50), { filter })).toBeGreaterThanOrEqual(0.99);
    expect(await index.openReader().countIds(filter)).toBe(50);
    const { ids, vectors: list } = await index.openReader().readVectors(filter);
    expect([...ids]).toEqual(range(51, 50).sort((a, b) => (getHash(a) < getHash(b) ? -1 : 1)));
    expect(dot(getRow(selectVectors(list, [7]), 0), vectors.get(ids[7])!)).toBeGreaterThan(0.999);
    await index.removeIds([60]);
    expect(await index.openReader().countIds(filter)).toBe(49);
  });

  test('ties are broken by hash and then by id, and a sample has no two copies', async () => {
    await putImages([9002, 9001], () => 5);
    const reader = index.openReader();
    expect(await findIds(reader, 5, { limit: 3 })).toEqual([5, 9001, 9002]);
    expect([...(await reader.sortIds([9002, 1e7, 5]))]).toEqual([5, 9002]);
    expect(await reader.sampleIds(1e6)).toEqual((await reader.listIds()).filter((id) => id < 9000));
  });

  test('a reader is not affected by later writes', async () => {
    const reader = index.openReader();
    const readState = async () => [
      await findIds(reader, 1),
      await reader.readSketches([1, 2]),
      await reader.readKeys([1, 2, 9000]),
    ];
    const expected = await readState();
    await putImages([1, 9000], () => 77);
    await putImages([1], () => 78);
    await index.removeIds([2]);
    expect(await readState()).toEqual(expected);
    expect(index.openReader().revision).toBeGreaterThan(reader.revision);
  });

  test('a scorer orders the shortlist, the rest follows, and seen ids do not change either', async () => {
    const reader = index.openReader();
    const scorer = createScorer(new TaskTable<any>(new URL('scorers.js', import.meta.url)), 'scoreByAxis', 3);
    const options = { shortlist: { size: 10, scorer }, approximate: false };
    const [nearest, ranked] = [
      await findIds(reader, 1e6, { approximate: false }),
      await findIds(reader, 1e6, options),
    ];
    expect([new Set(ranked.slice(0, 10)), ranked.slice(10)]).toEqual([
      new Set(nearest.slice(0, 10)),
      nearest.slice(10),
    ]);
    const values = ranked.slice(0, 10).map((id) => vectors.get(id)![3]);
    expect(values.filter((value, rank) => value > values[rank - 1] + COSINE_TOLERANCE)).toEqual([]);
    expect(await findIds(reader, 1e6, { ...options, seenIds: [ranked.slice(0, 4)], limit: 16 })).toEqual(
      ranked.slice(4),
    );
  });

  test('exported chunks restore the index, and diffKeys lists what differs', async () => {
    await index.removeIds(range(4, IMAGE_COUNT));
    const chunks = index.exportChunks();
    await index.removeIds([1]);
    const restored = await createIndex();
    for (const chunk of chunks) await restored.importChunk(chunk);
    expect((await findIds(restored.openReader(), 1))[0]).toBe(1);
    const keys = packKeys([1, 2, 4].map((id) => ({ id, hash: getHash(id === 2 ? -2 : id) })));
    const { staleIds, missingKeys } = await restored.openReader().diffKeys(keys);
    expect([new Set(staleIds), getKeyIds(missingKeys)]).toEqual([new Set([2, 3]), [2, 4]]);
  });
}
