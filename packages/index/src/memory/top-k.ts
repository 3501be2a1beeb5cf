import { sliceScoredList, sortByValue, type ScoredList } from '@kolmo/core/math';
import { compareKeys } from '../model/keys.js';

/** The `count` rows with the lowest values, in order, with ties broken by content. */
export function selectTopK(scoredRows: ScoredList, keys: Uint32Array, count: number): ScoredList {
  const { items: rows, values } = sortByValue(scoredRows);
  const end = Math.min(count, rows.length);
  for (let first = 0, next = 1; first < end; first = next++) {
    while (values[next] === values[first]) next++;
    if (next > first + 1) rows.subarray(first, next).sort((a, b) => compareKeys(keys, a, b));
  }
  return sliceScoredList({ items: rows, values }, 0, count);
}

const BIN_BITS = 8;
const binCounts = new Uint32Array(1 << BIN_BITS);

/** Collects a superset of the `count` highest scores, with all that tie with the last of them. */
export class TopKCollector {
  /** A row with a lower score is not in the top `count`. */
  scoreThreshold = -(2 ** 31);
  readonly #count: number;
  /** A row, then its score. */
  #entries = new Int32Array(2048);
  #length = 0;
  #pruneLength: number;

  constructor(count: number) {
    this.#count = count;
    this.#pruneLength = 2 * count;
  }

  /** In no order, with the scores negated. */
  get scoredRows(): ScoredList {
    if (this.#length > this.#count) this.#raiseThreshold();
    const [items, values] = [new Uint32Array(this.#length), new Float64Array(this.#length)];
    for (let index = 0; index < items.length; index++) {
      items[index] = this.#entries[2 * index];
      values[index] = -this.#entries[2 * index + 1];
    }
    return { items, values };
  }

  add(row: number, score: number): void {
    if (2 * this.#length === this.#entries.length)
      this.#entries = new Int32Array(this.#entries.buffer.transfer(2 * this.#entries.byteLength));
    this.#entries[2 * this.#length] = row;
    this.#entries[2 * this.#length++ + 1] = score;
  }

  /** Raises `scoreThreshold`, if enough rows were added since the last time. */
  prune(): void {
    if (this.#length >= this.#pruneLength) this.#raiseThreshold();
  }

  /** The new threshold is the lower end of the histogram bin that holds the `count`-th score, which needs no sort. */
  #raiseThreshold(): void {
    const entries = this.#entries;
    const end = 2 * this.#length;
    let [min, max] = [entries[1], entries[1]];
    for (let index = 1; index < end; index += 2) {
      min = Math.min(min, entries[index]);
      max = Math.max(max, entries[index]);
    }
    const shift = Math.max(0, 32 - BIN_BITS - Math.clz32(max - min));
    binCounts.fill(0);
    for (let index = 1; index < end; index += 2) binCounts[(entries[index] - min) >>> shift]++;
    let bin = binCounts.length;
    for (let higherCount = 0; higherCount < this.#count;) higherCount += binCounts[--bin];
    const threshold = Math.max(this.scoreThreshold, min + bin * 2 ** shift);
    let length = 0;
    for (let index = 0; index < end; index += 2) {
      const score = entries[index + 1];
      entries[2 * length] = entries[index];
      entries[2 * length + 1] = score;
      length += Number(score >= threshold);
    }
    this.scoreThreshold = threshold;
    this.#length = length;
    this.#pruneLength = 1.5 * length;
  }
}
