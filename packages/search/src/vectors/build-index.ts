import { packByteTable, splitIntoSubarrays } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import { seededRandom, type VectorMetric } from '@kolmo/distance';
import { PartitionedIndex } from '@kolmo/index/partitioned';
import { pMapIterable } from 'p-map';
import { vectorTasks } from './task-table.js';
import { encodeVectors } from './tasks.js';

/** The stored vectors of one set. */
export interface VectorSource {
  readonly dimensions: number;
  listIds(): Promise<Uint32Array>;
  /** As 32-bit floats, by image id. Ids without a vector are absent. */
  readVectors(ids: ArrayLike<number>): Promise<Map<number, Uint8Array>>;
}

export interface VectorSpaceOptions {
  readonly workerPool: WorkerPool;
  readonly source: VectorSource;
  readonly metric: VectorMetric;
}

const VECTORS_PER_PARTITION = 400;
const MAX_PARTITIONS = 4096;

/** The size of the sample that a codebook is fitted to. */
const SAMPLE = { perPartition: 16, minCount: 2048, maxValues: 2 ** 25 };

const BATCH = { maxValues: 2 ** 20, maxCount: 8192 };

/** Encoding this many values takes less time than a round trip to a worker thread. */
const MAX_INLINE_VALUES = 2 ** 14;

function splitIds(ids: Uint32Array, { dimensions }: VectorSource): Iterable<Uint32Array> {
  return splitIntoSubarrays(ids, Math.min(BATCH.maxCount, Math.ceil(BATCH.maxValues / dimensions)));
}

/** The first `count` of a seeded shuffle of `ids`. */
function sampleIds(ids: Uint32Array, count: number): Uint32Array {
  const random = seededRandom(1);
  const shuffled = ids.slice();
  for (let index = 0; index < Math.min(count, ids.length); index++) {
    const other = index + Math.floor(random() * (ids.length - index));
    [shuffled[index], shuffled[other]] = [shuffled[other], shuffled[index]];
  }
  return shuffled.subarray(0, count);
}

/** An empty index with a codebook that is fitted to the vectors of `ids`. */
export async function createIndex(
  { workerPool, source, metric }: VectorSpaceOptions,
  ids: Uint32Array,
  background: boolean,
): Promise<PartitionedIndex> {
  const idealPartitionCount = Math.min(MAX_PARTITIONS, Math.ceil(ids.length / VECTORS_PER_PARTITION));
  const sampleSize = Math.min(
    Math.max(SAMPLE.minCount, SAMPLE.perPartition * idealPartitionCount),
    Math.floor(SAMPLE.maxValues / source.dimensions),
  );
  const sample: Uint8Array[] = [];
  for (const batch of splitIds(sampleIds(ids, sampleSize), source)) {
    const vectors = await source.readVectors(batch);
    for (const id of batch) if (vectors.has(id)) sample.push(vectors.get(id)!);
  }
  if (sample.length === 0) sample.push(new Uint8Array(4 * source.dimensions));
  const partitionCount = Math.max(1, Math.min(idealPartitionCount, sample.length >> 2));
  const task = { metric, vectors: packByteTable(sample), partitionCount };
  return new PartitionedIndex(await workerPool.run(vectorTasks, 'fitCodebook', task, background));
}

/** Makes `index` agree with the source for `ids`. `onBatch` receives each batch of ids with the vectors that it has. */
export async function synchroniseIds(
  { workerPool, source, metric }: VectorSpaceOptions,
  index: PartitionedIndex,
  ids: Uint32Array,
  background: boolean,
  onBatch: (ids: Uint32Array, vectors: ReadonlyMap<number, Uint8Array>) => void,
): Promise<void> {
  const encodeBatch = async (
    batch: Uint32Array,
  ): Promise<{ batch: Uint32Array; vectors: Map<number, Uint8Array>; codes: Int8Array }> => {
    const vectors = await source.readVectors(batch);
    const task = { metric, codebook: index.codebook, vectors: packByteTable([...vectors.values()]) };
    const isInline = vectors.size * source.dimensions <= MAX_INLINE_VALUES;
    const codes = isInline
      ? encodeVectors(task)
      : await workerPool.run(vectorTasks, 'encodeVectors', task, background);
    return { batch, vectors, codes };
  };
  const options = { concurrency: workerPool.threads + 1 };
  for await (const { batch, vectors, codes } of pMapIterable(splitIds(ids, source), encodeBatch, options)) {
    await index.putSketches([...vectors.keys()], codes);
    await index.removeIds(batch.filter((id) => !vectors.has(id)));
    onBatch(batch, vectors);
  }
}
