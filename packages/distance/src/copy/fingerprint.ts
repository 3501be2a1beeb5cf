/** What `copy` keeps of an image, squeezed to a square: its luma, then two coarse planes of colour differences. */
import { luma } from '../features/luma.js';
import type { RasterFeature } from '../base/measure.js';
import { seededRandom } from '../base/random.js';

export const LUMA_SIDE = 64;
export const COLOUR_SIDE = 16;
export const FINGERPRINT_SIZE = { width: LUMA_SIDE, height: LUMA_SIDE };
const CELL = LUMA_SIDE / COLOUR_SIDE;
const [LUMA_BYTES, COLOUR_BYTES] = [LUMA_SIDE ** 2, COLOUR_SIDE ** 2];
export const FINGERPRINT_BYTES = LUMA_BYTES + 2 * COLOUR_BYTES;

/** Blank luma matches no image, so with the hash in place of the colours it matches only the same file. */
function encodeOpaqueFingerprint(contentHash: string): Uint8Array {
  const bytes = new Uint8Array(FINGERPRINT_BYTES);
  bytes.set(new TextEncoder().encode(contentHash), LUMA_BYTES);
  return bytes;
}

/**
 * A pseudo-random texture, seeded by `sampleDigest`. A projection or composite can hide a difference, so a stack
 * matches only other encodings of the same samples.
 */
function encodeDigestFingerprint(sampleDigest: string): Uint8Array {
  const random = seededRandom(Number.parseInt(sampleDigest.slice(0, 8), 16));
  const cells = Uint8Array.from({ length: COLOUR_BYTES }, () => 256 * random());
  const bytes = encodeOpaqueFingerprint(sampleDigest);
  for (let pixel = 0; pixel < LUMA_BYTES; pixel++) {
    const [row, column] = [Math.floor(pixel / LUMA_SIDE / CELL), Math.floor((pixel % LUMA_SIDE) / CELL)];
    bytes[pixel] = cells[row * COLOUR_SIDE + column];
  }
  return bytes;
}

export const fingerprint: RasterFeature = {
  input: 'raster',
  key: 'copy/2',
  size: LUMA_SIDE,
  extract(raster, contentHash = '') {
    if (raster.isPartial) return encodeOpaqueFingerprint(contentHash);
    if (raster.sampleDigest) return encodeDigestFingerprint(raster.sampleDigest);
    const grey = luma(raster);
    const sums = new Int32Array(2 * COLOUR_BYTES);
    const { data } = raster;
    for (let row = 0, pixel = 0; row < LUMA_SIDE; row++) {
      const first = ((row / CELL) | 0) * COLOUR_SIDE;
      for (let cell = first; cell < first + COLOUR_SIDE; cell++) {
        for (const end = pixel + CELL; pixel < end; pixel++) {
          sums[cell] += data[3 * pixel] - grey[pixel];
          sums[COLOUR_BYTES + cell] += data[3 * pixel + 2] - grey[pixel];
        }
      }
    }
    const bytes = new Uint8Array(FINGERPRINT_BYTES);
    bytes.set(grey);
    // Halved, a difference fits a signed byte.
    for (let index = 0; index < sums.length; index++)
      bytes[LUMA_BYTES + index] = sums[index] / (2 * CELL * CELL);
    return bytes;
  },
};

/** Red less luma, and blue less luma, each plus 128. The luma itself starts the fingerprint. */
export function readColourPlanes(fingerprint: Uint8Array): Uint8Array[] {
  return [LUMA_BYTES, LUMA_BYTES + COLOUR_BYTES].map((offset) =>
    fingerprint.subarray(offset, offset + COLOUR_BYTES).map((value) => value ^ 0x80),
  );
}
