import { packByteTable, splitIntoBatches } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import { detailMeasure, type PairComparison } from '@kolmo/distance';
import type { Entry, FeatureLoader, WorkOptions } from '@kolmo/search';
import { LRUCache } from 'lru-cache';
import { Contents, type ContentPair } from './contents.js';
import { duplicateTasks } from './task-table.js';

/** A detail image has up to 2.4 MB. */
const MAX_CACHED_BYTES = 64 * 2 ** 20;
const PAIRS_PER_TASK = 8;
const PAIRS_PER_READ = 1024;
/** Fewer than two such batches are not distributed. */
const PAIRS_PER_BATCH = 32;
const UNREADABLE: PairComparison = { verdict: 'unrelated', distance: 1 };

/** The content hashes of an image and of its reference. */
export type HashPair = readonly [string, string];

/** Stores results under `COMPARISON_VERSION`, so that the next scan need not decode the pairs' files again. */
export interface ComparisonStore {
  readComparisons(pairs: readonly HashPair[]): Promise<(PairComparison | undefined)[]>;
  writeComparisons(entries: readonly (readonly [HashPair, PairComparison])[]): Promise<void>;
}

/** Pairs of an image and its reference, which any process may pass to `compareImagePairs`. */
export interface ComparisonBatch {
  /** Its position among the batches of one call. */
  readonly index: number;
  readonly pairs: readonly (readonly Entry[])[];
}

export interface ComparerDependencies {
  readonly load: FeatureLoader;
  readonly comparisonStore?: ComparisonStore;
  /** Passes each batch to `compareLocally` or to a process with the same store, and yields once for each, in order. */
  readonly distributeComparisons?: (
    batches: readonly ComparisonBatch[],
    compareLocally: (batch: ComparisonBatch) => Promise<void>,
  ) => AsyncIterable<unknown>;
}

