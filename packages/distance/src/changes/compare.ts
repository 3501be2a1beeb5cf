/** Decides whether two images are copies, from their own pixels alone. */
import { findContentBounds } from '../copy/content-bounds.js';
import { alignFingerprints } from '../copy/distance.js';
import {
  type AffineMap,
  type Bounds,
  createBoundsMap,
  findOverlapRegion,
  getAreaScale,
  IDENTITY,
} from '../copy/geometry.js';
import { FINGERPRINT_SIZE } from '../copy/fingerprint.js';
import { removeOrientation } from '../copy/hypothesis.js';
import { PlaneKernel } from '../copy/planes.js';
import { invertHomography } from '../keypoints/homography.js';
import { isGrey, measureColourChange } from './colours.js';
import { type DetailImage, unpackDetail } from './detail.js';
import { isDocument } from './document.js';
import { isWatermark } from './overlay.js';
import { findSharedRegion, getSide, type RegisteredPair, registerPlanes } from './register.js';
import { computeResidual } from './residual.js';
import { type Changes, findChanges } from './windows.js';

/** It changes whenever a pair may get another result, because results are stored. */
export const COMPARISON_VERSION = 2;
/** The largest `copy` distances of two copies and of two variants. */
export const MAX_DISTANCES = { copy: 0.3, variant: 0.45 };
/** Two images that differ in more of their detail than this share only a layout. */
const MAX_CHANGED_SHARE = 0.5;
/** If each image has more than 1 less this share beyond the other, neither can replace the other. */
const MIN_CONTAINED_SHARE = 0.8;
/** An image with a smaller side than this has too few pixels to tell a crop from a similar shape. */
const MIN_CROPPED_SIDE = 48;
const MAX_TINY_DISPLACEMENT = 0.02;

/** A variant shows the same scene or template with a real change. */
export type PairVerdict = 'copy' | 'variant' | 'unrelated';

export interface ComparedImage {
  /** The feature of the measure `copy`. */
  readonly fingerprint: Uint8Array;
  /** The feature of `detailMeasure`. */
  readonly detail: Uint8Array;
}

export interface PairComparison {
  readonly verdict: PairVerdict;
  /** Under the measure `copy`. */
  readonly distance: number;
  /** Of a variant: see residual.ts. */
  readonly residual?: readonly number[];
}

interface UnpackedImage extends DetailImage {
  readonly isReference: boolean;
  readonly contentBounds: Bounds;
}

/** Weakly held, because its memory grows to tens of megabytes and cannot shrink. */
let kernelReference: WeakRef<PlaneKernel> | undefined;

/** The share of the content of `image` that `map` takes into the other image. */
function computeContainedShare({ contentBounds: bounds }: UnpackedImage, map: AffineMap): number {
  const { sampleCount, width, height } = findOverlapRegion(FINGERPRINT_SIZE, map, { bounds, inset: 0 });
  return sampleCount / (width * height * getAreaScale(createBoundsMap(bounds)));
}

function isReplaceable(fixed: UnpackedImage, moving: UnpackedImage, map: AffineMap): boolean {
  if (Math.max(getSide(fixed), getSide(moving)) < MIN_CROPPED_SIDE)
    return removeOrientation(map).every(
      (value, index) => Math.abs(value - IDENTITY[index]) <= MAX_TINY_DISPLACEMENT,
    );
  return (
    Math.max(computeContainedShare(fixed, map), computeContainedShare(moving, invertHomography(map))) >=
    MIN_CONTAINED_SHARE
  );
}

function hasRealChange(kernel: PlaneKernel, pair: RegisteredPair, changes: Changes): boolean {
  const { windows, exceedsScanNoise } = changes;
  if (windows.length === 0) return false;
  const [first, second] = [pair.fixed, pair.warped].map((plane) => kernel.viewSamples(plane));
  const region = findSharedRegion(pair.fixed, pair.map);
  // On a document nothing counts as a watermark, because faint writing looks the same.
  const areDocuments = (): boolean => isDocument(first, region) && isDocument(second, region);
  return isWatermark(first, second, region, changes)
    ? exceedsScanNoise && areDocuments()
    : exceedsScanNoise || !areDocuments();
}

function judgePair(
  kernel: PlaneKernel,
  fixed: UnpackedImage,
  moving: UnpackedImage,
  pair: RegisteredPair,
): PairVerdict {
  const changes = findChanges(kernel, pair, isGrey(fixed) !== isGrey(moving));
  if (changes.changedShare > MAX_CHANGED_SHARE) return 'unrelated';
  if (hasRealChange(kernel, pair, changes)) return 'variant';
  return isReplaceable(fixed, moving, pair.map) && measureColourChange(kernel, fixed, moving, pair) <= 1
    ? 'copy'
    : 'variant';
}

/** Only the residual depends on the order of the two images. */
export function compareCopies(image: ComparedImage, reference: ComparedImage): PairComparison {
  const aligned = alignFingerprints(image.fingerprint, reference.fingerprint);
  const distance = aligned?.distance ?? 1;
  if (!aligned || distance > MAX_DISTANCES.variant) return { verdict: 'unrelated', distance };
  const [inner, outer] = (aligned.inner === image.fingerprint ? [image, reference] : [reference, image]).map(
    (one): UnpackedImage => ({
      ...unpackDetail(one.detail),
      isReference: one === reference,
      contentBounds: findContentBounds(one.fingerprint),
    }),
  );
  // A single row or column cannot be interpolated.
  if (Math.min(inner.width, inner.height, outer.width, outer.height) < 2)
    return { verdict: 'unrelated', distance };
  // The comparison is on the grid of the image that has fewer pixels in the shared area.
  const isInnerFixed = inner.luma.length <= outer.luma.length * getAreaScale(aligned.map);
  const [fixed, moving] = isInnerFixed ? [inner, outer] : [outer, inner];
  const kernel = kernelReference?.deref() ?? new PlaneKernel();
  kernelReference = new WeakRef(kernel);
  return kernel.scoped(() => {
    const start = isInnerFixed ? aligned.map : invertHomography(aligned.map);
    const pair = registerPlanes(kernel, fixed, moving, start);
    const judged = judgePair(kernel, fixed, moving, pair);
    const verdict = judged === 'copy' && distance > MAX_DISTANCES.copy ? 'variant' : judged;
    if (verdict !== 'variant') return { verdict, distance };
    const residual = fixed.isReference
      ? computeResidual(kernel, pair.warped, pair.fixed, IDENTITY)
      : computeResidual(kernel, pair.fixed, pair.warped, invertHomography(pair.map));
    return { verdict, distance, residual };
  });
}
