/**
 * Finds the copy codes near a query's in constant time, by multi-probe hashing (Lv and others, 2007). The low bits of each
 * word of a code address one hash table, and a query also probes the buckets that differ in its least stable bits.
 *
 * Rows are only appended. The caller verifies each candidate against its present signature, so rows of removed or replaced
 * images do no harm, and the next projection drops them.
 */
import { splitIntoSubarrays } from '@kolmo/core';
import type { CodeRequest } from '@kolmo/index';
import {
  CODE_WORDS,
  computeCodeWord,
  listStabilities,
  ORIENTATION_COUNT,
  transformGrid,
  TRANSPOSE,
} from './copy-code.js';

/** A row is an id, then its code. */
const ROW_WORDS = 1 + CODE_WORDS;
const ROWS_PER_CHUNK = 65_536;
const BUCKET_BITS = { min: 8, max: 20 };
const PROBED_BIT_COUNT = 4;
const MAX_HAMMING_DISTANCE = 12;

/** Bounds a lookup among very many images with nearly one code, such as scans of one form. */
const MAX_VISITED_PER_BUCKET = 2048;

function countBits(word: number): number {
  const pairs = word - ((word >>> 1) & 0x55555555);
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}

/** Every combination of the least stable among the first `bitCount` bits. */
function listProbeMasks(stabilities: readonly number[], bitCount: number): number[] {
  const masks = [0];
  for (let probedBits = 0; masks.length < 1 << PROBED_BIT_COUNT;) {
    let weakestBit = -1;
    for (let bit = 0; bit < bitCount; bit++) {
      const isWeaker = weakestBit < 0 || stabilities[bit] < stabilities[weakestBit];
      if (isWeaker && !(probedBits & (1 << bit))) weakestBit = bit;
    }
    probedBits |= 1 << weakestBit;
    for (let index = 0, count = masks.length; index < count; index++)
      masks.push(masks[index] | (1 << weakestBit));
  }
  return masks;
}

/** Calls `visit` with the code of `grid` in each orientation, and for each word the masks that give its buckets. */
function forEachProbe(
  grid: Int8Array,
  bucketBits: number,
  visit: (code: number[], masks: number[][]) => void,
): void {
  const coefficients = transformGrid(grid);
  const [uprightMasks, transposedMasks] = [0, TRANSPOSE].map((orientation) =>
    [0, 1].map((word) => listProbeMasks(listStabilities(coefficients, orientation, word), bucketBits)),
  );
  for (let orientation = 0; orientation < ORIENTATION_COUNT; orientation++) {
    const code = [0, 1].map((word) => computeCodeWord(coefficients, orientation, word));
    visit(code, orientation & TRANSPOSE ? transposedMasks : uprightMasks);
  }
}

/** The lookup of `CopyIndex.findCandidates`, for a `CodeIndex`. */
export function buildCodeRequest(grid: Int8Array, bucketBits: number): CodeRequest {
  const codes: number[][] = [];
  const buckets: number[][] = [[], []];
  forEachProbe(grid, bucketBits, (code, masks) => {
    codes.push(code);
    code.forEach((bits, word) =>
      buckets[word].push(...masks[word].map((mask) => (bits ^ mask) & ((1 << bucketBits) - 1))),
    );
  });
  return { codes, buckets, maxDistance: MAX_HAMMING_DISTANCE };
}

export class CopyIndex {
  #rows = new Uint32Array();
  #rowCount = 0;
  #bucketBits = BUCKET_BITS.min;
  /** For each table and bucket, its last row plus 1. */
  #heads = new Uint32Array(CODE_WORDS << BUCKET_BITS.min);
  /** For each row and table, the previous row of its bucket plus 1. */
  #links = new Uint32Array();

  /** Makes room for `count` more rows. */
  reserve(count: number): void {
    if (this.#rowCount + count <= this.#rows.length / ROW_WORDS) return;
    const capacity = Math.max(this.#rowCount + count, Math.ceil(1.5 * this.#rowCount));
    const rows = new Uint32Array(capacity * ROW_WORDS);
    rows.set(this.#rows);
    this.#rows = rows;
    this.#bucketBits = Math.max(BUCKET_BITS.min, Math.min(BUCKET_BITS.max, Math.ceil(Math.log2(capacity))));
    this.#heads = new Uint32Array(CODE_WORDS << this.#bucketBits);
    this.#links = new Uint32Array(capacity * CODE_WORDS);
    for (let row = 0; row < this.#rowCount; row++) this.#linkRow(row);
  }

  addCodes(ids: readonly number[], codes: Uint32Array): void {
    this.reserve(ids.length);
    ids.forEach((id, index) => {
      const code = codes.subarray(index * CODE_WORDS, (index + 1) * CODE_WORDS);
      if (code.every((word) => word === 0)) return;
      this.#rows[this.#rowCount * ROW_WORDS] = id;
      this.#rows.set(code, this.#rowCount * ROW_WORDS + 1);
      this.#linkRow(this.#rowCount++);
    });
  }

  /** The ids whose codes are near that of `grid` in any orientation, with their Hamming distances. */
  findCandidates(grid: Int8Array): Map<number, number> {
    const candidates = new Map<number, number>();
    const [rows, links] = [this.#rows, this.#links];
    forEachProbe(grid, this.#bucketBits, (code, masks) => {
      for (let table = 0; table < CODE_WORDS; table++) {
        for (const mask of masks[table]) {
          let row = this.#heads[this.#getBucket(table, code[table] ^ mask)] - 1;
          for (let visitedCount = 0; row >= 0 && visitedCount < MAX_VISITED_PER_BUCKET; visitedCount++) {
            const offset = row * ROW_WORDS;
            const hammingDistance =
              countBits(rows[offset + 1] ^ code[0]) + countBits(rows[offset + 2] ^ code[1]);
            if (
              hammingDistance <= MAX_HAMMING_DISTANCE &&
              hammingDistance < (candidates.get(rows[offset]) ?? Infinity)
            )
              candidates.set(rows[offset], hammingDistance);
            row = links[row * CODE_WORDS + table] - 1;
          }
        }
      }
    });
    return candidates;
  }

  /** The present rows, for `importChunk`. Later additions do not change them. */
  exportChunks(): Uint8Array[] {
    const rows = this.#rows.subarray(0, this.#rowCount * ROW_WORDS);
    return [...splitIntoSubarrays(rows, ROWS_PER_CHUNK * ROW_WORDS)].map(
      ({ buffer, byteOffset, byteLength }) => new Uint8Array(buffer, byteOffset, byteLength),
    );
  }

  importChunk(chunk: Uint8Array): void {
    const count = chunk.length / (4 * ROW_WORDS);
    this.reserve(count);
    new Uint8Array(this.#rows.buffer).set(chunk, this.#rowCount * ROW_WORDS * 4);
    for (let index = 0; index < count; index++) this.#linkRow(this.#rowCount++);
  }

  #getBucket(table: number, word: number): number {
    return (table << this.#bucketBits) | (word & ((1 << this.#bucketBits) - 1));
  }

  #linkRow(row: number): void {
    for (let table = 0; table < CODE_WORDS; table++) {
      const bucket = this.#getBucket(table, this.#rows[row * ROW_WORDS + 1 + table]);
      this.#links[row * CODE_WORDS + table] = this.#heads[bucket];
      this.#heads[bucket] = row + 1;
    }
  }
}
