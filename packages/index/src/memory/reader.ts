import { splitIntoSubarrays } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import { LRUCache } from 'lru-cache';
import { compareKeys, KEY_WORDS, selectIds, selectKeys, type ImageKeys } from '../model/keys.js';
import { getSketch, SKETCH_BYTES, type Sketches } from '../model/sketch.js';
import type {
  Hits,
  IdFilter,
  IdSubset,
  IndexReader,
  ListedVectors,
  NearestRequest,
} from '../model/vector-index.js';
import { listRowVectors } from '../model/vector-list.js';
import { takeDistinct } from './hash-order.js';
import { buildFirstScan, toHits, type RowRequest } from './nearest.js';
import {
  addRow,
  countRows,
  createRowSet,
  deleteRow,
  hasRow,
  listRows,
  subtractRows,
  type RowSet,
} from './row-set.js';
import { ScanPool } from './scan-pool.js';
import type { SketchStore, StoreHandle } from './store.js';
import { indexTasks } from './task-table.js';

const ROWS_PER_CHUNK = 8192;
const MAX_CACHED_SUBSETS = 16;

/** Below this fraction of all rows, sorting a set is faster than filtering the sorted list of all rows. */
const SORT_MAX_FRACTION = 1 / 16;

/** Translates between ids and the rows that were live at one revision of a store. */
export class MemoryReader implements IndexReader {
  readonly size: number;
  readonly revision: number;
  readonly #workerPool: WorkerPool;
  readonly #scanPool: ScanPool;
  readonly #store: SketchStore;
  readonly #handle: StoreHandle;
  readonly #liveRows: RowSet;
  readonly #subsets = new LRUCache<string, RowSet>({ max: MAX_CACHED_SUBSETS });
  #sortedRows?: Promise<Uint32Array>;

  constructor(workerPool: WorkerPool, store: SketchStore) {
    this.size = store.size;
    this.revision = store.revision;
    this.#workerPool = workerPool;
    this.#scanPool = new ScanPool(workerPool, store.memories);
    this.#store = store;
    this.#handle = store.handle;
    this.#liveRows = store.copyLiveRows();
  }

