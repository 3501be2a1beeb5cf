import type { Raster } from '../base/raster.js';

const GRID_SIDE = 8;

/** An image is homogeneous if its blocks differ by less than `greyLevels`, or than `share` of the deviation in a block. */
const MAX_BLOCK_CONTRAST = { greyLevels: 5, share: 0.4 };

/**
 * Whether all parts of `raster` look alike, as in a micrograph or a fabric. It compares each block of an 8×8 grid with
 * the mean of its four neighbours, which ignores uneven lighting.
 */
export function isHomogeneous({ width, height, data }: Raster): boolean {
  const [sums, counts] = [new Float64Array(GRID_SIDE ** 2), new Float64Array(GRID_SIDE ** 2)];
  let squareSum = 0;
  for (let y = 0, offset = 1; y < height; y++) {
    const firstBlock = (((y * GRID_SIDE) / height) | 0) * GRID_SIDE;
    for (let x = 0; x < width; x++, offset += 3) {
      const block = firstBlock + (((x * GRID_SIDE) / width) | 0);
      sums[block] += data[offset];
      counts[block]++;
      squareSum += data[offset] ** 2;
    }
  }
  const means = sums.map((sum, block) => sum / counts[block]);
  const blockVariance =
    means.reduce((rest, mean, block) => rest - mean * sums[block], squareSum) / (width * height);
  let contrastSquareSum = 0;
  for (let row = 1; row < GRID_SIDE - 1; row++) {
    for (let block = row * GRID_SIDE + 1; block < (row + 1) * GRID_SIDE - 1; block++) {
      const neighbourSum =
        means[block - 1] + means[block + 1] + means[block - GRID_SIDE] + means[block + GRID_SIDE];
      contrastSquareSum += (means[block] - neighbourSum / 4) ** 2;
    }
  }
  const { greyLevels, share } = MAX_BLOCK_CONTRAST;
  return contrastSquareSum / (GRID_SIDE - 2) ** 2 < Math.max(greyLevels ** 2, share ** 2 * blockVariance);
}
