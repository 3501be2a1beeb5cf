import { packByteTable, type ByteTable, splitIntoBatches } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import { ANCHOR_ROW_COUNT, FINGERPRINT_BYTES, OUTLINE_BYTES, parseMeasure } from '@kolmo/distance';
import type { Entry, FeatureLoader, WorkOptions } from '@kolmo/search';
import { pMapIterable } from 'p-map';
import { duplicateTasks } from './task-table.js';
import type { OutlineTrees } from './tree.js';

export const copyMeasure = parseMeasure('copy');

/** Fingerprints past this many bytes are loaded again each time that they are needed. */
const MAX_CACHED_BYTES = 256 * 2 ** 20;
const TASK_SIZE = 128;
const BLANK = new Uint8Array(FINGERPRINT_BYTES);

export type ContentPair = readonly [number, number];

/**
 * The distinct contents of a collection, numbered in the order of their hashes so that nothing depends on names or
 * on the order of files. It runs work on their fingerprints.
 */
export class Contents {
  readonly hashes: readonly string[];
  /** For each content, the images that have its bytes. */
  readonly images: readonly (readonly number[])[];
  readonly unread = new Set<number>();
  readonly workerPool: WorkerPool;
  readonly options: WorkOptions;
  readonly #load: FeatureLoader;
  readonly #cached = new Map<number, Uint8Array>();

  constructor(workerPool: WorkerPool, load: FeatureLoader, entries: readonly Entry[], options: WorkOptions) {
    const byHash = new Map<string, number[]>();
    for (const { id, hash } of entries) if (!byHash.get(hash)?.push(id)) byHash.set(hash, [id]);
    this.hashes = [...byHash.keys()].sort();
    this.images = this.hashes.map((hash) => byHash.get(hash)!);
    [this.workerPool, this.#load, this.options] = [workerPool, load, options];
  }

  get count(): number {
    return this.images.length;
  }

  /** A content that cannot be read gets a blank fingerprint, which matches nothing. */
  async loadFingerprints(contents: readonly number[]): Promise<ByteTable> {
    const loaded = new Map<number, Uint8Array>();
    let missing = [...new Set(contents)].filter(
      (content) => !this.#cached.has(content) && !this.unread.has(content),
    );
    // If an image's file is gone, the next image with the same bytes is tried.
    for (let imageIndex = 0; missing.length > 0; imageIndex++) {
      const ids = missing.map((content) => this.images[content][imageIndex]);
      const features = await this.#load(copyMeasure, ids, this.options.background ?? false);
      missing = missing.filter((content, index) => {
        const feature = features[index];
        if (feature)
          (this.#cached.size * feature.length < MAX_CACHED_BYTES ? this.#cached : loaded).set(
            content,
            feature,
          );
        else if (imageIndex + 1 === this.images[content].length) this.unread.add(content);
        return !feature && !this.unread.has(content);
      });
    }
    return packByteTable(
      contents.map((content) => this.#cached.get(content) ?? loaded.get(content) ?? BLANK),
    );
  }

  /** Runs `work` concurrently, and yields each batch of the items with its result, in order. */
  mapBatches<Item, Result>(
    items: readonly Item[],
    work: (batch: Item[]) => Promise<Result>,
  ): AsyncIterable<[Item[], Result]> {
    const concurrency = 2 * this.workerPool.threads;
    const size = Math.max(1, Math.min(TASK_SIZE, Math.ceil(items.length / concurrency)));
    const batches = splitIntoBatches(items, size);
    return pMapIterable(
      batches,
      async (batch): Promise<[Item[], Result]> => {
        this.options.signal?.throwIfAborted();
        return [batch, await work(batch)];
      },
      { concurrency },
    );
  }

  async buildKdTrees(onRead: (count: number) => void): Promise<OutlineTrees> {
    const { background } = this.options;
    const size = ANCHOR_ROW_COUNT * OUTLINE_BYTES;
    const outlines = new Int8Array(new SharedArrayBuffer(this.count * size));
    const extract = async (batch: number[]): Promise<Int8Array> =>
      this.workerPool.run(duplicateTasks, 'extractOutlines', await this.loadFingerprints(batch), background);
    for await (const [batch, batchOutlines] of this.mapBatches([...this.images.keys()], extract)) {
      outlines.set(batchOutlines, batch[0] * size);
      onRead(batch.length);
    }
    return this.workerPool.run(duplicateTasks, 'buildKdTrees', outlines, background);
  }
}