  async findNearest({ filter, seenIds, approximate, background, ...request }: NearestRequest): Promise<Hits> {
    const scanPool = this.#scanPool;
    const candidateRows = this.#applyFilter(filter);
    const rowRequest: RowRequest = {
      ...request,
      store: this.#handle,
      candidateRows,
      unseenRows: this.#subtractIds(candidateRows, seenIds),
      usePrefilter:
        !!approximate && request.field === 'embedding' && this.size >= this.#store.prefilterMinRows,
    };
    if (background) return scanPool.run('findNearest', rowRequest, true);
    const threadCount = scanPool.chooseThreadCount(rowRequest);
    if (threadCount === 1) return scanPool.run('findNearest', rowRequest);
    const best = await scanPool.scanInParallel(buildFirstScan(rowRequest), threadCount);
    if (!request.shortlist) return toHits(this.#handle, best);
    return scanPool.run('findNearest', { ...rowRequest, shortlistRows: best.items });
  }

  countIds(filter: IdFilter): Promise<number> {
    return Promise.resolve(countRows(this.#applyFilter(filter)));
  }

  async listIds(filter?: IdFilter): Promise<Uint32Array> {
    return selectIds(this.#handle.keys, await this.#listSortedRows(filter));
  }

  sortIds(ids: ArrayLike<number>): Promise<Uint32Array> {
    return Promise.resolve(selectIds(this.#handle.keys, this.#sortRows(this.#findRows(ids))));
  }

  async sampleIds(count: number): Promise<Uint32Array> {
    const { keys } = this.#handle;
    return selectIds(keys, takeDistinct(keys, await this.#getSortedRows(), count));
  }

  readKeys(ids?: ArrayLike<number>): Promise<ImageKeys> {
    return Promise.resolve(
      selectKeys(this.#handle.keys, ids ? this.#findRows(ids) : listRows(this.#liveRows)),
    );
  }

  readSketches(ids: ArrayLike<number>): Promise<Sketches> {
    return Promise.resolve(this.#copySketches(this.#findRows(ids)));
  }

  async readVectors(filter?: IdFilter): Promise<ListedVectors> {
    const { keys, sketches } = this.#handle;
    const rows = await this.#listSortedRows(filter);
    return { ids: selectIds(keys, rows), ...listRowVectors(sketches, rows) };
  }

  diffKeys(keys: ImageKeys): Promise<{ staleIds: Uint32Array; missingKeys: ImageKeys }> {
    const storedKeys = this.#handle.keys;
    const staleRows = this.#liveRows.slice();
    const missingKeys: number[] = [];
    for (let offset = 0; offset < keys.length; offset += KEY_WORDS) {
      const row = this.#findRow(keys[offset]);
      const isStored =
        row >= 0 &&
        storedKeys[row * KEY_WORDS + 1] === keys[offset + 1] &&
        storedKeys[row * KEY_WORDS + 2] === keys[offset + 2];
      if (isStored) deleteRow(staleRows, row);
      else missingKeys.push(keys[offset], keys[offset + 1], keys[offset + 2]);
    }
    return Promise.resolve({
      staleIds: selectIds(storedKeys, listRows(staleRows)),
      missingKeys: new Uint32Array(missingKeys),
    });
  }

  *exportChunks(): Generator<Uint8Array> {
    for (const rows of splitIntoSubarrays(listRows(this.#liveRows), ROWS_PER_CHUNK)) {
      const parts = [selectKeys(this.#handle.keys, rows), this.#copySketches(rows)];
      yield Buffer.concat(parts.map(({ buffer }) => new Uint8Array(buffer)));
    }
  }

  #findRow(id: number): number {
    const row = this.#store.findRow(id, this.#handle.rows);
    return row >= 0 && hasRow(this.#liveRows, row) ? row : -1;
  }

  #findRows(ids: ArrayLike<number>): Uint32Array {
    const rows = new Uint32Array(ids.length);
    let count = 0;
    for (let index = 0; index < ids.length; index++) {
      const row = this.#findRow(ids[index]);
      if (row >= 0) rows[count++] = row;
    }
    return count < rows.length ? rows.subarray(0, count) : rows;
  }

  #copySketches(rows: Uint32Array): Sketches {
    const sketches = new Int8Array(rows.length * SKETCH_BYTES);
    rows.forEach((row, index) => sketches.set(getSketch(this.#handle.sketches, row), index * SKETCH_BYTES));
    return sketches;
  }

  #applyFilter({ within, excludedIds }: IdFilter = {}): RowSet {
    return this.#subtractIds(within ? this.#getSubsetRows(within) : this.#liveRows, excludedIds);
  }

  #getSubsetRows({ ids, cacheKey }: IdSubset): RowSet {
    const cached = cacheKey && this.#subsets.get(cacheKey);
    if (cached) return cached;
    const rows = createRowSet(this.#handle.rows);
    for (const row of this.#findRows(ids)) addRow(rows, row);
    if (cacheKey) this.#subsets.set(cacheKey, rows);
    return rows;
  }

  #subtractIds(rows: RowSet, idLists: readonly ArrayLike<number>[] = []): RowSet {
    return idLists.reduce<RowSet>(
      (remaining, ids) => (ids.length > 0 ? subtractRows(remaining, this.#findRows(ids)) : remaining),
      rows,
    );
  }

  #sortRows(rows: Uint32Array): Uint32Array {
    return rows.sort((a, b) => compareKeys(this.#handle.keys, a, b));
  }

  #getSortedRows(): Promise<Uint32Array> {
    return (this.#sortedRows ??= this.#workerPool
      .run(indexTasks, 'sortRows', { keys: this.#handle.keys, rows: this.#liveRows })
      .catch((error: unknown) => {
        this.#sortedRows = undefined;
        throw error;
      }));
  }

  async #listSortedRows(filter?: IdFilter): Promise<Uint32Array> {
    const rowSet = this.#applyFilter(filter);
    const count = countRows(rowSet);
    if (count < SORT_MAX_FRACTION * this.size) return this.#sortRows(listRows(rowSet));
    const sortedRows = await this.#getSortedRows();
    const rows = new Uint32Array(count);
    for (let index = 0, end = 0; end < count; index++)
      if (hasRow(rowSet, sortedRows[index])) rows[end++] = sortedRows[index];
    return rows;
  }
}
