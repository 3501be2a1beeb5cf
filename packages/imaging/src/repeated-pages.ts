/** Tells whether a later page of a file is only another encoding of its first page. */
import type { Raster } from '@kolmo/distance';
import sharp from 'sharp';
import { resample } from './formats/vips.js';

const MAX_PALETTE_SIZE = 256;

/** The largest mean difference, in 8-bit levels, over a square block of `blockSide` pixels. */
const TOLERANCES = {
  /** Allows for rounding from another bit depth, and nothing else. */
  exact: { blockSide: 1, maxDifference: 1 },
  /** Allows for dithering and for another resampling filter. */
  reduced: { blockSide: 4, maxDifference: 32 },
};

function fitsPalette({ data }: Raster): boolean {
  const colours = new Set<number>();
  for (let offset = 0; offset < data.length && colours.size <= MAX_PALETTE_SIZE; offset += 3)
    colours.add((data[offset] << 16) | (data[offset + 1] << 8) | data[offset + 2]);
  return colours.size <= MAX_PALETTE_SIZE;
}

/** The rasters must have one size. */
function computeMaxBlockDifference(first: Raster, second: Raster, blockSide: number): number {
  const { width, height } = first;
  let maxSum = 0;
  for (let top = 0; top < height; top += blockSide) {
    const sums = new Int32Array(3 * Math.ceil(width / blockSide));
    for (let row = top; row < Math.min(height, top + blockSide); row++) {
      for (let column = 0, offset = 3 * row * width; column < width; column++) {
        for (let colour = 0; colour < 3; colour++, offset++)
          sums[3 * Math.floor(column / blockSide) + colour] += first.data[offset] - second.data[offset];
      }
    }
    for (const sum of sums) maxSum = Math.max(maxSum, Math.abs(sum));
  }
  return maxSum / blockSide ** 2;
}

/** Whether `page` has the pixels of `first`, or is a version of it with half the width or less, or with a palette. */
export async function isRepeatedPage(first: Raster, page: Raster): Promise<boolean> {
  const { width, height, data } = first;
  const hasEqualSize = page.width === width && page.height === height;
  const isDownscaled =
    page.width <= Math.ceil(width / 2) && Math.abs(page.height - (page.width * height) / width) <= 1;
  if (!hasEqualSize && !isDownscaled) return false;
  const isReduced = !hasEqualSize || (!fitsPalette(first) && fitsPalette(page));
  const { blockSide, maxDifference } = TOLERANCES[isReduced ? 'reduced' : 'exact'];
  const expected = hasEqualSize
    ? first
    : await resample(sharp(data, { raw: { width, height, channels: 3 } }), page);
  return computeMaxBlockDifference(expected, page, blockSide) <= maxDifference;
}
