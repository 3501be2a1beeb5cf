import { KolmoError } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import { LRUCache } from 'lru-cache';
import { takeDistinct } from '../memory/hash-order.js';
import { buildQueryVector } from '../memory/nearest.js';
import { getKeyIds, KEY_WORDS, selectIds, selectKeys, type ImageKeys } from '../model/keys.js';
import { FIELDS, getSketch, SKETCH_BYTES, WEIGHT_SCALE, type Sketches } from '../model/sketch.js';
import {
  concatHits,
  type CodeIndex,
  type Hits,
  type IdFilter,
  type IndexReader,
  type ListedVectors,
  type NearestRequest,
} from '../model/vector-index.js';
import { listRowVectors } from '../model/vector-list.js';
import { formatHash, type Records } from './records.js';
import type { Selection, TableSnapshot } from './snapshot.js';
import { pgvectorTasks } from './task-table.js';
import { sortRows } from './tasks.js';

/** The most images that a reader loads into this process at once. It equals the capacity of a `MemoryIndex`. */
const MAX_LISTED_COUNT = 15_000_000;

/** The most results of a shard that its graph is asked for, and above which all rows are read instead of ordered. */
const MAX_LIMIT = { graph: 1000, scan: 20_000 };

/** A shard orders by 16-bit floats, so it returns further rows for the exact order to choose from. */
const ROUNDING_MARGIN = 16;

const MAX_INLINE_SORT_COUNT = 2000;
const MAX_CACHED_EXAMPLES = 256;

/**
 * How many of the nearest `count` images one shard may hold. The hash partitions make that binomial, and it exceeds its
 * mean by five standard deviations with a probability of about 10⁻⁶.
 */
function getShardShare(count: number, shardCount: number): number {
  const mean = count / shardCount;
  return Math.min(count, Math.ceil(mean + 5 * Math.sqrt(mean * (1 - 1 / shardCount))));
}

function joinIds(idLists: readonly ArrayLike<number>[] = []): Uint32Array {
  return Uint32Array.from(new Set(idLists.flatMap((ids) => Array.from(ids))));
}

function toSelection({ within, excludedIds }: IdFilter = {}): Selection {
  const sorted = within && Uint32Array.from(within.ids).sort();
  return {
    within: sorted?.filter((id, index) => id !== sorted[index - 1]),
    excludedIds: joinIds(excludedIds),
  };
}

/** Reads one revision of an index from its shards. It retains nothing per image. */
export class PgvectorReader implements IndexReader {
  readonly revision: number;
  readonly codeIndex: CodeIndex;
  /** By id. A search reads its example twice. */
  readonly #examples = new LRUCache<number, Records>({ max: MAX_CACHED_EXAMPLES });

  constructor(
    private readonly workerPool: WorkerPool,
    private readonly snapshot: TableSnapshot,
    readonly size: number,
  ) {
    const { revision, bucketBits } = snapshot.version;
    this.revision = revision;
    this.codeIndex = { bucketBits, findCodes: (request) => snapshot.findCodes(request) };
  }

