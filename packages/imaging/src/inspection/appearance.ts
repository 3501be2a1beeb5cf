/** Global statistics that tell one source of images from another, such as aerial photos from snapshots. */
import type { Raster } from '@kolmo/distance';

const GRID_SIDE = 4;
const BLOCK_COUNT = GRID_SIDE * GRID_SIDE;
const CENTRE_BLOCKS = [5, 6, 9, 10];
/** Every second pixel of every second row is sampled. */
const STRIDE = 2;
const COARSE_STEP = 4;

function computeMean(values: Float64Array | readonly number[]): number {
  let sum = 0;
  for (const value of values) sum += value;
  return sum / values.length;
}

function computeDeviation(values: Float64Array): number {
  const mean = computeMean(values);
  return Math.sqrt(computeMean(values.map((value) => (value - mean) ** 2)));
}

/** The top row of blocks less the bottom row. */
function computeTilt(blocks: Float64Array): number {
  return computeMean(blocks.subarray(0, GRID_SIDE)) - computeMean(blocks.subarray(-GRID_SIDE));
}

/** `offset` keeps a value near 0 from having an extreme logarithm. */
function toLog(value: number, offset = 0.5): number {
  return Math.log(value + offset);
}

/** Each value is on a scale where 1 is a large difference. `luma` has a byte for each pixel of the raster. */
export function computeAppearance({ width, height, data }: Raster, luma: Uint8Array): number[] {
  const [counts, lumas, oranges, greens, slopes] = [0, 1, 2, 3, 4].map(() => new Float64Array(BLOCK_COUNT));
  let [lumaSquares, orangeSquares, greenSquares, slopeSquares] = [0, 0, 0, 0];
  let [acrossSum, downSum, coarseSum, chromaSlopeSum, flatCount] = [0, 0, 0, 0, 0];
  for (let y = 0; y < height - COARSE_STEP; y += STRIDE) {
    const firstBlock = GRID_SIDE * Math.floor((GRID_SIDE * y) / (height - COARSE_STEP));
    for (let x = 0; x < width - COARSE_STEP; x += STRIDE) {
      const block = firstBlock + Math.floor((GRID_SIDE * x) / (width - COARSE_STEP));
      const pixel = y * width + x;
      const offset = 3 * pixel;
      const level = luma[pixel];
      const orange = data[offset] - data[offset + 2];
      const green = data[offset + 1] - (data[offset] + data[offset + 2]) / 2;
      const across = Math.abs(luma[pixel + 1] - level);
      const down = Math.abs(luma[pixel + width] - level);
      counts[block]++;
      lumas[block] += level;
      oranges[block] += orange;
      greens[block] += green;
      slopes[block] += across + down;
      lumaSquares += level * level;
      orangeSquares += orange * orange;
      greenSquares += green * green;
      slopeSquares += (across + down) * (across + down);
      acrossSum += across;
      downSum += down;
      coarseSum +=
        Math.abs(luma[pixel + COARSE_STEP] - level) + Math.abs(luma[pixel + COARSE_STEP * width] - level);
      chromaSlopeSum +=
        Math.abs(data[offset + 3] - data[offset + 5] - orange) +
        Math.abs(data[offset + 4] - (data[offset + 3] + data[offset + 5]) / 2 - green);
      if (across + down === 0) flatCount++;
    }
  }
  const count = Math.max(1, BLOCK_COUNT * computeMean(counts));
  const [meanLuma, meanOrange, meanGreen, meanSlope] = [lumas, oranges, greens, slopes].map(
    (sums) => (BLOCK_COUNT * computeMean(sums)) / count,
  );
  for (const sums of [lumas, oranges, greens, slopes])
    counts.forEach((blockCount, block) => (sums[block] /= Math.max(1, blockCount)));
  const getSpread = (squares: number, mean: number): number =>
    Math.sqrt(Math.max(0, squares / count - mean * mean));
  const logSlope = toLog(meanSlope);
  const logSlopes = slopes.map((slope) => toLog(slope));
  const statistics = {
    luma: meanLuma / 50,
    orange: Math.asinh(meanOrange / 15),
    green: Math.asinh(meanGreen / 8),
    lumaSpread: toLog(getSpread(lumaSquares, meanLuma), 2),
    orangeSpread: toLog(getSpread(orangeSquares, meanOrange), 1),
    greenSpread: toLog(getSpread(greenSquares, meanGreen), 1),
    logSlope,
    edgeSparsity: toLog(Math.sqrt(slopeSquares / count)) - logSlope,
    edgeDirection: toLog(acrossSum / count) - toLog(downSum / count),
    coarseDetail: toLog(coarseSum / count) - logSlope,
    chromaDetail: toLog(chromaSlopeSum / count, 0.1) - logSlope,
    flatShare: toLog(flatCount / count, 0.01),
    blockLumaSpread: toLog(computeDeviation(lumas), 1),
    blockChromaSpread: toLog(Math.hypot(computeDeviation(oranges), computeDeviation(greens))),
    blockSlopeSpread: toLog(computeDeviation(logSlopes), 0.03),
    lumaTilt: Math.asinh(computeTilt(lumas) / 20),
    orangeTilt: Math.asinh(computeTilt(oranges) / 10),
    slopeTilt: Math.asinh(3 * computeTilt(logSlopes)),
    centreDetail: Math.asinh(
      5 * (computeMean(CENTRE_BLOCKS.map((block) => logSlopes[block])) - computeMean(logSlopes)),
    ),
  };
  return Object.values(statistics).map((value) => Math.round(100 * value) / 100);
}
