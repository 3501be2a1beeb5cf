/** Turns each keypoint's histogram into a code of 128 sign bits, and packs the records. */
import type { Raster } from '../base/raster.js';
import { BASIS, OFFSETS } from './basis.js';
import { HISTOGRAM_LENGTH, type Detection } from './detect.js';
import {
  FIELD_OFFSETS,
  getDataView,
  HALF_KEY_BITS,
  HEADER_BYTES,
  RECORD_BYTES,
  WEAK_BIT_COUNT,
  writeFrame,
} from './format.js';
import { getKernel } from './kernel.js';

const CODE_BITS = 128;

/** The basis in the layout of the kernel's `project`. */
function interleaveBasis(): Int16Array {
  const axes = new Int8Array(Uint8Array.fromBase64(BASIS).buffer);
  return Int16Array.from(axes, (_, index) => {
    const axis = 16 * (index >> 11) + ((index >> 1) & 15);
    return axes[axis * HISTOGRAM_LENGTH + 2 * ((index >> 5) & 63) + (index & 1)];
  });
}

const magnitudes = new Int32Array(2 * HALF_KEY_BITS);

/** The key bits whose projections are nearest to zero are the likeliest to differ in a copy. */
function findWeakBits(values: Int32Array): number {
  for (let bit = 0; bit < magnitudes.length; bit++) {
    const value = values[bit < HALF_KEY_BITS ? bit : bit - HALF_KEY_BITS + CODE_BITS / 2];
    magnitudes[bit] = (Math.abs(value) << 5) | bit;
  }
  let weakBits = 0;
  for (let rank = 0; rank < WEAK_BIT_COUNT; rank++) {
    let weakest = magnitudes[0];
    for (let bit = 1; bit < magnitudes.length; bit++) weakest = Math.min(weakest, magnitudes[bit]);
    magnitudes[weakest & 31] = 2 ** 30 - 1;
    weakBits |= (weakest & 31) << (5 * rank);
  }
  return weakBits;
}

let basis: Int16Array | undefined;

export function encodeKeypoints({ width, height }: Raster, { frames, histograms }: Detection): Uint8Array {
  const kernel = getKernel();
  return kernel.scoped(() => {
    const [axes, offsets, input] = [(basis ??= interleaveBasis()), OFFSETS, histograms].map((array) =>
      kernel.put(array),
    );
    const byteCount = HEADER_BYTES + RECORD_BYTES * frames.length;
    const [valueAddress, output] = [kernel.allocate(4 * CODE_BITS), kernel.allocate(byteCount)];
    const values = kernel.view(Int32Array, valueAddress, CODE_BITS);
    const feature = kernel.view(Uint8Array, output, byteCount);
    const view = getDataView(feature);
    view.setUint32(0, width, true);
    view.setUint32(4, height, true);
    frames.forEach((frame, index) => {
      const offset = HEADER_BYTES + RECORD_BYTES * index;
      kernel.exports.project(
        input + 2 * HISTOGRAM_LENGTH * index,
        axes,
        offsets,
        valueAddress,
        output + offset,
      );
      writeFrame(view, offset, frame, Math.max(width, height));
      view.setUint32(offset + FIELD_OFFSETS.weakBits, findWeakBits(values), true);
    });
    return feature.slice();
  });
}
