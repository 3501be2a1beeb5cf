import { deflateRawSync } from 'node:zlib';

/** Gives what pako gives with its default hash, in less time. */
export function deflatedLength(bytes: Uint8Array): number {
  // One chunk holds the whole output, so that nothing is copied to put it together.
  return deflateRawSync(bytes, { chunkSize: bytes.length + 1024 }).length;
}
