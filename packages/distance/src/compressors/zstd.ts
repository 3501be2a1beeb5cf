/** Zstandard (RFC 8878), from a WebAssembly build of the reference library. */
import { KolmoError } from '@kolmo/core/errors';
import type { Codec } from '../compression/distance.js';

type Library = typeof import('@bokuweb/zstd-wasm');

/** Low levels pass over repeats of three bytes, which is one pixel, and rank colour pictures far worse. */
const LEVEL = 19;

/** This level looks 8 MB back, which reaches from any byte of y to its place in x in a join of twice that. */
const MAX_JOIN_BYTES = 2 * 2 ** 23;

let library: Promise<Library> | undefined;

async function start(): Promise<Library> {
  const zstd = await import('@bokuweb/zstd-wasm');
  await zstd.init();
  return zstd;
}

export const zstandard: Codec = {
  microseconds: (bytes) => 20 + bytes * 0.08,
  async load() {
    const { compress } = await (library ??= start());
    return ({ data }) => {
      if (data.length > MAX_JOIN_BYTES) {
        throw new KolmoError(
          'LIMIT_EXCEEDED',
          'These pictures are too large for the window of zstd (8 MB each). Set a size, such as size=512.',
        );
      }
      return compress(data, LEVEL).length;
    };
  },
};
