/** The keypoint index of one collection. It is empty until its first use, and then follows the collection's snapshots. */
import { splitIntoSubarrays } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import { parseMeasure } from '@kolmo/distance';
import { getKeyIds, type ImageKeys, type IndexReader } from '@kolmo/index';
import { KeypointIndex, type Segment } from '@kolmo/index/keypoints';
import { Mutex } from 'async-mutex';
import pMap from 'p-map';
import type { WorkOptions } from '../rerank/reranker.js';
import type { Snapshot } from '../snapshot/snapshot.js';

export const keypointMeasure = parseMeasure('keypoints');

const LOAD_BATCH_SIZE = 256;
/** Segments are merged after this many images, which bounds the memory that a merge needs twice. */
const COMPACTION_INTERVAL = 16_384;
/** Unreadable files are retried after this delay, and after at least this many times as long as the last attempt took. */
const RETRY = { delayMs: 10_000, durationFactor: 20 };

export interface KeypointState {
  readonly index: KeypointIndex;
  /** The images whose files could not be read. */
  readonly unmeasuredIds: readonly number[];
}

/** `failedIds` have no feature. */
async function addImages(
  initial: KeypointIndex,
  { dependencies }: Snapshot,
  ids: Uint32Array,
  { background = false, signal, onProgress }: WorkOptions,
): Promise<{ index: KeypointIndex; failedIds: number[] }> {
  const failedIds: number[] = [];
  let doneCount = 0;
  const buildBatch = async (batch: Uint32Array): Promise<Segment> => {
    const features = await dependencies.load(keypointMeasure, [...batch], background);
    failedIds.push(...batch.filter((_, position) => !features[position]));
    onProgress?.((doneCount += batch.length), ids.length);
    const loadedIds = [...batch].filter((_, position) => features[position]);
    return initial.buildSegment(
      loadedIds,
      features.filter((feature) => feature !== null),
      background,
    );
  };
  let index = await initial.addSegments([], background);
  for (const part of splitIntoSubarrays(ids, COMPACTION_INTERVAL)) {
    const segments = await pMap(splitIntoSubarrays(part, LOAD_BATCH_SIZE), buildBatch, {
      concurrency: 2,
      signal,
    });
    index = await index.addSegments(segments, background);
  }
  return { index, failedIds };
}

export class KeypointSpace {
  readonly #mutex = new Mutex();
  #index: KeypointIndex;
  /** The images that the index holds, or has failed to read. */
  #keys: ImageKeys = new Uint32Array();
  #unmeasuredIds: readonly number[] = [];
  #retryAt = Infinity;
  /** What the index was last synchronised with. Weak, so that an idle keypoint index does not retain a replaced sketch index. */
  #source?: WeakRef<IndexReader>;

  constructor(workerPool: WorkerPool) {
    this.#index = new KeypointIndex(workerPool);
  }

  get isInUse(): boolean {
    return this.#source !== undefined;
  }

  /** The images that `open` would have to add. */
  async listPendingIds({ reader }: Snapshot): Promise<Uint32Array> {
    if (this.#source?.deref() === reader) return new Uint32Array();
    return (await reader.diffKeys(this.#keys)).staleIds;
  }

  /** The index of exactly the images of `snapshot`. It loads, and so may extract, the features that it lacks. */
  async open(snapshot: Snapshot, options: WorkOptions = {}): Promise<KeypointState> {
    const getIfCurrent = (): KeypointState | undefined =>
      this.#source?.deref() === snapshot.reader && Date.now() < this.#retryAt ? this.#state : undefined;
    return (
      getIfCurrent() ?? this.#mutex.runExclusive(() => getIfCurrent() ?? this.#synchronise(snapshot, options))
    );
  }

  async #synchronise(snapshot: Snapshot, options: WorkOptions): Promise<KeypointState> {
    const { reader } = snapshot;
    // The roles are reversed: what is stale in the collection's index is what this one lacks.
    const { staleIds: newIds, missingKeys: goneKeys } = await reader.diffKeys(this.#keys);
    const goneIds = new Set(getKeyIds(goneKeys));
    const unreadIds = this.#unmeasuredIds.filter((id) => !goneIds.has(id));
    const retries = Date.now() >= this.#retryAt;
    const addedIds = Uint32Array.from([...newIds, ...(retries ? unreadIds : [])]);
    const start = Date.now();
    const { index, failedIds } = await addImages(this.#index.removeIds(goneIds), snapshot, addedIds, options);
    this.#keys = await reader.readKeys();
    this.#index = index;
    this.#unmeasuredIds = [...(retries ? [] : unreadIds), ...failedIds];
    if (retries) this.#retryAt = Infinity;
    if (failedIds.length > 0) {
      const durationMs = ((Date.now() - start) * failedIds.length) / addedIds.length;
      this.#retryAt = Date.now() + Math.max(RETRY.delayMs, RETRY.durationFactor * durationMs);
    }
    this.#source = new WeakRef(reader);
    return this.#state;
  }

  get #state(): KeypointState {
    return { index: this.#index, unmeasuredIds: this.#unmeasuredIds };
  }
}
