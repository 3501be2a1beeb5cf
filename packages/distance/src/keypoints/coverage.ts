/** Compares where two aligned images have keypoints with where those agree. All points are in the target's pixels. */
import type { KeypointFrame } from './format.js';
import type { Point } from './homography.js';
import { clipPolygon, findConvexHull, getArea } from './polygon.js';

/** Inliers that span less than this share of the area expected of them are one detail, however the grid cuts it. */
const MIN_SPREAD = 0.28;
const GRID_SIDES = { min: 3, max: 8 };
const INLIERS_PER_CELL = 3;

/** A keypoint agrees only if its surroundings do, up to about this many times its scale. */
const SUPPORT_RADIUS = 3;
/** The width of the overlap's edge, in the same unit. */
const EDGE_RADIUS = 14;
/** A side of the overlap is cut off if it has no inlier where this many are expected. */
const MIN_EXPECTED_INLIERS = 7;
/** At a lower share of inliers they cluster more, so twice as many must be expected. */
const MIN_DENSE_INLIER_SHARE = 0.25;

export interface OverlapPoints {
  readonly inliers: readonly KeypointFrame[];
  /** The keypoints of each image that lie in the other's frame. */
  readonly target: readonly Point[];
  readonly example: readonly Point[];
  /** If so, a part of the example without keypoints is not known to be blank. */
  readonly isExampleTruncated: boolean;
}

/** The share of the target's keypoints whose cell of a grid over them has an inlier. */
export function computeCoverage({ inliers, target }: OverlapPoints): number {
  // The convex hull of n uniform points fills about this share of their domain.
  const expectedSpread = 1 - 2.2 / inliers.length ** 0.6;
  if (getArea(findConvexHull(inliers)) < MIN_SPREAD * expectedSpread * getArea(findConvexHull(target)))
    return 0;
  const side = Math.max(
    GRID_SIDES.min,
    Math.min(GRID_SIDES.max, Math.floor(Math.sqrt(inliers.length / INLIERS_PER_CELL))),
  );
  const [getColumn, getRow] = (['x', 'y'] as const).map((axis) => {
    const values = target.map((point) => point[axis]);
    const [min, max] = [Math.min(...values), Math.max(...values)];
    return (point: Point) => Math.min(side - 1, Math.floor((side * (point[axis] - min)) / (max - min)));
  });
  const getCell = (point: Point): number => side * getRow(point) + getColumn(point);
  const coveredCells = new Set(inliers.map(getCell));
  return target.filter((point) => coveredCells.has(getCell(point))).length / Math.max(1, target.length);
}

/** Cuts off the sides of `overlap` that the images do not share, as around a crop that was pasted into a page. */
export function trimOverlap(
  overlap: Point[],
  { inliers, target, example, isExampleTruncated }: OverlapPoints,
): Point[] {
  const minScale = Math.min(...inliers.map(({ scale }) => scale));
  const sides = (['x', 'y'] as const).flatMap((axis) =>
    [1, -1].map((sign) => {
      // The outermost inlier is left out, since it may agree by chance. Large keypoints would overshoot.
      const [, outer] = inliers.toSorted((a, b) => sign * (b[axis] - a[axis]));
      const bound = sign * outer[axis] + SUPPORT_RADIUS * Math.min(outer.scale, 2 * minScale);
      return (point: Point): number => bound - sign * point[axis];
    }),
  );
  const isInside = (point: Point): boolean => sides.every((getSide) => getSide(point) >= 0);
  const [targetShare, exampleShare] = [target, example].map(
    (points) => inliers.length / Math.max(inliers.length, points.filter(isInside).length),
  );
  const isContradicted = (getSide: (point: Point) => number): boolean => {
    // Keypoints at the edge of the overlap fail because their surroundings differ.
    const maxDepth = Math.max(...overlap.map((corner) => -getSide(corner))) - EDGE_RADIUS * minScale;
    const countOutside = (points: readonly Point[]): number =>
      points.filter((point) => getSide(point) < 0 && -getSide(point) < maxDepth).length;
    const [targetCount, exampleCount] = [
      targetShare * countOutside(target),
      exampleShare * countOutside(example),
    ];
    const count = isExampleTruncated ? Math.min(targetCount, exampleCount) : targetCount;
    return count >= (targetShare >= MIN_DENSE_INLIER_SHARE ? 1 : 2) * MIN_EXPECTED_INLIERS;
  };
  return sides.filter(isContradicted).reduce(clipPolygon, overlap);
}
