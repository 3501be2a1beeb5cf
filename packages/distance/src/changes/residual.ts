/**
 * A residual is a random projection of the difference between an image and a reference image. Among many variants
 * of one reference, such as filled copies of one form, two that are copies of each other have about equal residuals.
 */
import { seededRandom } from '../base/random.js';
import { type AffineMap, findOverlapRegion, visitSamples } from '../copy/geometry.js';
import { OUTLINE_BYTES } from '../copy/outline.js';
import type { Plane, PlaneKernel } from '../copy/planes.js';
import { prefilter } from './register.js';

/** As long as an outline, so that an `OutlineTable` can search residuals. */
export const RESIDUAL_LENGTH = OUTLINE_BYTES;
const GRID = { width: 192, height: 192 };
const GRID_INSET = 3;
/** Differences of fewer levels are noise. */
const MIN_DIFFERENCE = 4;

/** For each sample of the grid, twice the index of the value to which it adds, plus 1 if it is negated. */
let targets: Uint8Array | undefined;

/** `map` goes from the reference image to the two registered planes, which are overwritten. */
export function computeResidual(
  kernel: PlaneKernel,
  image: Plane,
  reference: Plane,
  map: AffineMap,
): number[] {
  const random = seededRandom(1);
  const sampleTargets = (targets ??= new Uint8Array(GRID.width * GRID.height).map(
    () => 2 * RESIDUAL_LENGTH * random(),
  ));
  const [x, y] = [image, reference]
    .map((plane) => kernel.warp(prefilter(kernel, plane, map, GRID), map, kernel.createPlane(GRID)))
    .map((plane) => kernel.viewSamples(plane));
  const residual = new Array<number>(RESIDUAL_LENGTH).fill(0);
  visitSamples(findOverlapRegion(GRID, map, { inset: GRID_INSET }), (index) => {
    const difference = x[index] - y[index];
    const excess = Math.sign(difference) * Math.max(0, Math.abs(difference) - MIN_DIFFERENCE);
    residual[sampleTargets[index] >> 1] += sampleTargets[index] & 1 ? -excess : excess;
  });
  return residual.map(Math.round);
}
