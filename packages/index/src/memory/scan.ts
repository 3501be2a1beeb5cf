import type { ScoredList } from '@kolmo/core/math';
import { instantiate } from '@kolmo/distance';
import { wasm, type Exports } from '../generated/scan.js';
import { selectTopK, TopKCollector } from './top-k.js';
import type { RowSet } from './row-set.js';
import { SIGN_BYTES, buildSignQuery } from './signs.js';
import { SKETCH_BYTES, type ScanWeights } from '../model/sketch.js';
import { ROWS_START, type StoreMemories, type StoreHandle } from './store.js';

// The first page of a store's memory holds a lock word for each scratch slot, and each further page is one slot.
const SLOT_BYTES = 65536;
const SLOTS = ROWS_START / SLOT_BYTES - 1;
const LOCKS = 1024;

/** The words of a row set that are taken at once. The first blocks are short, so that the score threshold rises early. */
const BLOCK_WORDS = { first: 16, max: 1024 };

/** A block's rows are scored about this many at a time. */
const ROWS_PER_SCORE_CALL = 4096;

/** Byte offsets in a slot. In sign-bit memory, `LIST` holds per-row penalties instead of row indices. */
const QUERY = 0;
const MASK = 512;
const LIST = MASK + 4 * BLOCK_WORDS.max;
const HITS = LIST + 4 * (ROWS_PER_SCORE_CALL + 32);

/** Asks for the `count` rows of `candidateRows` with the highest dot product. */
export interface ScanRequest {
  readonly store: StoreHandle;
  readonly weights: ScanWeights;
  readonly candidateRows: RowSet;
  /** The row that the first bit of `candidateRows` stands for, a multiple of 32. */
  readonly firstRow?: number;
  readonly count: number;
  /**
   * In a store that has signs, caps a row's score at what its signs allow, so that most sketches are never read. The
   * cap seldom binds, and the result still does not depend on the order of the rows.
   */
  readonly usePrefilter?: boolean;
}

interface BinaryPrefilter {
  /** Those of a block's rows that may reach `scoreThreshold`. */
  filterRows(block: RowSet, firstRow: number, scoreThreshold: number): RowSet;
  /** The upper bound of a row's score, by its offset in the last block. */
  getScoreCap(offset: number): number;
}

const NO_PREFILTER: BinaryPrefilter = { filterRows: (block) => block, getScoreCap: () => Infinity };

/** Finds the best rows of one store. It scans block by block and raises the score threshold after each. */
export class StoreScanner {
  readonly #memory: WebAssembly.Memory;
  readonly #signs?: WebAssembly.Memory;
  readonly #kernel: Exports;
  #signKernel?: Exports;

  constructor({ sketches, signs }: StoreMemories) {
    this.#memory = sketches;
    this.#signs = signs;
    this.#kernel = instantiate<Exports>(wasm, sketches);
  }

  /** The values are the negated scores. */
  findBestRows(scan: ScanRequest): ScoredList {
    const { scoredRows } = this.#withSlot((slot) => this.#collectRows(slot, scan));
    return selectTopK(scoredRows, scan.store.keys, scan.count);
  }

  #createPrefilter(slot: number, signs: WebAssembly.Memory, weights: ScanWeights): BinaryPrefilter {
    const kernel = (this.#signKernel ??= instantiate<Exports>(wasm, signs));
    const { tables, maxScore, cost } = buildSignQuery(weights);
    new Uint8Array(signs.buffer, slot + QUERY).set(tables);
    const mask = new Uint32Array(signs.buffer, slot + MASK);
    const penalties = new Uint8Array(signs.buffer, slot + LIST);
    return {
      filterRows(block, firstRow, scoreThreshold) {
        const maxPenalty = Math.min(255, Math.floor((maxScore - scoreThreshold) / cost));
        mask.set(block);
        kernel.sift(
          ROWS_START + firstRow * SIGN_BYTES,
          slot + MASK,
          block.length,
          slot + QUERY,
          maxPenalty,
          slot + LIST,
        );
        return mask.subarray(0, block.length);
      },
      getScoreCap: (offset) => maxScore - cost * penalties[offset],
    };
  }

  #collectRows(
    slot: number,
    { weights, candidateRows, firstRow = 0, count, usePrefilter }: ScanRequest,
  ): TopKCollector {
    const { buffer } = this.#memory;
    const { list, score } = this.#kernel;
    const { offset, values } = weights;
    new Int16Array(buffer, slot + QUERY).set(values);
    const [mask, rows, hits] = [MASK, LIST, HITS].map((offset) => new Int32Array(buffer, slot + offset));
    const prefilter =
      usePrefilter && this.#signs ? this.#createPrefilter(slot, this.#signs, weights) : NO_PREFILTER;
    const collector = new TopKCollector(count);
    for (let word = 0, words: number; word < candidateRows.length; word += words) {
      words = Math.min(candidateRows.length - word, BLOCK_WORDS.max, word || BLOCK_WORDS.first);
      const start = firstRow + 32 * word;
      mask.set(
        prefilter.filterRows(candidateRows.subarray(word, word + words), start, collector.scoreThreshold),
      );
      for (let done = 0; done < words;) {
        collector.prune();
        const listed = list(
          slot + MASK + 4 * done,
          words - done,
          start + 32 * done,
          ROWS_PER_SCORE_CALL,
          slot + LIST,
        );
        const found = score(
          ROWS_START + offset,
          SKETCH_BYTES,
          values.length,
          slot + LIST,
          listed,
          slot + QUERY,
          collector.scoreThreshold,
          slot + HITS,
        );
        for (let hit = 0; hit < 2 * found; hit += 2)
          collector.add(hits[hit], Math.min(hits[hit + 1], prefilter.getScoreCap(hits[hit] - start)));
        done = listed < ROWS_PER_SCORE_CALL ? words : ((rows[listed - 1] - start) >> 5) + 1;
      }
      collector.prune();
    }
    return collector;
  }

  #withSlot<Result>(callback: (address: number) => Result): Result {
    const locks = new Int32Array(this.#memory.buffer, LOCKS, SLOTS);
    let slot = 0;
    while (Atomics.compareExchange(locks, slot, 0, 1) !== 0) slot = (slot + 1) % SLOTS;
    try {
      return callback((slot + 1) * SLOT_BYTES);
    } finally {
      Atomics.store(locks, slot, 0);
    }
  }
}
