import { packByteTable, splitIntoSubarrays, type ByteTable } from '@kolmo/core';
import { countTies, sliceScoredList, sortByValue } from '@kolmo/core/math';
import { getBatchSize, type Measure } from '@kolmo/distance';
import pMap from 'p-map';
import type { FeatureList } from '../features/loader.js';
import { usesSignature } from '../features/signature.js';
import { NO_FEATURE, NOT_LOADED, type FeatureTable } from '../snapshot/feature-tables.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { computeMinDistances } from './min-distances.js';
import type { PairMemo } from './pair-memo.js';
import type { QueryExample, RerankedHits, Reranker, WorkOptions } from './reranker.js';
import { rerankTasks } from './task-table.js';

/** A task is long enough to be worth sending to a thread, and short enough not to delay other queries. */
const TASK_MICROSECONDS = { min: 1000, max: 25_000 };
const MAX_LOADED_PER_TASK = 1000;

/** Comparing this many pairs of signatures takes less time than sending them to a thread. */
const MAX_INLINE_PAIRS = 64;

/** More distances than this are sorted on a worker thread. */
const MAX_SORTED_INLINE = 2000;

/** The sample from which a data-dependent measure takes its statistics when it does not see every image. */
const STATISTICS_SAMPLE_SIZE = 2000;

export interface DistanceOptions extends WorkOptions {
  readonly measure: Measure;
  readonly maxDistance?: number;
  /** Caches the features of the whole collection on the threads. Otherwise each call loads what it measures. */
  readonly useFeatureTable: boolean;
  /** Takes a data-dependent measure's statistics from all images instead of a sample. */
  readonly useFullStatistics: boolean;
  /** How many threads one call uses. */
  readonly concurrency: number;
  readonly pairMemo?: PairMemo;
}

/** Orders images by a measure's exact distance to the nearest example, computed on worker threads. */
export class DistanceReranker implements Reranker {
  /** Retained, so that the eviction of a large table from the snapshot does not reload it for every task. */
  #table?: Promise<FeatureTable | undefined>;

  constructor(
    private readonly snapshot: Snapshot,
    private readonly options: DistanceOptions,
  ) {}

  async rerankHits(
    examples: readonly QueryExample[],
    ids: Uint32Array,
    limit: number,
  ): Promise<RerankedHits> {
    const { maxDistance = Infinity, background } = this.options;
    const measured = { items: ids, values: await this.computeDistances(examples, ids) };
    const sorted =
      ids.length > MAX_SORTED_INLINE
        ? await this.snapshot.dependencies.workerPool.run(rerankTasks, 'sortByValue', measured, background)
        : sortByValue(measured);
    const end = sorted.values.findLastIndex((distance) => distance <= maxDistance) + 1;
    const { items, values } = sliceScoredList(sorted, 0, Math.min(end, limit));
    return {
      ids: items,
      distances: values,
      tieCount: countTies(values),
      unmeasuredCount: ids.length - sorted.items.length,
    };
  }

  /** Each image's distance to the nearest example, or NaN if the image has no feature. */
  async computeDistances(examples: readonly QueryExample[], ids: Uint32Array): Promise<Float64Array> {
    if (ids.length === 0) return new Float64Array();
    const { measure, pairMemo } = this.options;
    const features = await Promise.all(examples.map((example) => example.loadFeature(measure)));
    const compute = (uncachedIds: Uint32Array): Promise<Float64Array> =>
      this.#runTasks(features, uncachedIds);
    const [{ id }] = examples;
    return pairMemo && id !== undefined ? pairMemo.getOrCompute(id, ids, compute) : compute(ids);
  }

  async loadFeatures(ids: Uint32Array): Promise<FeatureList> {
    const { measure, background, signal } = this.options;
    await this.#getTable();
    return this.snapshot.featureTables.loadFeatures(measure, ids, background, signal);
  }

  async #getTable(): Promise<FeatureTable | undefined> {
    const { measure, useFeatureTable, background } = this.options;
    return useFeatureTable ? (this.#table ??= this.snapshot.getFeatureTable(measure, background)) : undefined;
  }

