import { checkLengths } from '../features/imported.js';
import { wasm, type Exports } from '../generated/mass.js';
import { Kernel } from '../base/kernel.js';
import type { Distribution } from './distribution.js';
import { padded } from './table.js';

/**
 * For each value v of each vector, the bins that [v − σ, v + σ] touches, in a kernel's memory. The region of two
 * values covers both their spans and all between, so a pair needs no search: one minimum and one maximum a dimension.
 */
export class SpanTable {
  readonly kernel = new Kernel<Exports>(wasm);
  /** A row is this many first bins, and then as many ends. */
  readonly lanes: number;
  readonly address: number;
  readonly #dimensions: number;
  readonly #margins: number;
  readonly #cuts: number;
  readonly #cutCount: number;

  constructor(features: readonly Uint8Array[], distribution: Distribution, sigma: number) {
    const { dimensions, bins, deviations, cuts } = distribution;
    this.#dimensions = dimensions;
    this.lanes = padded(dimensions);
    this.#margins = this.kernel.put(deviations.map((deviation) => sigma * deviation));
    this.#cutCount = 2 ** Math.ceil(Math.log2(bins));
    const filled = new Float32Array(dimensions * this.#cutCount).fill(Infinity);
    for (let dimension = 0; dimension < dimensions; dimension++) {
      filled.set(
        cuts.subarray(dimension * (bins - 1), (dimension + 1) * (bins - 1)),
        dimension * this.#cutCount,
      );
    }
    this.#cuts = this.kernel.put(filled);
    this.address = this.put(features);
  }

  /** Adds the spans of more vectors, laid out like the table, and gives their address. */
  put(features: readonly Uint8Array[]): number {
    const { kernel, lanes } = this;
    const address = kernel.zeroed(features.length * 2 * lanes);
    features.forEach((feature, row) =>
      kernel.scoped(() => {
        checkLengths(feature.length / 4, this.#dimensions);
        const [values, spans] = [kernel.put(feature), address + row * 2 * lanes];
        kernel.exports.locate(
          values,
          this.#margins,
          this.#cuts,
          this.#cutCount,
          this.#dimensions,
          lanes,
          spans,
        );
      }),
    );
    return address;
  }
}

/** Turns the p-norm of counts of bins into the power mean of shares of the collection. */
export function massScale({ dimensions, bins }: Distribution, p: number): number {
  return 1 / (bins * dimensions ** (1 / p));
}
