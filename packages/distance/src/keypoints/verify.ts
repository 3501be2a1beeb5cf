/** Decides whether two images show the same area, from the agreement of their keypoints with one homography. */
import { findConsensus, type Consensus } from './consensus.js';
import { findCorrespondences } from './correspondences.js';
import { computeCoverage, trimOverlap } from './coverage.js';
import { getStoredCount, isTruncated } from './features.js';
import type { KeypointFrame, KeypointSet } from './format.js';
import {
  composeHomographies,
  createScaling,
  invertHomography,
  mapPoint,
  MODELS,
  type Homography,
  type Point,
} from './homography.js';
import { findConvexHull, findOverlap, getArea } from './polygon.js';

/** The fewest separate positions at which a match agrees. A more flexible model agrees with more by chance. */
const MIN_INLIERS = 8;
const MIN_FLEXIBLE_INLIERS = 13;
/** Below this `coverage`, the images share only a detail, such as a logo or a word. */
const MIN_COVERAGE = 0.45;
/** A shared detail that is this well supported, and fills this share of either image, is a match nevertheless. */
const MIN_DETAIL = { inliers: 25, area: 0.18 };
/** In units of a keypoint's scale. */
const MIN_SEPARATION = 2.5;
/** The distance of a part in which every keypoint agrees approaches this as the part shrinks. */
const AREA_WEIGHT = 0.2;

/** Coordinates are fractions from 0 to 1 of each image. */
export type Alignment = {
  /** The area that both images show, in the target. */
  readonly polygon: readonly Point[];
  /** The same corners in the example. */
  readonly examplePolygon: readonly Point[];
  /** Maps the example to the target. */
  readonly homography: Homography;
  readonly inlierCount: number;
  /** The share of the overlap's detail that lies near an inlier. Detail that only one image has lowers it. */
  readonly coverage: number;
  /** From 0, for the same image, to below 1. It falls as the inliers and the shared area grow. */
  readonly distance: number;
};

/** Keypoints at one position with several scales or angles are one piece of evidence. */
function countPositions(frames: readonly KeypointFrame[], maxCount: number): number {
  const separate: KeypointFrame[] = [];
  for (const frame of frames) {
    const isNear = ({ x, y, scale }: KeypointFrame): boolean =>
      (x - frame.x) ** 2 + (y - frame.y) ** 2 < (MIN_SEPARATION * Math.min(scale, frame.scale)) ** 2;
    if (!separate.some(isNear) && separate.push(frame) === maxCount) break;
  }
  return separate.length;
}

function isInFrame({ x, y }: Point, { width, height }: KeypointSet): boolean {
  return x >= 0 && y >= 0 && x <= width && y <= height;
}

function toAlignment(
  example: KeypointSet,
  target: KeypointSet,
  { homography, model, inliers }: Consensus,
  isMirrored: boolean,
): Alignment | undefined {
  const targetFrames = inliers.map(({ to }) => to);
  const positionCount = Math.min(
    ...[targetFrames, inliers.map(({ from }) => from)].map((frames) =>
      countPositions(frames, MIN_DETAIL.inliers),
    ),
  );
  if (positionCount < (model === MODELS.similarity ? MIN_INLIERS : MIN_FLEXIBLE_INLIERS)) return undefined;
  const toTarget = composeHomographies(createScaling(isMirrored ? -1 : 1, 1), homography);
  const toExample = invertHomography(toTarget);
  const points = {
    inliers: targetFrames,
    target: target.frames.filter((frame) => isInFrame(mapPoint(toExample, frame), example)),
    example: example.frames
      .map((frame) => mapPoint(toTarget, frame))
      .filter((point) => isInFrame(point, target)),
    isExampleTruncated: isTruncated(example),
  };
  const coverage = computeCoverage(points);
  const isDetail = coverage < MIN_COVERAGE;
  const corners = isDetail
    ? findConvexHull(targetFrames)
    : trimOverlap(findOverlap(target, toExample, example), points);
  const [polygon, examplePolygon] = [target, example].map((image, index) =>
    corners.map((corner) => {
      const { x, y } = index === 0 ? corner : mapPoint(toExample, corner);
      return { x: Math.max(0, Math.min(1, x / image.width)), y: Math.max(0, Math.min(1, y / image.height)) };
    }),
  );
  const areas = [polygon, examplePolygon].map(getArea);
  if (isDetail && (positionCount < MIN_DETAIL.inliers || Math.max(...areas) < MIN_DETAIL.area))
    return undefined;
  // An external example has more keypoints than the same image has when it is stored.
  const comparableCount = Math.min(
    example.frames.length,
    Math.max(target.frames.length, example.frames.length / 2),
  );
  const agreement = Math.min(1, inliers.length / Math.min(comparableCount, getStoredCount(example)));
  const scalings = [
    createScaling(example.width, example.height),
    createScaling(1 / target.width, 1 / target.height),
  ];
  return {
    polygon,
    examplePolygon,
    homography: [scalings[0], toTarget, scalings[1]].reduce(composeHomographies),
    inlierCount: inliers.length,
    coverage,
    distance: 1 - agreement * (1 - AREA_WEIGHT * (1 - Math.min(...areas))),
  };
}

/** Undefined unless the images verifiably share an area, directly or mirrored. */
export function alignKeypoints(example: KeypointSet, target: KeypointSet): Alignment | undefined {
  let best: Alignment | undefined;
  const lists = findCorrespondences(example, target);
  for (const index of lists[1].length > lists[0].length ? [1, 0] : [0, 1]) {
    const minCount = Math.max(MIN_INLIERS, (best?.inlierCount ?? 0) + 1);
    const consensus = lists[index].length >= minCount ? findConsensus(lists[index]) : undefined;
    if (consensus && consensus.inliers.length >= minCount)
      best = toAlignment(example, target, consensus, index === 1) ?? best;
  }
  return best;
}
