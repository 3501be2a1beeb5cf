/** Affine maps between images, whose coordinates run from 0 to 1 on both axes, and the regions that they share. */
import { composeHomographies, createScaling, type Homography } from '../keypoints/homography.js';

// Looking up a global is slow inside Jest.
const { abs, ceil, floor, hypot, max, min } = Math;

/** A homography whose last row is 0, 0, 1. */
export type AffineMap = Homography;
export const IDENTITY: AffineMap = createScaling(1, 1);

export type Interval = readonly [start: number, end: number];
/** Horizontal, then vertical. */
export type Bounds = readonly [Interval, Interval];
export const UNIT_BOUNDS: Bounds = [
  [0, 1],
  [0, 1],
];

export interface Size {
  readonly width: number;
  readonly height: number;
}

/** The eight rotations and reflections are the sums of these steps, which apply to an image in this order. */
export const [SWAP_AXES, MIRROR_ACROSS, MIRROR_DOWN] = [4, 1, 2];
export const ORIENTATIONS = 8;

/** Maps the coordinates of an image in this orientation to those of the upright image. */
export function createOrientationMap(orientation: number): AffineMap {
  const [x, y] = [MIRROR_ACROSS, MIRROR_DOWN].map((step) => (orientation & step ? 1 : 0));
  const reflection = createScaling(1 - 2 * x, 1 - 2 * y, x, y);
  return orientation & SWAP_AXES ? composeHomographies(reflection, [0, 1, 0, 1, 0, 0, 0, 0, 1]) : reflection;
}

/** The orientation in which the source of `map` is closest to parallel with its destination. */
export function findOrientation([a, b, , d, e]: AffineMap): number {
  const isSwapped = abs(b * d) > abs(a * e);
  const [across, down] = isSwapped ? [b, d] : [a, e];
  return (isSwapped ? SWAP_AXES : 0) + (across < 0 ? MIRROR_ACROSS : 0) + (down < 0 ? MIRROR_DOWN : 0);
}

/** Maps the unit square to `bounds`. */
export function createBoundsMap([[left, right], [top, bottom]]: Bounds): AffineMap {
  return createScaling(right - left, bottom - top, left, top);
}

/** The factor by which `map` multiplies areas. */
export function getAreaScale([a, b, , d, e]: AffineMap): number {
  return abs(a * e - b * d);
}

/** Some samples of a plane. Each row has one run of them, which may be empty. */
export interface SampleRegion extends Size {
  /** For each row, the first column and the column after the last. */
  readonly spans: Int32Array;
  readonly sampleCount: number;
}

export interface OverlapOptions {
  readonly bounds?: Bounds;
  readonly otherBounds?: Bounds;
  /** The least distance from either boundary, in samples. From 1, each sample has all its neighbours. */
  readonly inset: number;
}

/** The samples of a plane that lie within `bounds`, and that `map` takes to within `otherBounds`. */
export function findOverlapRegion(
  { width, height }: Size,
  map: AffineMap,
  { bounds = UNIT_BOUNDS, otherBounds = UNIT_BOUNDS, inset }: OverlapOptions,
): SampleRegion {
  const spans = new Int32Array(2 * height);
  const [[left, right], [top, bottom]] = bounds;
  const limits = otherBounds.map(([start, end], axis) => {
    const [stepX, stepY] = [map[3 * axis] / width, map[3 * axis + 1] / height];
    const margin = inset * hypot(stepX, stepY);
    return {
      stepX: stepX || 1e-12,
      stepY,
      low: start + margin - map[3 * axis + 2],
      high: end - margin - map[3 * axis + 2],
    };
  });
  let sampleCount = 0;
  for (let row = ceil(top * height + inset - 0.5); row + 0.5 <= bottom * height - inset; row++) {
    let low = left * width + inset;
    let high = right * width - inset;
    for (const limit of limits) {
      const first = (limit.low - limit.stepY * (row + 0.5)) / limit.stepX;
      const second = (limit.high - limit.stepY * (row + 0.5)) / limit.stepX;
      low = max(low, min(first, second));
      high = min(high, max(first, second));
    }
    if (!(low < high)) continue;
    spans[2 * row] = ceil(low - 0.5);
    spans[2 * row + 1] = floor(high + 0.5);
    sampleCount += spans[2 * row + 1] - spans[2 * row];
  }
  return { width, height, spans, sampleCount };
}

/** Whether `region` has every sample of the square with this corner and side. */
export function containsSquare({ spans }: SampleRegion, left: number, top: number, side: number): boolean {
  const bottom = top + side - 1;
  return (
    left >= max(spans[2 * top], spans[2 * bottom]) &&
    left + side <= min(spans[2 * top + 1], spans[2 * bottom + 1])
  );
}

/** Calls `visit` with the index of each sample of `region`. */
export function visitSamples({ width, height, spans }: SampleRegion, visit: (index: number) => void): void {
  for (let row = 0; row < height; row++)
    for (let column = spans[2 * row]; column < spans[2 * row + 1]; column++) visit(row * width + column);
}