  async findNearest(request: NearestRequest): Promise<Hits> {
    const { examples, exampleWeights, field, limit, shortlist, background } = request;
    const query = { examples, exampleWeights, field };
    const { within, excludedIds } = toSelection(request.filter);
    const seenIds = joinIds(request.seenIds);
    const findUnseen = async (count: number, skippedIds: Uint32Array = new Uint32Array()): Promise<Hits> => {
      const selection = { within, excludedIds: joinIds([excludedIds, seenIds, skippedIds]) };
      const task = {
        ...query,
        ...(await this.#readCandidates(request, selection, count)),
        seenIds,
        limit: count,
      };
      return (await this.workerPool.run(pgvectorTasks, 'rankCandidates', task, background)).hits;
    };
    if (!shortlist) return findUnseen(limit);
    // This statement does not depend on `seenIds`, so every page has the same shortlist.
    const candidates = await this.#readCandidates(request, { within, excludedIds }, shortlist.size);
    const task = { ...query, ...candidates, seenIds, limit, shortlist };
    const { hits, shortlistIds } = await this.workerPool.run(
      pgvectorTasks,
      'rankCandidates',
      task,
      background,
    );
    if (hits.ids.length === limit || shortlistIds.length < shortlist.size) return hits;
    return concatHits(hits, await findUnseen(limit - hits.ids.length, shortlistIds));
  }

  async countIds(filter: IdFilter): Promise<number> {
    const { within, excludedIds } = toSelection(filter);
    if (!within) return this.size - (await this.snapshot.countIds(excludedIds));
    const excluded = new Set(excludedIds);
    return this.snapshot.countIds(within.filter((id) => !excluded.has(id)));
  }

  async listIds(filter?: IdFilter): Promise<Uint32Array> {
    const { keys } = await this.#readRecords(toSelection(filter), false);
    return selectIds(keys, await this.#sortRows(keys));
  }

  sortIds(ids: ArrayLike<number>): Promise<Uint32Array> {
    return this.listIds({ within: { ids } });
  }

  async sampleIds(count: number): Promise<Uint32Array> {
    const ids: number[] = [];
    for (let afterHash = '\\x'; ids.length < count;) {
      const limit = Math.min(count - ids.length, MAX_LIMIT.scan);
      const { keys } = await this.snapshot.readFirstKeys(afterHash, limit);
      if (keys.length === 0) break;
      // Beyond `limit` rows, a shard's list may have ended early.
      const rows = takeDistinct(keys, (await this.#sortRows(keys)).subarray(0, limit), limit);
      ids.push(...selectIds(keys, rows));
      afterHash = formatHash(keys, rows.at(-1)!);
    }
    return Uint32Array.from(ids);
  }

  async readKeys(ids?: ArrayLike<number>): Promise<ImageKeys> {
    return (await (ids ? this.#readInOrder(ids, false) : this.#readRecords(toSelection(), false))).keys;
  }

  async readSketches(ids: ArrayLike<number>): Promise<Sketches> {
    return (await this.#readInOrder(ids, true)).sketches;
  }

  async readVectors(filter?: IdFilter): Promise<ListedVectors> {
    const { keys, sketches } = await this.#readRecords(toSelection(filter), true);
    const rows = await this.#sortRows(keys);
    return { ids: selectIds(keys, rows), ...listRowVectors(sketches, rows) };
  }

  async diffKeys(keys: ImageKeys): Promise<{ staleIds: Uint32Array; missingKeys: ImageKeys }> {
    const storedKeys = await this.readKeys();
    const staleRows = new Map(getKeyIds(storedKeys).map((id, row) => [id, row]));
    const missingRows = getKeyIds(keys).flatMap((id, row) => {
      const storedRow = staleRows.get(id);
      const hasEqualWord = (word: number): boolean =>
        storedKeys[storedRow! * KEY_WORDS + word] === keys[row * KEY_WORDS + word];
      if (storedRow === undefined || !hasEqualWord(1) || !hasEqualWord(2)) return row;
      staleRows.delete(id);
      return [];
    });
    return { staleIds: Uint32Array.from(staleRows.keys()), missingKeys: selectKeys(keys, missingRows) };
  }

  /** A superset of the `count` nearest images of `selection`, or of nearly all of them if `approximate` allows. */
  async #readCandidates(request: NearestRequest, selection: Selection, count: number): Promise<Records> {
    if (count > MAX_LIMIT.scan) return this.#readRecords(selection, true);
    const { field, approximate } = request;
    const weights = buildQueryVector(request).values.subarray(0, FIELDS[field].dimensions);
    const vector = Array.from(weights, (weight) => weight / WEIGHT_SCALE);
    const share = getShardShare(count, this.snapshot.version.shardCount) + ROUNDING_MARGIN;
    if (approximate && !selection.within && share <= MAX_LIMIT.graph) {
      const records = await this.snapshot.readNearest(
        { field, vector, limit: share, useGraph: true },
        selection,
      );
      // A graph search gives up after a number of visited rows, which may all be excluded or removed.
      if (records.keys.length >= count * KEY_WORDS) return records;
    }
    return this.snapshot.readNearest(
      { field, vector, limit: count + ROUNDING_MARGIN, useGraph: false },
      selection,
    );
  }

  #readRecords(selection: Selection, withSketches: boolean): Promise<Records> {
    const count = selection.within?.length ?? this.size;
    if (count <= MAX_LISTED_COUNT) return this.snapshot.readRecords(selection, withSketches);
    const [max, actual] = [MAX_LISTED_COUNT, count].map((number) => number.toLocaleString('en'));
    throw new KolmoError(
      'LIMIT_EXCEEDED',
      `This operation loads its images into one process, which allows at most ${max}, but there are ${actual}.`,
    );
  }

  async #readInOrder(ids: ArrayLike<number>, withSketches: boolean): Promise<Records> {
    const selection = toSelection({ within: { ids } });
    if (ids.length === 1) {
      const records = this.#examples.get(ids[0]) ?? (await this.#readRecords(selection, true));
      this.#examples.set(ids[0], records);
      return { keys: records.keys.slice(), sketches: records.sketches.slice() };
    }
    const stored = await this.#readRecords(selection, withSketches);
    const rowsById = new Map(getKeyIds(stored.keys).map((id, row) => [id, row]));
    const rows = Array.from(ids).flatMap((id) => rowsById.get(id) ?? []);
    const sketches = new Int8Array(withSketches ? rows.length * SKETCH_BYTES : 0);
    if (withSketches)
      rows.forEach((row, index) => sketches.set(getSketch(stored.sketches, row), index * SKETCH_BYTES));
    return { keys: selectKeys(stored.keys, rows), sketches };
  }

  async #sortRows(keys: ImageKeys): Promise<Uint32Array> {
    return keys.length <= MAX_INLINE_SORT_COUNT * KEY_WORDS
      ? sortRows(keys)
      : this.workerPool.run(pgvectorTasks, 'sortRows', keys);
  }
}
