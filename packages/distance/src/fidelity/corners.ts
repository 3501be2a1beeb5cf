/** Classifies what one of two mutually tilted copies has beyond the other: more of the scene, or filled corners. */
import { FINGERPRINT_SIZE, LUMA_SIDE } from '../copy/fingerprint.js';
import { type AffineMap, findOverlapRegion, visitSamples } from '../copy/geometry.js';
import type { Framing } from './margins.js';

/** In samples: resampling spreads the edge of the other image this far. */
const SEAM_WIDTH = 0.7;
const MIN_SAMPLE_COUNT = 8;
const FILL = { tolerance: 12, minShare: 0.85 };

/** `map` goes from the image of `fingerprint` to the other copy. */
export function classifyCorners(fingerprint: Uint8Array, map: AffineMap): Framing {
  const isShared = new Uint8Array(LUMA_SIDE ** 2);
  const margin = SEAM_WIDTH / LUMA_SIDE;
  const interval = [-margin, 1 + margin] as const;
  const region = findOverlapRegion(FINGERPRINT_SIZE, map, { otherBounds: [interval, interval], inset: 0 });
  visitSamples(region, (index) => (isShared[index] = 1));
  const outside = fingerprint.subarray(0, isShared.length).filter((_, index) => !isShared[index]);
  const median = outside.sort()[outside.length >> 1];
  const fillCount = outside.filter((value) => Math.abs(value - median) <= FILL.tolerance).length;
  const isPadded = outside.length >= MIN_SAMPLE_COUNT && fillCount >= FILL.minShare * outside.length;
  return { extraScene: isPadded ? 0 : outside.length / isShared.length, isPadded };
}
