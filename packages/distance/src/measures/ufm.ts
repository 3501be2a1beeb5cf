/**
 * Unified feature matching (Chen and Wang), reconstructed from the NID paper's account. A region is a fuzzy set
 * with the Cauchy membership 1 / (1 + ‖f − centre‖ / width). Two such sets, a gap apart, overlap to the height
 * (width + width′) / (width + width′ + gap). The similarity is each region's best overlap with the other picture,
 * averaged by area and in both directions, and the distance is 1 minus that.
 */
import { defineMeasure } from '../base/measure.js';
import {
  APPEARANCE,
  regionScanner,
  regionsFeature,
  SHAPE,
  type Part,
  type Regions,
} from '../regions/regions.js';

const SHAPE_SHARE = 0.1;

/** A picture of one region has no gaps to take a width from. */
const LEAST_WIDTH = { appearance: 10, shape: 0.1 };

interface FuzzyRegions {
  readonly regions: Regions;
  readonly appearanceWidth: number;
  readonly shapeWidth: number;
}

export const ufm = defineMeasure({
  name: 'ufm',
  summary:
    'For the same scenes as irm, with more tolerance of unclear region boundaries (unified feature matching).',
  options: {},
  create: () => ({
    feature: regionsFeature,
    symmetric: true,
    pairMicroseconds: 3,
    open: (features) => regionScanner(features, blur, distance),
  }),
});

function blur(regions: Regions): FuzzyRegions {
  return {
    regions,
    appearanceWidth: Math.max(LEAST_WIDTH.appearance, meanGap(regions, APPEARANCE)),
    shapeWidth: Math.max(LEAST_WIDTH.shape, meanGap(regions, SHAPE)),
  };
}

function meanGap(regions: Regions, part: Part): number {
  let sum = 0;
  for (let i = 0; i < regions.count; i++) {
    for (let j = 0; j < i; j++) sum += regions.gap(i, regions, j, part);
  }
  return sum / Math.max(1, (regions.count * (regions.count - 1)) / 2);
}

function distance(x: FuzzyRegions, y: FuzzyRegions): number {
  const bothWays = (part: Part, width: number): number =>
    (mismatch(x.regions, y.regions, part, width) + mismatch(y.regions, x.regions, part, width)) / 2;
  return (
    (1 - SHAPE_SHARE) * bothWays(APPEARANCE, x.appearanceWidth + y.appearanceWidth) +
    SHAPE_SHARE * bothWays(SHAPE, x.shapeWidth + y.shapeWidth)
  );
}

/** 1 minus the best overlap of each region of x with those of y, averaged by area. */
function mismatch(x: Regions, y: Regions, part: Part, width: number): number {
  let sum = 0;
  for (let i = 0; i < x.count; i++) {
    let gap = Infinity;
    for (let j = 0; j < y.count; j++) gap = Math.min(gap, x.gap(i, y, j, part));
    sum += (x.area(i) * gap) / (width + gap);
  }
  return sum;
}