  /** A data-dependent measure's summary of the whole collection, or of a sample chosen by content. */
  async getStatistics(): Promise<Uint8Array | undefined> {
    const { snapshot } = this;
    const { measure, useFullStatistics, background } = this.options;
    if (!measure.fit) return undefined;
    const fullTable = useFullStatistics
      ? (await snapshot.getFeatureTable(measure, background))?.features
      : undefined;
    const loadSample = async (): Promise<ByteTable> => {
      const ids = await snapshot.reader.sampleIds(STATISTICS_SAMPLE_SIZE);
      const features = await snapshot.featureTables.loadFeatures(measure, ids, background);
      return packByteTable(features.filter((feature) => feature !== null));
    };
    const cache = snapshot.getCache<Uint8Array | undefined>('statistics', 16);
    return cache.getOrCompute(`${fullTable?.cacheKey} ${measure.spec}`, async () => {
      const table = fullTable ?? (await loadSample());
      if (table.ends.length === 0) return undefined;
      return snapshot.dependencies.workerPool.run(
        rerankTasks,
        'fitStatistics',
        { spec: measure.spec, table },
        background,
      );
    });
  }

  async #runTasks(examples: readonly Uint8Array[], ids: Uint32Array): Promise<Float64Array> {
    const { measure, background, signal, onProgress, concurrency } = this.options;
    if (usesSignature(measure) && !background && ids.length * examples.length <= MAX_INLINE_PAIRS)
      return this.#computeInline(examples, ids);
    const statistics = await this.getStatistics();
    const distances = new Float64Array(ids.length).fill(NaN);
    const taskSize = this.#chooseTaskSize(ids.length, examples.length);
    let doneCount = 0;
    const measureBatch = async (batch: Uint32Array, batchIndex: number): Promise<void> => {
      for (const { table, positions } of await this.#locateFeatures(batch)) {
        const present = new Uint32Array(batch.length);
        let count = 0;
        for (let index = 0; index < positions.length; index++)
          if (positions[index] >= 0) present[count++] = positions[index];
        if (count === 0) continue;
        const task = {
          spec: measure.spec,
          table,
          statistics,
          examples,
          positions: present.subarray(0, count),
        };
        const computed = await this.snapshot.dependencies.workerPool.run(
          rerankTasks,
          'computeDistances',
          task,
          background,
        );
        for (let index = 0, next = 0; index < positions.length; index++)
          if (positions[index] >= 0) distances[batchIndex * taskSize + index] = computed[next++];
      }
      onProgress?.((doneCount += batch.length), ids.length);
    };
    await pMap(splitIntoSubarrays(ids, taskSize), measureBatch, { concurrency, signal });
    return distances;
  }

  async #computeInline(examples: readonly Uint8Array[], ids: Uint32Array): Promise<Float64Array> {
    const features = await this.loadFeatures(ids);
    const present = features.filter((feature) => feature !== null);
    const scanner = await this.options.measure.open(present);
    const distances = computeMinDistances(
      scanner,
      examples,
      new Uint32Array(present.map((_, index) => index)),
    );
    let next = 0;
    return new Float64Array(features.map((feature) => (feature ? distances[next++] : NaN)));
  }

  #chooseTaskSize(imageCount: number, exampleCount: number): number {
    const { measure, concurrency, useFeatureTable } = this.options;
    const cost = measure.pairMicroseconds * exampleCount;
    const evenSize = Math.max(imageCount / concurrency, TASK_MICROSECONDS.min / cost);
    const maxSize = Math.min(
      TASK_MICROSECONDS.max / cost,
      useFeatureTable ? Infinity : MAX_LOADED_PER_TASK,
      getBatchSize(measure.feature, Infinity),
    );
    return Math.ceil(Math.min(evenSize, maxSize));
  }

  /** The tables that hold the features of `ids`, and each id's position in each, which is negative if it has none. */
  async #locateFeatures(ids: Uint32Array): Promise<{ table: ByteTable; positions: Int32Array }[]> {
    const cached = await this.#getTable();
    const positions = new Int32Array(ids.length);
    const uncachedIndices: number[] = [];
    for (let index = 0; index < ids.length; index++) {
      positions[index] = cached ? cached.positions.get(ids[index]) : NOT_LOADED;
      if (positions[index] === NOT_LOADED) uncachedIndices.push(index);
    }
    // Threads cache a scanner by the table's key, and a scanner holds its statistics.
    const cacheKey = `${cached?.features.cacheKey} ${this.options.useFullStatistics}`;
    const tables = cached ? [{ table: { ...cached.features, cacheKey }, positions }] : [];
    if (uncachedIndices.length === 0) return tables;
    const loaded = await this.loadFeatures(Uint32Array.from(uncachedIndices, (index) => ids[index]));
    const present: Uint8Array[] = [];
    const loadedPositions = new Int32Array(ids.length).fill(NO_FEATURE);
    loaded.forEach(
      (feature, next) => feature && (loadedPositions[uncachedIndices[next]] = present.push(feature) - 1),
    );
    return [...tables, { table: packByteTable(present), positions: loadedPositions }];
  }
}
