/**
 * Finds the windows of 8 × 8 samples in which two registered images differ, at each level of a pyramid. A window's
 * _mismatch_ is the share of its variance that no change of brightness or contrast explains. Compression and
 * resampling raise it everywhere, and a real change in a few windows, so the threshold follows the pair's own median.
 */
import { containsSquare, type SampleRegion } from '../copy/geometry.js';
import { CELL_SIDE, CELL_VALUE_COUNT, type PlaneKernel } from '../copy/planes.js';
import { findSharedRegion, getSide, type RegisteredPair } from './register.js';

const { floor, max, min, sqrt } = Math;

const WINDOW_SIDE = 2 * CELL_SIDE;
const MIN_LEVEL_SIDE = 64;
/** A change of tone may raise the contrast of a window by this much. */
const MAX_GAIN = 1.6;
/** A variance well below this is as likely noise as detail. */
const NOISE_VARIANCE = 150;
const THRESHOLD = { min: 0.22, max: 0.8 };
/** The threshold rises by this times the median. Two bilevel scans differ far more at their worst than two JPEGs. */
const MEDIAN_FACTORS = { photo: 4, document: 22 };
/** Programs weight the colours differently when they make an image grey, or clip them when they brighten it. */
const ALLOWANCES = { grey: 0.5, brightened: 0.25 };
/** Brightening changes the mean by at least `minLevels`. With a median near `maxMedian`, it is rather another exposure. */
const BRIGHTENING = { minLevels: 8, maxMedian: 0.012 };
/** If there is a change, the windows above this fraction of the threshold are reported with it, to show its shape. */
const FRINGE_FRACTION = 0.25;
const MISMATCH_BIN_COUNT = 1000;

/** A square of samples, by its top left corner. */
export interface ChangedWindow {
  readonly x: number;
  readonly y: number;
  readonly side: number;
}

export interface Changes {
  /** In the coordinates of the registered planes. Empty if the images do not differ. */
  readonly windows: readonly ChangedWindow[];
  /** Whether they also differ by more than two scans of one document do. */
  readonly exceedsScanNoise: boolean;
  /** The share of the windows with detail that differ, at full resolution. */
  readonly changedShare: number;
  /** Of those windows. */
  readonly medianMismatch: number;
}

/** One mismatch for each cell, of the window that starts there, and a histogram of those of windows with detail. */
function computeMismatches(cells: Float32Array, region: SampleRegion): [Float32Array, Uint32Array] {
  const [columnCount, rowCount] = [region.width, region.height].map((length) => floor(length / CELL_SIDE));
  const rowStride = CELL_VALUE_COUNT * columnCount;
  const getMean = (offset: number): number =>
    (cells[offset] +
      cells[offset + CELL_VALUE_COUNT] +
      cells[offset + rowStride] +
      cells[offset + rowStride + CELL_VALUE_COUNT]) /
    4;
  const mismatches = new Float32Array(columnCount * rowCount);
  const histogram = new Uint32Array(MISMATCH_BIN_COUNT);
  for (let row = 0; row + 1 < rowCount; row++) {
    for (let column = 0; column + 1 < columnCount; column++) {
      const offset = row * rowStride + CELL_VALUE_COUNT * column;
      const meanX = getMean(offset);
      const meanY = getMean(offset + 1);
      const varianceX = max(1e-3, getMean(offset + 2) - meanX * meanX);
      const varianceY = max(1e-3, getMean(offset + 3) - meanY * meanY);
      const strong = max(varianceX, varianceY);
      if (
        strong < NOISE_VARIANCE / 10 ||
        !containsSquare(region, CELL_SIDE * column, CELL_SIDE * row, WINDOW_SIDE)
      )
        continue;
      const weak = min(varianceX, varianceY);
      const gain = min(MAX_GAIN, sqrt(strong / weak));
      const energy = strong + gain * gain * weak;
      const mismatch =
        (energy - 2 * gain * (getMean(offset + 4) - meanX * meanY)) / (energy + NOISE_VARIANCE);
      mismatches[row * columnCount + column] = mismatch;
      if (energy > NOISE_VARIANCE / 2)
        histogram[max(0, min(MISMATCH_BIN_COUNT - 1, floor(mismatch * MISMATCH_BIN_COUNT)))]++;
    }
  }
  return [mismatches, histogram];
}

function compareLevel(
  cells: Float32Array,
  region: SampleRegion,
  scale: number,
  getAllowance: (median: number) => number,
): Changes {
  const [mismatches, histogram] = computeMismatches(cells, region);
  const detailedCount = histogram.reduce((sum, count) => sum + count);
  let countBelow = 0;
  const median =
    histogram.findIndex((count) => (countBelow += count) >= detailedCount / 2) / MISMATCH_BIN_COUNT;
  const [threshold, documentThreshold] = [MEDIAN_FACTORS.photo, MEDIAN_FACTORS.document].map((factor) =>
    min(THRESHOLD.max, THRESHOLD.min + getAllowance(median) + factor * median),
  );
  const columnCount = floor(region.width / CELL_SIDE);
  const windows: ChangedWindow[] = [];
  let changedCount = 0;
  let exceedsScanNoise = false;
  for (let cell = 0; cell < mismatches.length; cell++) {
    if (mismatches[cell] <= FRINGE_FRACTION * threshold) continue;
    if (mismatches[cell] > threshold) changedCount++;
    exceedsScanNoise ||= mismatches[cell] > documentThreshold;
    const [x, y] = [cell % columnCount, floor(cell / columnCount)].map((index) => scale * CELL_SIDE * index);
    windows.push({ x, y, side: scale * WINDOW_SIDE });
  }
  return {
    windows: changedCount > 0 ? windows : [],
    exceedsScanNoise,
    changedShare: changedCount / max(1, detailedCount),
    medianMismatch: median,
  };
}

/** `isOneGrey` says that only one of the two images has colours. */
export function findChanges(kernel: PlaneKernel, pair: RegisteredPair, isOneGrey: boolean): Changes {
  const isBrightened = pair.brightnessChange > BRIGHTENING.minLevels;
  const getAllowance = (median: number): number =>
    isOneGrey
      ? ALLOWANCES.grey
      : isBrightened
        ? ALLOWANCES.brightened * max(0, 1 - (median / BRIGHTENING.maxMedian) ** 2)
        : 0;
  return kernel.scoped(() => {
    const levels: Changes[] = [];
    for (let planes = [pair.fixed, pair.warped], scale = 1; ; scale *= 2) {
      const cells = kernel.averageCells(planes[0], planes[1]);
      levels.push(compareLevel(cells, findSharedRegion(planes[0], pair.map), scale, getAllowance));
      if (getSide(planes[0]) < 2 * MIN_LEVEL_SIDE) break;
      planes = planes.map((plane) => kernel.halve(plane));
    }
    return {
      ...levels[0],
      windows: levels.flatMap(({ windows }) => windows),
      exceedsScanNoise: levels.some(({ exceedsScanNoise }) => exceedsScanNoise),
    };
  });
}
