/**
 * The length of a JPEG scan whose tables are optimised for it, in closed form. A table that codes T symbols, nₛ of
 * them s, takes T log T − Σ nₛ log nₛ bits. Raw bits follow the symbols. The counts of a join are the sums of the
 * two pictures' counts, so no pair is ever encoded.
 *
 * This is the entropy, which Huffman codes exceed by about 1%. Their whole-bit lengths would add a noise larger
 * than the differences between similar pictures.
 */
import { packFloats, unpackFloats } from '../features/floats.js';
import { TABLE_SIZE, TABLES } from './symbols.js';

/** The marker that ends a picture. It also keeps a flat picture's length above 0. */
const END_BITS = 16;

/** Counts are listed under their symbol, and each table's total under this number plus the table's. */
const TOTALS = TABLES * TABLE_SIZE;

const N_LOG_N = new Float64Array(1 << 16);

function nLogN(n: number): number {
  return n < N_LOG_N.length ? (N_LOG_N[n] ||= n * Math.log2(n)) : n * Math.log2(n);
}

/** Keeps the counts that are not 0, each after its symbol. */
export function packCounts(counts: Uint32Array): Uint8Array {
  const totals = new Array<number>(TABLES).fill(0);
  counts.forEach((count, symbol) => (totals[Math.floor(symbol / TABLE_SIZE)] += count));
  return packFloats([...counts, ...totals].flatMap((count, symbol) => (count > 0 ? [symbol, count] : [])));
}

export class JpegCode {
  /** The length of this picture alone. */
  readonly bits: number = END_BITS;
  readonly #entries: Uint32Array;

  constructor(feature: Uint8Array) {
    const entries = (this.#entries = new Uint32Array(unpackFloats(feature)));
    for (let at = 0; at < entries.length; at += 2) {
      const [symbol, count] = [entries[at], entries[at + 1]];
      this.bits += symbol >= TOTALS ? nLogN(count) : count * (symbol & 15) - nLogN(count);
    }
  }

  /** A function that gives the length of this picture's join with another. */
  joined(): (other: JpegCode) => number {
    const own = new Uint32Array(TOTALS + TABLES);
    for (let at = 0; at < this.#entries.length; at += 2) own[this.#entries[at]] = this.#entries[at + 1];
    return (other) => {
      const entries = other.#entries;
      let excess = 0;
      // Only what both pictures use changes its cost.
      for (let at = 0; at < entries.length; at += 2) {
        const mine = own[entries[at]];
        if (mine === 0) continue;
        const theirs = entries[at + 1];
        const change = nLogN(mine + theirs) - (nLogN(mine) + nLogN(theirs));
        excess += entries[at] >= TOTALS ? change : -change;
      }
      return this.bits + other.bits + excess;
    };
  }
}
