/**
 * A miniature is the luma of the working raster at 24×24, with normalised contrast. An import stores one for each
 * file, so that it can still compare an image with its successor after the file has been overwritten.
 */
import { luma } from '../features/luma.js';
import type { RasterFeature } from '../base/measure.js';
import { alignFingerprints } from './distance.js';
import { fingerprint, LUMA_SIDE } from './fingerprint.js';

const SIDE = 24;
const TARGET_DEVIATION = 40;
/** Below this standard deviation in grey levels, a plane is treated as uniform and stored unchanged. */
const MIN_DEVIATION = 0.5;

/** Resamples each row to `size` values with a triangle filter, and transposes the result. */
function resampleRows(values: ArrayLike<number>, width: number, size: number): Float32Array {
  const height = values.length / width;
  const step = width / size;
  const radius = Math.max(1, step);
  const output = new Float32Array(size * height);
  for (let column = 0; column < size; column++) {
    const centre = (column + 0.5) * step - 0.5;
    const first = Math.max(0, Math.ceil(centre - radius));
    const weights: number[] = [];
    for (let x = first; x < width && x < centre + radius; x++) weights.push(radius - Math.abs(x - centre));
    const weightSum = weights.reduce((sum, weight) => sum + weight);
    for (let row = 0, offset = first; row < height; row++, offset += width) {
      let sum = 0;
      for (let tap = 0; tap < weights.length; tap++) sum += weights[tap] * values[offset + tap];
      output[column * height + row] = sum / weightSum;
    }
  }
  return output;
}

function resizeToSquare(values: ArrayLike<number>, width: number, side: number): Float32Array {
  return resampleRows(resampleRows(values, width, side), values.length / width, side);
}

export const miniature: RasterFeature = {
  input: 'raster',
  key: 'miniature/1',
  size: 'working',
  extract(raster) {
    const plane = resizeToSquare(luma(raster), raster.width, SIDE);
    let [sum, squareSum] = [0, 0];
    for (const value of plane) {
      sum += value;
      squareSum += value * value;
    }
    const mean = sum / plane.length;
    const deviation = Math.sqrt(squareSum / plane.length - mean * mean);
    if (deviation >= MIN_DEVIATION) {
      const gain = TARGET_DEVIATION / deviation;
      for (let index = 0; index < plane.length; index++) plane[index] = 128 + gain * (plane[index] - mean);
    }
    return new Uint8Array(new Uint8ClampedArray(plane).buffer);
  },
};

function toFingerprint(bytes: Uint8Array): Uint8Array {
  const plane = resizeToSquare(bytes, SIDE, LUMA_SIDE);
  const data = new Uint8Array(3 * plane.length).map((_, index) => plane[(index / 3) | 0] + 0.5);
  return fingerprint.extract({ width: LUMA_SIDE, height: LUMA_SIDE, data });
}

/** The `copy` distance of two miniatures, which have too little detail to align by more than a slight crop. */
export function computeMiniatureDistance(x: Uint8Array, y: Uint8Array): number {
  if (x.every((value, index) => value === y[index])) return 0;
  return alignFingerprints(toFingerprint(x), toFingerprint(y), true)?.distance ?? 1;
}
