/**
 * The excess of a join, G = C(xy) − C(x) − C(y), is the mixing bits of the streams' totals (its upper bound)
 * less the mixing bits of each cell (the overlap). Both are summed as whole numbers of 1/2048 bit, so a
 * distance is exactly symmetric and the same on every machine.
 */
import { wasm, type Exports } from '../generated/context.js';
import { Kernel } from '../base/kernel.js';
import type { Scanner } from '../base/measure.js';
import { codeLength, mixingBits } from './code-length.js';
import { unpackSignature } from './signature.js';
import { SIGNATURE_CELLS, STREAMS } from './streams.js';

export type ContextFormula = 'bound' | 'max';

const UNITS_PER_BIT = 2048;
const ROOTS = 128;
const AT_ONCE = 4;

/** Up to this many features, unpacking them for each query is cheaper than a WebAssembly memory of their own. */
const MAX_COPIED_COUNT = 64;

/** A kernel, and the address of the overlap table in its memory. */
interface TableKernel {
  readonly kernel: Kernel<Exports>;
  readonly table: number;
}

let sharedKernel: TableKernel | undefined;
let overlapTable: Uint32Array | undefined;

/** Equal counts take exactly one bit a symbol, which puts a picture at exactly zero from itself. */
function buildOverlapTable(): Uint32Array {
  const table = new Uint32Array(ROOTS * ROOTS);
  for (let a = 0; a < ROOTS; a++) {
    table[a * ROOTS + a] = 2 * a * a * UNITS_PER_BIT;
    for (let b = 0; b < a; b++)
      table[a * ROOTS + b] = table[b * ROOTS + a] = Math.round(mixingBits(a * a, b * b) * UNITS_PER_BIT);
  }
  return table;
}

function createKernel(): TableKernel {
  const kernel = new Kernel<Exports>(wasm);
  return { kernel, table: kernel.put((overlapTable ??= buildOverlapTable())) };
}

/**
 * mixingBits(a, b) for the totals of two streams, which differ by a few per cent at most, as the series
 * (a + b)(1 − (t²/2 + t⁴/12 + t⁶/30) / ln 2) with t = (a − b) / (a + b). It spares three logarithms a stream.
 */
function boundBits(a: number, b: number): number {
  const square = ((a - b) / (a + b)) ** 2;
  return (a + b) * (1 - square * (1 / 2 + square * (1 / 12 + square / 30)) * Math.LOG2E);
}

class ContextScanner implements Scanner {
  readonly #kernel: Kernel<Exports>;
  readonly #formula: ContextFormula;
  readonly #table: number;
  readonly #used: number;
  readonly #sums: number;
  /** The features' roots, then the query's, which is row `#queryRow` here and in the two arrays below. */
  readonly #roots: number;
  readonly #queryRow: number;
  readonly #totals: Int32Array;
  readonly #lengths: Float64Array;

  constructor({ kernel, table }: TableKernel, features: readonly Uint8Array[], formula: ContextFormula) {
    const rows = features.length + 1;
    this.#kernel = kernel;
    this.#formula = formula;
    this.#queryRow = features.length;
    this.#table = table;
    this.#used = this.#kernel.allocate(SIGNATURE_CELLS * 4);
    this.#sums = this.#kernel.allocate(AT_ONCE * 4);
    this.#roots = this.#kernel.allocate(rows * SIGNATURE_CELLS);
    this.#totals = new Int32Array(rows * STREAMS.length);
    this.#lengths = new Float64Array(rows);
    features.forEach((feature, row) => this.#store(feature, row));
  }

  distances(query: Uint8Array, rows: Uint32Array): Float64Array {
    const { listUsed, sumOverlaps } = this.#kernel.exports;
    this.#store(query, this.#queryRow);
    const count = listUsed(this.#address(this.#queryRow), SIGNATURE_CELLS, this.#used);
    const sums = this.#kernel.view(Uint32Array, this.#sums, AT_ONCE);
    const distances = new Float64Array(rows.length);
    const at = (position: number): number => this.#address(rows[Math.min(position, rows.length - 1)]);
    for (let first = 0; first < rows.length; first += AT_ONCE) {
      sumOverlaps(
        this.#used,
        count,
        this.#table,
        at(first),
        at(first + 1),
        at(first + 2),
        at(first + 3),
        this.#sums,
      );
      for (let lane = 0; lane < AT_ONCE && first + lane < rows.length; lane++) {
        distances[first + lane] = this.#distance(rows[first + lane], sums[lane] / UNITS_PER_BIT);
      }
    }
    return distances;
  }

  #distance(row: number, overlap: number): number {
    const totals = this.#totals;
    const streams = STREAMS.length;
    let bound = 0;
    for (let stream = 0; stream < streams; stream++) {
      bound += boundBits(totals[this.#queryRow * streams + stream], totals[row * streams + stream]);
    }
    const excess = Math.max(0, bound - overlap);
    if (this.#formula === 'bound') return excess / bound;
    // Two flat pictures both have length zero; one bit keeps their distance finite.
    return 1 + excess / Math.max(1, this.#lengths[this.#queryRow], this.#lengths[row]);
  }

  #store(feature: Uint8Array, row: number): void {
    const address = this.#address(row);
    const roots = unpackSignature(feature, this.#kernel.view(Uint8Array, address, SIGNATURE_CELLS));
    STREAMS.forEach(({ offset, cells }, stream) => {
      this.#totals[row * STREAMS.length + stream] = this.#kernel.exports.countTotal(address + offset, cells);
    });
    if (this.#formula === 'max') this.#lengths[row] = codeLength([roots]);
  }

  #address(row: number): number {
    return this.#roots + row * SIGNATURE_CELLS;
  }
}

export function openContextScanner(features: readonly Uint8Array[], formula: ContextFormula): Scanner {
  if (features.length > MAX_COPIED_COUNT) return new ContextScanner(createKernel(), features, formula);
  const shared = (sharedKernel ??= createKernel());
  return {
    distances: (query, rows) =>
      shared.kernel.scoped(() => new ContextScanner(shared, features, formula).distances(query, rows)),
  };
}
