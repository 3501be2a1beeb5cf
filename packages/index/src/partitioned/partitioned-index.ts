/**
 * An inverted file of 8-bit vectors of any length, under Euclidean distance.
 *
 * It returns candidates, which the caller orders by their exact vectors. Searches and writes run on the calling thread
 * under one mutex, in time slices: a typical scan is shorter than a round trip to a worker thread is worth.
 */
import { TimeSlicer } from '@kolmo/core';
import { Mutex } from 'async-mutex';
import { LRUCache } from 'lru-cache';
import {
  addRow,
  countRows,
  createRowSet,
  deleteRow,
  hasRow,
  listRows,
  type RowSet,
} from '../memory/row-set.js';
import type { IdFilter, IdSubset, PointIndex } from '../model/vector-index.js';
import { getCodeBytes, type Codebook } from './codebook.js';
import { SUMMARY_BYTES } from './records.js';
import { RecordScan } from './scan.js';
import { RecordStore, type Partition } from './store.js';

const MAX_CACHED_SUBSETS = 16;
const MAX_COPIED_PERCENT = 40;

/** If a filter leaves less than this fraction of the rows, reading their vector records is faster than the first pass. */
const MAX_SPARSE_FRACTION = 1 / 200;

/** A cached subset of up to this fraction of the rows gets its own copy of the summaries, so that a scan reads no others. */
const MAX_COPIED_FRACTION = 1 / 4;

export interface CandidateRequest {
  readonly vector: Float32Array;
  readonly limit: number;
  readonly filter?: IdFilter;
  /** Allows a faster search that skips distant partitions. */
  readonly approximate?: boolean;
}

export interface Candidates {
  /** By ascending estimated distance. Unless `approximate`, they include the nearest `limit` and all that tie with those. */
  readonly ids: number[];
  /** How many stored ids pass the filter. */
  readonly matchCount: number;
}

export interface CandidateReader {
  findCandidates(request: CandidateRequest): Promise<Candidates>;
}

interface Selection {
  readonly rows: RowSet;
  readonly count: number;
  /** The rows of a sparse subset, before exclusions. */
  readonly rowList?: Uint32Array;
  /** By index, the partitions that scans have visited, reduced to the subset's `rows`. */
  readonly copies?: { readonly rows: RowSet; readonly partitions: (Partition | undefined)[] };
}

export class PartitionedIndex implements PointIndex<ArrayLike<number>, CandidateReader>, CandidateReader {
  readonly #store: RecordStore;
  readonly #mutex = new Mutex();
  /** Cleared when an id is added or removed; a replacement keeps its row. A size is a percentage of all summaries. */
  readonly #subsets = new LRUCache<string, Selection>({
    max: MAX_CACHED_SUBSETS,
    maxSize: MAX_COPIED_PERCENT,
  });

  constructor(readonly codebook: Codebook) {
    const partitionCount = codebook.centroids.length / SUMMARY_BYTES;
    this.#store = new RecordStore(partitionCount, getCodeBytes(codebook) - SUMMARY_BYTES);
  }

  get size(): number {
    return this.#store.size;
  }

  get needsCompaction(): boolean {
    return this.#store.rowCount > 2 * this.size;
  }

  reserve(count: number): void {
    this.#store.reserve(count);
  }

  /** `codes` is a result of `encodeVectors` under this index's codebook. */
  putSketches(ids: ArrayLike<number>, codes: Int8Array): Promise<void> {
    const words = new Uint32Array(codes.buffer, codes.byteOffset, codes.length / 4);
    const codeWords = getCodeBytes(this.codebook) / 4;
    return this.#write(Array.from(ids), (id, index) =>
      this.#store.putCode(id, words.subarray(index * codeWords, (index + 1) * codeWords)),
    ).then(() => {});
  }

  async removeIds(ids: Iterable<number>): Promise<number> {
    return Math.abs(await this.#write(ids, (id) => this.#store.removeId(id)));
  }

  /** Each of its searches sees the writes that came before it. */
  openReader(): CandidateReader {
    return this;
  }

  findCandidates({ vector, limit, filter = {}, approximate = false }: CandidateRequest): Promise<Candidates> {
    return this.#mutex.runExclusive(async () => {
      const store = this.#store;
      const { rows: candidateRows, count, copies, rowList } = this.#applyFilter(filter);
      const readPartition = (index: number): Partition => {
        const partition = store.partitions[index];
        if (!copies) return partition;
        if (copies.partitions[index]?.version !== partition.version)
          copies.partitions[index] = partition.selectRows(copies.rows);
        return copies.partitions[index];
      };
      const request = { vector, limit: Math.min(limit, count), approximate, candidateRows, readPartition };
      const scan = new RecordScan(store, this.codebook, request);
      const isSparse = count <= Math.max(limit, MAX_SPARSE_FRACTION * store.size);
      const rows = await (isSparse
        ? scan.scanRows(rowList?.filter((row) => hasRow(candidateRows, row)) ?? listRows(candidateRows))
        : scan.scanPartitions());
      return { ids: rows.map((row) => store.getId(row)), matchCount: count };
    });
  }

  /** Returns the change of `size`. */
  #write(ids: Iterable<number>, writeId: (id: number, index: number) => unknown): Promise<number> {
    return this.#mutex.runExclusive(async () => {
      const previousSize = this.size;
      await new TimeSlicer().forEach(ids, writeId);
      if (this.size !== previousSize) this.#subsets.clear();
      return this.size - previousSize;
    });
  }

  #applyFilter({ within, excludedIds = [] }: IdFilter): Selection {
    const store = this.#store;
    const subset: Selection = within ? this.#getSubset(within) : { rows: store.liveRows, count: store.size };
    let { rows, count } = subset;
    for (const ids of excludedIds) {
      for (let index = 0; index < ids.length; index++) {
        const row = store.findRow(ids[index]);
        if (row < 0 || !hasRow(rows, row)) continue;
        if (rows === subset.rows) rows = rows.slice();
        deleteRow(rows, row);
        count--;
      }
    }
    return { ...subset, rows, count };
  }

  #getSubset({ ids, cacheKey }: IdSubset): Selection {
    const cached = cacheKey && this.#subsets.get(cacheKey);
    if (cached) return cached;
    const store = this.#store;
    const rows = createRowSet(store.rowCount);
    for (let index = 0; index < ids.length; index++) {
      const row = store.findRow(ids[index]);
      if (row >= 0 && hasRow(store.liveRows, row)) addRow(rows, row);
    }
    const count = countRows(rows);
    if (!cacheKey) return { rows, count };
    const fraction = count / (store.size || 1);
    const copies =
      fraction <= MAX_COPIED_FRACTION
        ? { rows, partitions: new Array<Partition | undefined>(store.partitions.length) }
        : undefined;
    const subset = {
      rows,
      count,
      copies,
      rowList: fraction <= MAX_SPARSE_FRACTION ? listRows(rows) : undefined,
    };
    this.#subsets.set(cacheKey, subset, { size: Math.max(1, copies ? Math.floor(100 * fraction) : 0) });
    return subset;
  }
}
