/** NRV2E, of the UCL family that the NID paper used for textures and letters. The encoder is `assembly/nrv.ts`. */
import type { Codec } from '../compression/distance.js';
import { wasm, type Exports } from '../generated/nrv.js';
import { Kernel } from '../base/kernel.js';

/** The window holds the whole input, up to 64 MB: more than the largest picture that a feature keeps. */
const MAX_WINDOW_BITS = 26;

/** The stream is valid until the next call. `bits` leaves out the unused part of its last flag byte. */
export function nrvEncoder(): (bytes: Uint8Array) => { stream: Uint8Array; bits: number } {
  const kernel = new Kernel<Exports>(wasm);
  return (bytes) =>
    kernel.scoped(() => {
      const windowBits = Math.min(MAX_WINDOW_BITS, Math.max(10, 32 - Math.clz32(bytes.length)));
      const tables = kernel.allocate(12 * 2 ** windowBits);
      const output = kernel.allocate(Math.ceil((bytes.length * 9) / 8) + 16);
      const bits = kernel.exports.encode(kernel.put(bytes), bytes.length, tables, windowBits, output);
      return { stream: kernel.view(Uint8Array, output, Math.ceil(bits / 8)), bits };
    });
}

export const nrv2e: Codec = {
  microseconds: (bytes) => 1 + bytes * 0.026,
  load() {
    const encode = nrvEncoder();
    // Counting bits, not whole bytes, leaves far fewer ties among short vectors.
    return ({ data }) => encode(data).bits / 8;
  },
};
