/**
 * Local binary patterns (Ojala, Pietikäinen and Mäenpää), the m_p paper's texture feature. A pixel's pattern
 * says which of its eight neighbours are at least as bright. The 58 uniform patterns, which change at most
 * twice around the ring, have a bin each, and the rest share one. Each of 4×4 cells has a histogram of unit length.
 */
import type { Raster } from '../base/raster.js';
import { luma } from './luma.js';

const GRID = 4;
const BINS = 59;
export const PATTERNS_LENGTH = GRID * GRID * BINS;

const BIN_OF_PATTERN = new Uint8Array(256).fill(BINS - 1);
for (let pattern = 0, bin = 0; pattern < 256; pattern++) {
  const changes = pattern ^ (((pattern << 1) | (pattern >> 7)) & 255);
  const afterFirst = changes & (changes - 1);
  if ((afterFirst & (afterFirst - 1)) === 0) BIN_OF_PATTERN[pattern] = bin++;
}

export function binaryPatterns(raster: Raster): Float64Array {
  const { width, height } = raster;
  const grey = luma(raster);
  const counts = new Float64Array(PATTERNS_LENGTH);
  for (let y = 0; y < height; y++) {
    // Beyond the edge, the edge repeats.
    const [above, row, below] = [Math.max(y - 1, 0) * width, y * width, Math.min(y + 1, height - 1) * width];
    const firstCell = GRID * Math.floor((GRID * y) / height);
    for (let x = 0; x < width; x++) {
      const left = Math.max(x - 1, 0);
      const right = Math.min(x + 1, width - 1);
      const centre = grey[row + x];
      const pattern =
        +(grey[above + left] >= centre) |
        (+(grey[above + x] >= centre) << 1) |
        (+(grey[above + right] >= centre) << 2) |
        (+(grey[row + right] >= centre) << 3) |
        (+(grey[below + right] >= centre) << 4) |
        (+(grey[below + x] >= centre) << 5) |
        (+(grey[below + left] >= centre) << 6) |
        (+(grey[row + left] >= centre) << 7);
      counts[BINS * (firstCell + Math.floor((GRID * x) / width)) + BIN_OF_PATTERN[pattern]]++;
    }
  }
  for (let start = 0; start < PATTERNS_LENGTH; start += BINS) {
    const cell = counts.subarray(start, start + BINS);
    // A picture under four pixels wide or high leaves cells empty.
    const length = Math.hypot(...cell) || 1;
    cell.set(cell.map((count) => count / length));
  }
  return counts;
}
