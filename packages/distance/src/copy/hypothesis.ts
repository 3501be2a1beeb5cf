/** Refines a proposed alignment of two fingerprints, and measures how far they then disagree. */
import { composeHomographies, invertHomography } from '../keypoints/homography.js';
import { refineMap } from './align.js';
import { findContentBounds } from './content-bounds.js';
import { COLOUR_SIDE, FINGERPRINT_SIZE, readColourPlanes } from './fingerprint.js';
import {
  type AffineMap,
  type Bounds,
  createBoundsMap,
  createOrientationMap,
  findOrientation,
  findOverlapRegion,
  getAreaScale,
  IDENTITY,
  ORIENTATIONS,
  type SampleRegion,
  UNIT_BOUNDS,
} from './geometry.js';
import { computeDetailMismatch, computeHueMismatch, type PlanePair } from './mismatch.js';
import { type Plane, PlaneKernel } from './planes.js';
import {
  ANCHORS,
  CONTENT_PROBE,
  CROP_MAPS,
  FIRST_INTERIOR_PROBE,
  FIRST_TILT_PROBE,
  INTERIOR_MAPS,
  TILT_MAPS,
} from './probes.js';

const { abs, max } = Math;

/** Below this correlation at one size, no finer alignment would make a copy. */
const MIN_CORRELATION = 0.42;
/** The most that a tilt may shear a fingerprint. */
const MAX_SHEAR = 0.4;
/** Above this magnification the outer image has a margin, which bleeds this many of its samples into the inner one. */
const [MIN_MAGNIFICATION, BLEED_WIDTH] = [1.03, 1.5];
/** The least share of the inner image's content that the outer one must have. */
const MIN_OVERLAP = 0.5;
/**
 * Alignment can lay any dot or box on another, so copies must share much detail. Plain images count only where
 * no sample differs by more than `MAX_EQUAL_DIFFERENCE` levels without any crop.
 */
const MIN_EVIDENCE = { nearlyEqual: 2, otherwise: 12 };
const MAX_EQUAL_DIFFERENCE = 8;
/** Stripes have no corners. In nearly equal images, straight edges in half of the blocks are evidence enough. */
const EQUAL_EDGE_EVIDENCE = 1 / 16;

/** That a probe of one image shows what a row of another's anchor outlines does. */
export interface Hypothesis {
  readonly probe: number;
  readonly anchorRow: number;
}

/** The inner image is the one that shows the smaller area. */
export interface AlignedPair {
  readonly inner: Uint8Array;
  readonly outer: Uint8Array;
  /** From the inner image to the outer one. */
  readonly map: AffineMap;
  readonly distance: number;
  /** Over the inner image. */
  readonly luma: PlanePair;
  readonly chroma: readonly PlanePair[];
}

let sharedKernel: PlaneKernel | undefined;

/** For each of `ANCHORS`, the probe that covers the same part of an image. */
const ANCHOR_PROBES = [0, CONTENT_PROBE, FIRST_TILT_PROBE, FIRST_INTERIOR_PROBE];

/** Maps the unit square to the part of the image that `probe` covers. */
function createProbeMap(fingerprint: Uint8Array, probe: number): AffineMap {
  if (probe < CONTENT_PROBE) return CROP_MAPS[probe];
  if (probe >= FIRST_TILT_PROBE && probe < FIRST_INTERIOR_PROBE) return TILT_MAPS[probe - FIRST_TILT_PROBE];
  const withinContent = probe === CONTENT_PROBE ? IDENTITY : INTERIOR_MAPS[probe - FIRST_INTERIOR_PROBE];
  return composeHomographies(withinContent, createBoundsMap(findContentBounds(fingerprint)));
}

/** From the anchored image to the probed one. */
function createInitialMap(
  probed: Uint8Array,
  anchored: Uint8Array,
  { probe, anchorRow }: Hypothesis,
): AffineMap {
  const probeMap = createProbeMap(probed, probe);
  const anchorMap = createProbeMap(anchored, ANCHOR_PROBES[Math.floor(anchorRow / ORIENTATIONS)]);
  const orientedMap = composeHomographies(createOrientationMap(anchorRow % ORIENTATIONS), anchorMap);
  return composeHomographies(invertHomography(orientedMap), probeMap);
}

/** `map` for the inner image in the orientation that makes it nearly parallel to the outer one. */
export function removeOrientation(map: AffineMap): AffineMap {
  return composeHomographies(createOrientationMap(findOrientation(map)), map);
}

function isPlausible(map: AffineMap): boolean {
  const [a, b, , d, e] = removeOrientation(map);
  return abs(b) < MAX_SHEAR * a && abs(d) < MAX_SHEAR * e;
}

