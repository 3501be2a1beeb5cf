/** Lossless JPEG 2000 (the reversible 5/3 wavelet), from a WebAssembly build of OpenJPEG. */
import type { OpenJpeg } from '#openjpeg';
import type { Codec } from '../compression/distance.js';

const WAVELET_LEVELS = 5;

let library: Promise<OpenJpeg> | undefined;

async function start(): Promise<OpenJpeg> {
  const { default: create } = await import('#openjpeg');
  // Its notes on progress would go to standard output, among a command's results.
  return create({ print: () => undefined });
}

export const losslessJpeg2000: Codec = {
  twoDimensional: true,
  microseconds: (bytes) => 200 + bytes * 0.12,
  async load() {
    const { J2KEncoder } = await (library ??= start());
    return ({ width, height, channels, data }) => {
      const encoder = new J2KEncoder();
      try {
        encoder
          .getDecodedBuffer({ width, height, bitsPerSample: 8, componentCount: channels, isSigned: false })
          .set(data);
        // OpenJPEG refuses to halve a side more often than it can be halved.
        encoder.setDecompositions(Math.min(WAVELET_LEVELS, Math.floor(Math.log2(Math.min(width, height)))));
        encoder.encode();
        return encoder.getEncodedBuffer().length;
      } finally {
        encoder.delete();
      }
    };
  },
};
