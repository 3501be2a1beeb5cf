/** The scores that an audit compares within a collection. They come from the working raster, so they need no decoding of their own. */
import type { Raster } from '@kolmo/distance';
import { computeAppearance } from './appearance.js';

export interface QualityScores {
  /** The amplitude of the finest detail over that of detail twice as coarse. Contrast does not change it. */
  readonly sharpness: number;
  /** The mean luma. This and the next two run from 0 to 1. */
  readonly brightness: number;
  /** The luma that 2% of the pixels lie below, and the one that 2% lie above. */
  readonly shadowLevel: number;
  readonly highlightLevel: number;
  /** The share of the pixels that are white. */
  readonly clippedShare: number;
  /** The entropy of the luma, in bits. */
  readonly information: number;
  /** Further statistics, by which outliers are found. */
  readonly appearance: readonly number[];
}

const TAIL_SHARE = 0.02;
const MIN_CLIPPED_LEVEL = 250;
/** The variance that rounding to 8 bits adds to a Laplacian, whose squared weights add up to 20. */
const ROUNDING_VARIANCE = 20 / 12;

/** The fourth power of `response`, less what rounding adds to it on average. */
function computeFourthPower(response: number): number {
  const square = response * response;
  return square * (square - 6 * ROUNDING_VARIANCE) + 3 * ROUNDING_VARIANCE ** 2;
}

/**
 * How strongly the Laplacian responds at `step` pixels, relative to twice that. It is 0.25 for a smooth image. Fourth
 * powers let the sharpest edges decide, and not the noise.
 */
function computeEdgeRatio(luma: Uint8Array, width: number, height: number, step: number): number {
  const [across, down] = [step, step * width];
  let fineSum = 0;
  let coarseSum = 0;
  for (let y = 2 * step; y < height - 2 * step; y += step) {
    for (let index = y * width + 2 * step, end = (y + 1) * width - 2 * step; index < end; index += step) {
      const fine =
        4 * luma[index] -
        luma[index - across] -
        luma[index + across] -
        luma[index - down] -
        luma[index + down];
      const coarse =
        4 * luma[index] -
        luma[index - 2 * across] -
        luma[index + 2 * across] -
        luma[index - 2 * down] -
        luma[index + 2 * down];
      fineSum += computeFourthPower(fine);
      coarseSum += computeFourthPower(coarse);
    }
  }
  return coarseSum > 0 ? (Math.max(0, fineSum) / coarseSum) ** 0.25 : 0;
}

export function computeQualityScores(raster: Raster): QualityScores {
  const { width, height, data } = raster;
  const luma = new Uint8Array(width * height);
  const counts = new Int32Array(256);
  for (let pixel = 0; pixel < luma.length; pixel++)
    counts[
      (luma[pixel] = (77 * data[3 * pixel] + 150 * data[3 * pixel + 1] + 29 * data[3 * pixel + 2]) >> 8)
    ]++;
  let [belowShare, mean, information, shadowLevel, highlightLevel, clippedShare] = [0, 0, 0, 0, 0, 0];
  counts.forEach((count, level) => {
    if (count === 0) return;
    const share = count / luma.length;
    if (belowShare <= TAIL_SHARE) shadowLevel = level / 255;
    if (belowShare < 1 - TAIL_SHARE) highlightLevel = level / 255;
    if (level >= MIN_CLIPPED_LEVEL) clippedShare += share;
    belowShare += share;
    mean += share * level;
    information -= share * Math.log2(share);
  });
  // In a very blurred image the finest scale holds only noise, and the next one shows the blur.
  const sharpness = Math.min(...[1, 2].map((step) => computeEdgeRatio(luma, width, height, step)));
  return {
    sharpness,
    brightness: mean / 255,
    shadowLevel,
    highlightLevel,
    clippedShare,
    information,
    appearance: computeAppearance(raster, luma),
  };
}