function isNearlyEqual(kernel: PlaneKernel, inner: Plane, outer: Plane, map: AffineMap): boolean {
  const orientationMap = invertHomography(createOrientationMap(findOrientation(map)));
  const oriented = kernel.warp(outer, orientationMap, kernel.createPlane(inner));
  const [x, y] = [kernel.viewSamples(inner), kernel.viewSamples(oriented)];
  return x.every((value, index) => abs(value - y[index]) <= MAX_EQUAL_DIFFERENCE + 0.5);
}

function readPair(kernel: PlaneKernel, inner: Plane, outer: Plane, region: SampleRegion): PlanePair {
  return { inner: kernel.viewSamples(inner).slice(), outer: kernel.viewSamples(outer).slice(), region };
}

function alignChroma(
  kernel: PlaneKernel,
  fingerprints: Uint8Array[],
  map: AffineMap,
  bounds: Bounds,
): PlanePair[] {
  const size = { width: COLOUR_SIDE, height: COLOUR_SIDE };
  // The colour of a frame bleeds into the samples beside it.
  const region = findOverlapRegion(size, map, { bounds, inset: 2 });
  const [innerPlanes, outerPlanes] = fingerprints.map((fingerprint) =>
    readColourPlanes(fingerprint).map((bytes) => {
      const plane = kernel.loadPlane(bytes, size);
      kernel.mapTones(plane, 1, -128, -128, 127);
      return plane;
    }),
  );
  return innerPlanes.map((inner, index) =>
    readPair(kernel, inner, kernel.warp(outerPlanes[index], map, kernel.createPlane(size)), region),
  );
}

function alignPair(
  kernel: PlaneKernel,
  inner: Uint8Array,
  outer: Uint8Array,
  start: AffineMap,
  bounds: Bounds,
): AlignedPair | undefined {
  const [innerPlanes, outerPlanes] = [inner, outer].map((fingerprint) => {
    const full = kernel.loadPlane(fingerprint, FINGERPRINT_SIZE);
    const half = kernel.halve(full);
    return [kernel.halve(half), half, full];
  });
  let map = start;
  for (const [level, plane] of innerPlanes.entries()) {
    const refinement = refineMap(kernel, plane, outerPlanes[level], map, { bounds, inset: 1 });
    if (refinement.correlation < MIN_CORRELATION || !isPlausible(refinement.map)) return undefined;
    map = refinement.map;
  }
  const [fixed, moving] = [innerPlanes[2], outerPlanes[2]];
  const [scaleX, , , , scaleY] = removeOrientation(map);
  const magnification = max(1 / scaleX, 1 / scaleY);
  const inset =
    magnification > MIN_MAGNIFICATION || bounds !== UNIT_BOUNDS ? BLEED_WIDTH * max(1, magnification) : 1;
  const region = findOverlapRegion(fixed, map, { bounds, inset });
  if (region.sampleCount < MIN_OVERLAP * fixed.width * fixed.height * getAreaScale(createBoundsMap(bounds)))
    return undefined;
  const isEqual = isNearlyEqual(kernel, fixed, moving, map);
  const warped = kernel.warp(moving, map, kernel.createPlane(fixed));
  kernel.equaliseSharpness(fixed, warped, region, 2);
  const luma = readPair(kernel, fixed, warped, region);
  const chroma = alignChroma(kernel, [inner, outer], map, bounds);
  const detailMismatch = isEqual
    ? computeDetailMismatch(luma, MIN_EVIDENCE.nearlyEqual, EQUAL_EDGE_EVIDENCE)
    : computeDetailMismatch(luma, MIN_EVIDENCE.otherwise);
  const distance = max(detailMismatch, computeHueMismatch(chroma));
  return { inner, outer, map, distance, luma, chroma };
}

/** Undefined if the alignment fails. */
export function testHypothesis(
  probed: Uint8Array,
  anchored: Uint8Array,
  hypothesis: Hypothesis,
): AlignedPair | undefined {
  const map = createInitialMap(probed, anchored, hypothesis);
  const isAnchoredInner = getAreaScale(map) <= 1;
  const [inner, outer] = isAnchoredInner ? [anchored, probed] : [probed, anchored];
  // Two copies may have different frames.
  const isInnerTrimmed = isAnchoredInner
    ? Math.floor(hypothesis.anchorRow / ORIENTATIONS) === ANCHORS.content
    : hypothesis.probe === CONTENT_PROBE;
  const bounds = isInnerTrimmed ? findContentBounds(inner) : UNIT_BOUNDS;
  const kernel = (sharedKernel ??= new PlaneKernel());
  return kernel.scoped(() =>
    alignPair(kernel, inner, outer, isAnchoredInner ? map : invertHomography(map), bounds),
  );
}
