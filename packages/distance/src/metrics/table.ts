import { checkLengths } from '../features/imported.js';
import type { Kernel } from '../base/kernel.js';

/** Vectors of floats in a kernel's memory, one a row, padded with zeros to whole blocks of 16. */
export class VectorTable {
  readonly address: number;
  readonly rowBytes: number;
  readonly #kernel: Kernel<unknown>;
  readonly #dimensions: number;

  constructor(kernel: Kernel<unknown>, dimensions: number, features: readonly Uint8Array[]) {
    this.#kernel = kernel;
    this.#dimensions = dimensions;
    this.rowBytes = 4 * padded(dimensions);
    this.address = this.put(features);
  }

  /** Copies more vectors in, laid out like the table, and gives their address. */
  put(features: readonly Uint8Array[]): number {
    const bytes = features.length * this.rowBytes;
    const address = this.#kernel.zeroed(bytes);
    const memory = this.#kernel.view(Uint8Array, address, bytes);
    features.forEach((feature, row) => {
      checkLengths(feature.length / 4, this.#dimensions);
      memory.set(feature, row * this.rowBytes);
    });
    return address;
  }
}

export function padded(dimensions: number): number {
  return 16 * Math.ceil(dimensions / 16);
}

/** Lets `scan` write one distance a row, and frees what it allocated. */
export function scanRows(
  kernel: Kernel<unknown>,
  rows: Uint32Array,
  scan: (rows: number, out: number) => void,
): Float64Array {
  if (rows.length === 0) return new Float64Array();
  return kernel.scoped(() => {
    const out = kernel.allocate(8 * rows.length);
    scan(kernel.put(rows), out);
    return kernel.view(Float64Array, out, rows.length).slice();
  });
}