/** Tells copies from variants. It decodes only the contents that it is asked about, and compares each pair once. */
export class PairComparer {
  readonly #results = new Map<number, PairComparison>();
  readonly #details = new LRUCache<number, Uint8Array>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ length }) => length,
  });
  /** Each runs one task at a time, which bounds the detail images in memory however many callers wait. */
  readonly #queues: Promise<void>[];
  #taskCount = 0;
  /** A job distributes one list of tasks at a time. */
  #isDistributing = false;

  constructor(
    private readonly contents: Contents,
    private readonly dependencies: ComparerDependencies,
    /** The images of each content whose files exist. */
    private readonly candidates: ReadonlyMap<number, { readonly ids: readonly number[] }>,
  ) {
    this.#queues = Array.from({ length: 2 * contents.workerPool.threads }, () => Promise.resolve());
  }

  #getKey([image, reference]: ContentPair): number {
    return image * this.contents.count + reference;
  }

  #getHashes([image, reference]: ContentPair): HashPair {
    return [this.contents.hashes[image], this.contents.hashes[reference]];
  }

  #getResult([image, reference]: ContentPair): PairComparison | undefined {
    const reversed = this.#results.get(this.#getKey([reference, image]));
    return (
      this.#results.get(this.#getKey([image, reference])) ??
      (reversed && { ...reversed, residual: undefined })
    );
  }

  /** The pairs so far that have one of these verdicts, in the order of their contents. */
  listPairs(...verdicts: PairComparison['verdict'][]): ContentPair[] {
    const { count } = this.contents;
    return [...this.#results]
      .filter(([, { verdict }]) => verdicts.includes(verdict))
      .sort(([a], [b]) => a - b)
      .map(([key]) => [Math.floor(key / count), key % count]);
  }

  /** Each pair is an image and its reference. `onCompared` receives the number of further pairs that are done. */
  async comparePairs(
    pairs: readonly ContentPair[],
    onCompared?: (count: number) => void,
  ): Promise<PairComparison[]> {
    for (const batch of splitIntoBatches(pairs, PAIRS_PER_READ)) {
      await this.#readStoredResults(batch.filter((pair) => !this.#getResult(pair)));
      const missing = batch.filter((pair) => !this.#getResult(pair));
      onCompared?.(batch.length - missing.length);
      const isWorthSharing = missing.length >= 2 * PAIRS_PER_BATCH && !this.#isDistributing;
      if (isWorthSharing && this.dependencies.distributeComparisons)
        await this.#distribute(missing, onCompared);
      else await this.#compareLocally(missing, onCompared);
    }
    return pairs.map((pair) => this.#getResult(pair)!);
  }

  async #compareLocally(pairs: readonly ContentPair[], onCompared?: (count: number) => void): Promise<void> {
    const tasks = [...splitIntoBatches(pairs, PAIRS_PER_TASK)].map((taskPairs) => {
      const queue = this.#taskCount++ % this.#queues.length;
      return (this.#queues[queue] = this.#queues[queue].then(async () => {
        await this.#runTask(taskPairs);
        onCompared?.(taskPairs.length);
      }));
    });
    await Promise.all(tasks);
  }

  async #distribute(pairs: readonly ContentPair[], onCompared?: (count: number) => void): Promise<void> {
    const batches = [...splitIntoBatches(pairs, PAIRS_PER_BATCH)];
    const toEntry = (content: number): Entry => ({
      id: this.candidates.get(content)!.ids[0],
      hash: this.contents.hashes[content],
    });
    const inputs = batches.map((batch, index) => ({ index, pairs: batch.map((pair) => pair.map(toEntry)) }));
    this.#isDistributing = true;
    const outputs = this.dependencies.distributeComparisons!(inputs, ({ index }) =>
      this.#compareLocally(batches[index]),
    );
    let doneCount = 0;
    await Array.fromAsync(outputs, () => onCompared?.(batches[doneCount++].length));
    this.#isDistributing = false;
    const isUnknown = (pair: ContentPair): boolean => !this.#results.has(this.#getKey(pair));
    await this.#readStoredResults(pairs.filter(isUnknown));
    // Another process may not see the files.
    await this.#compareLocally(pairs.filter(isUnknown));
  }

  async #readStoredResults(pairs: readonly ContentPair[]): Promise<void> {
    if (pairs.length === 0) return;
    const results = await this.dependencies.comparisonStore?.readComparisons(
      pairs.map((pair) => this.#getHashes(pair)),
    );
    results?.forEach((result, index) => result && this.#results.set(this.#getKey(pairs[index]), result));
  }

  /** Leaves out the contents that cannot be decoded. */
  async #loadDetails(contents: readonly number[]): Promise<Map<number, Uint8Array>> {
    const details = new Map<number, Uint8Array>();
    const uncached = contents.filter((content) => {
      const detail = this.#details.get(content);
      return !(detail && details.set(content, detail));
    });
    const ids = uncached.map((content) => this.candidates.get(content)!.ids[0]);
    const loaded =
      ids.length > 0
        ? await this.dependencies.load(detailMeasure, ids, this.contents.options.background ?? false)
        : [];
    loaded.forEach((detail, index) => {
      if (detail) for (const cache of [details, this.#details]) cache.set(uncached[index], detail);
    });
    return details;
  }

  async #runTask(pairs: readonly ContentPair[]): Promise<void> {
    const { contents } = this;
    contents.options.signal?.throwIfAborted();
    const details = await this.#loadDetails([...new Set(pairs.flat())]);
    const members = [...details.keys()];
    const decodedPairs = pairs.filter((pair) => pair.every((content) => details.has(content)));
    const task = {
      fingerprints: await contents.loadFingerprints(members),
      details: packByteTable([...details.values()]),
      pairs: decodedPairs.map((pair) => pair.map((content) => members.indexOf(content))),
    };
    const results = await contents.workerPool.run(
      duplicateTasks,
      'compareDetails',
      task,
      contents.options.background,
    );
    for (const pair of pairs)
      this.#results.set(this.#getKey(pair), results[decodedPairs.indexOf(pair)] ?? UNREADABLE);
    await this.dependencies.comparisonStore?.writeComparisons(
      decodedPairs.map((pair, index) => [this.#getHashes(pair), results[index]]),
    );
  }
}

/** Writes the results of a `ComparisonBatch` to the store, except those of unreadable files. */
export async function compareImagePairs(
  dependencies: ComparerDependencies & { readonly workerPool: WorkerPool },
  pairs: ComparisonBatch['pairs'],
  options: WorkOptions,
): Promise<void> {
  const contents = new Contents(dependencies.workerPool, dependencies.load, pairs.flat(), options);
  const candidates = new Map(contents.images.map((ids, content) => [content, { ids }]));
  await new PairComparer(contents, dependencies, candidates).comparePairs(
    pairs.map(([image, reference]) => [
      contents.hashes.indexOf(image.hash),
      contents.hashes.indexOf(reference.hash),
    ]),
  );
}
