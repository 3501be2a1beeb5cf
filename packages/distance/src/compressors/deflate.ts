/** Deflate (RFC 1951) at level 6, without gzip's header and checksum, which say nothing about the picture. */
import type { Codec } from '../compression/distance.js';

/** Chromium's hash of four bytes: `node:zlib` where there is one, and pako elsewhere. */
export const fastDeflate: Codec = {
  microseconds: (bytes) => 15 + bytes * 0.015,
  async load() {
    const { deflatedLength } = await import('#deflate');
    return ({ data }) => deflatedLength(data);
  },
};

/** The hash of three bytes in the original zlib, which the papers used. */
export const classicDeflate: Codec = {
  microseconds: (bytes) => 60 + bytes * 0.04,
  async load() {
    const { deflatedLength } = await import('./deflate.portable.js');
    return ({ data }) => deflatedLength(data, true);
  },
};
