import { randomUUID } from 'node:crypto';
import {
  getTableItem,
  packByteTable,
  splitIntoBatches,
  splitIntoSubarrays,
  type ByteTable,
} from '@kolmo/core';
import { getBatchSize, type Measure } from '@kolmo/distance';
import type { IndexReader } from '@kolmo/index';
import { LRUCache } from 'lru-cache';
import pMap from 'p-map';
import type { FeatureList, FeatureLoader } from '../features/loader.js';
import { IdMap } from './id-map.js';
import type { PromiseCache } from './promise-cache.js';

const LOAD_BATCH_SIZE = 500;

/** The memory for a collection's tables of large features. Features that exceed it are loaded as they are measured. */
const MAX_TABLE_BYTES = 512 * 2 ** 20;

/** Delay before retrying unreadable files, for example on an unmounted network share. */
const RETRY_DELAY_MS = 10_000;

/** A table is reused until this many images were written, so that a write does not cost a pass over all features. */
const MAX_WRITTEN = { count: 200, fraction: 0.2 };

/** The values of `FeatureTable.positions` for an image without the feature, and for one written after the load. */
export const NO_FEATURE = -1;
export const NOT_LOADED = -2;

/** One feature of all images, in hash order and in shared memory. */
export interface FeatureTable {
  readonly features: ByteTable;
  readonly positions: IdMap;
  readonly isVector: boolean;
  expiresAt: number;
  writtenCount: number;
}

/** A measure with statistics needs its table at any size. */
function hasBoundedTable({ feature, fit }: Measure): boolean {
  return feature.input === 'raster' && feature.estimatedBytes !== undefined && !fit;
}

function markWritten(table: FeatureTable, ids: readonly number[]): void {
  table.writtenCount += ids.length;
  for (const id of ids) if (table.positions.get(id) !== NOT_LOADED) table.positions.set(id, NOT_LOADED);
}

/** The features of one collection that are cached in memory. Consecutive snapshots share them. */
export class FeatureTables {
  readonly #tables = new LRUCache<string, FeatureTable>({ max: 6, maxSize: MAX_TABLE_BYTES });
  /** For each table that is being loaded, the ids written since its load began. */
  readonly #pendingWrites = new Set<(readonly number[])[]>();
  readonly #vectorWrites = { total: 0, sinceDrift: 0 };

  constructor(private readonly load: FeatureLoader) {}

  /** Call it for the images that are added or replaced. */
  invalidateIds(ids: readonly number[]): void {
    for (const table of this.#tables.values()) markWritten(table, ids);
    for (const writes of this.#pendingWrites) writes.push(ids);
  }

  /** Returns true each time that enough vectors were written to outdate what was calibrated on them. */
  invalidateVectors(ids: readonly number[], imageCount: number): boolean {
    for (const table of this.#tables.values()) if (table.isVector) markWritten(table, ids);
    for (const writes of this.#pendingWrites) writes.push(ids);
    const counts = this.#vectorWrites;
    counts.total += ids.length;
    counts.sinceDrift += ids.length;
    // A set may cover only a few of the images, so the first writes count for more.
    const hasDrifted = counts.sinceDrift > MAX_WRITTEN.fraction * Math.min(counts.total, imageCount);
    if (hasDrifted) counts.sinceDrift = 0;
    return hasDrifted;
  }

  async loadFeatures(
    measure: Measure,
    ids: Uint32Array,
    background = false,
    signal?: AbortSignal,
  ): Promise<FeatureList> {
    const table = this.#tables.get(measure.feature.key);
    const batchSize = getBatchSize(measure.feature, LOAD_BATCH_SIZE);
    if (!table && ids.length > 0 && ids.length <= batchSize && !signal)
      return this.load(measure, [...ids], background);
    const features = Array.from(ids, (id) => {
      const position = table?.positions.get(id) ?? NOT_LOADED;
      return position >= 0 ? getTableItem(table!.features, position) : null;
    });
    const missingIndices = [...features.keys()].filter((index) => features[index] === null);
    const loadBatch = async (indices: number[]): Promise<void> => {
      const loaded = await this.load(
        measure,
        indices.map((index) => ids[index]),
        background,
      );
      indices.forEach((index, offset) => (features[index] = loaded[offset]));
    };
    const batches = splitIntoBatches(missingIndices, batchSize);
    await pMap(batches, loadBatch, { concurrency: 2, signal });
    return features;
  }

  /** Undefined if the table would be too large. `readerTables` caches the tables that were loaded for `reader`. */
  getTable(
    measure: Measure,
    reader: IndexReader,
    readerTables: PromiseCache<FeatureTable | undefined>,
    background?: boolean,
  ): Promise<FeatureTable | undefined> {
    const { key } = measure.feature;
    const cached = this.#tables.get(key);
    // A data-dependent measure takes its statistics from the table, which must then be that of `reader`.
    const maxWrittenCount = measure.fit ? 0 : Math.min(MAX_WRITTEN.count, MAX_WRITTEN.fraction * reader.size);
    if (cached && cached.expiresAt <= Date.now()) {
      cached.expiresAt = Infinity;
      readerTables.delete(key);
    } else if (cached && maxWrittenCount > 0 && cached.writtenCount <= maxWrittenCount) {
      return Promise.resolve(cached);
    }
    return readerTables.getOrCompute(key, async () => {
      const table = await this.#loadTable(measure, await reader.listIds(), background);
      // Only the cache that counts its bytes may retain it.
      if (table && hasBoundedTable(measure)) readerTables.delete(key);
      return table;
    });
  }

  async #loadTable(
    measure: Measure,
    ids: Uint32Array,
    background?: boolean,
  ): Promise<FeatureTable | undefined> {
    const writes: (readonly number[])[] = [];
    this.#pendingWrites.add(writes);
    try {
      const features = await this.#loadWithinLimit(measure, ids, background);
      if (!features) return undefined;
      const positions = new IdMap(ids.length, NOT_LOADED);
      const present: Uint8Array[] = [];
      features.forEach((feature, index) =>
        positions.set(ids[index], feature ? present.push(feature) - 1 : NO_FEATURE),
      );
      const hasUnreadable = present.length < ids.length && measure.feature.input === 'raster';
      const table = {
        features: packByteTable(present, randomUUID()),
        positions,
        isVector: measure.feature.input === 'vector',
        expiresAt: hasUnreadable ? Date.now() + RETRY_DELAY_MS : Infinity,
        writtenCount: 0,
      };
      markWritten(table, writes.flat());
      const size = (hasBoundedTable(measure) && table.features.bytes.length) || 1;
      this.#tables.set(measure.feature.key, table, { size });
      return table;
    } finally {
      this.#pendingWrites.delete(writes);
    }
  }

  /** Returns undefined as soon as the features loaded so far predict more than `MAX_TABLE_BYTES` for all `ids`. */
  async #loadWithinLimit(
    measure: Measure,
    ids: Uint32Array,
    background?: boolean,
  ): Promise<FeatureList | undefined> {
    if (!hasBoundedTable(measure)) return this.loadFeatures(measure, ids, background);
    const features: FeatureList = [];
    let byteCount = 0;
    for (const batch of splitIntoSubarrays(ids, 2 * getBatchSize(measure.feature, LOAD_BATCH_SIZE))) {
      for (const feature of await this.loadFeatures(measure, batch, background)) {
        features.push(feature);
        byteCount += feature?.length ?? 0;
      }
      if ((byteCount / features.length) * ids.length > MAX_TABLE_BYTES) return undefined;
    }
    return features;
  }
}
