/**
 * Refines an affine map between two planes by Gauss–Newton steps (Lucas and Kanade, 1981). It fits gradients rather
 * than values, so that a change of tone does not bias it, and gives little weight to samples that disagree.
 *
 * With the gradients' difference r and the Hessian H of the planes' sum, a displacement d satisfies r ≈ H·d. Each
 * component of d is linear in u and v, which run from −1 to 1 across the plane.
 */
import { composeHomographies, solveNormalEquations } from '../keypoints/homography.js';
import { type AffineMap, findOverlapRegion, type OverlapOptions } from './geometry.js';
import type { Plane, PlaneKernel } from './planes.js';

const { abs, max, min } = Math;

const MAX_STEP_COUNT = 6;
/** In samples. */
const [MAX_DISPLACEMENT, CONVERGED_DISPLACEMENT] = [1.5, 0.04];
/** The squared gradient that compression and rounding leave in a flat area. */
const GRADIENT_NOISE = 24;
/** The robust weights and the narrow Hessian both make a step too short. */
const STEP_GAIN = 1.4;
const PARAMETER_COUNT = 6;
/** For two of the terms u, v and 1, the index of their product among the kernel's moments. */
const MOMENT_INDICES = [0, 1, 2, 1, 3, 4, 2, 4, 5];
const [PULL_OFFSET, PRODUCT_INDEX, ENERGY_INDEX] = [18, 24, 25];

export interface Refinement {
  readonly map: AffineMap;
  /** Of the two planes' gradients, before the last step. */
  readonly correlation: number;
}

/** The coefficients of u, v and 1 in the horizontal displacement, then in the vertical one. */
function solveDisplacement(sums: readonly number[]): number[] {
  const ridge = 5e-4 * (sums[5] + sums[17]) + 1e-6;
  const system: number[] = [];
  for (let row = 0; row < PARAMETER_COUNT; row++) {
    for (let column = 0; column < PARAMETER_COUNT; column++) {
      const entry = Number(row >= 3) + Number(column >= 3);
      system.push(
        sums[6 * entry + MOMENT_INDICES[3 * (row % 3) + (column % 3)]] + (row === column ? ridge : 0),
      );
    }
    system.push(STEP_GAIN * sums[PULL_OFFSET + row]);
  }
  return solveNormalEquations(system, PARAMETER_COUNT);
}

/** `start` maps `fixed` to `moving`, and must be right to within about a sample. */
export function refineMap(
  kernel: PlaneKernel,
  fixed: Plane,
  moving: Plane,
  start: AffineMap,
  overlap: OverlapOptions,
): Refinement {
  return kernel.scoped(() => {
    const { width, height } = fixed;
    const warped = kernel.createPlane(fixed);
    for (let map = start, step = 1; ; step++) {
      const region = findOverlapRegion(fixed, map, overlap);
      const sums = kernel.sumNormalEquations(fixed, kernel.warp(moving, map, warped), region, GRADIENT_NOISE);
      const [xu, xv, x, yu, yv, y] = solveDisplacement(sums);
      const displacement = max(abs(xu) + abs(xv) + abs(x), abs(yu) + abs(yv) + abs(y));
      const fraction = min(1, MAX_DISPLACEMENT / displacement);
      const [scaleX, scaleY] = [fraction / width, fraction / height];
      const across = [1 + 2 * xu * scaleX, 2 * xv * scaleX, (x - xu - xv) * scaleX];
      const down = [2 * yu * scaleY, 1 + 2 * yv * scaleY, (y - yu - yv) * scaleY];
      map = composeHomographies([...across, ...down, 0, 0, 1], map);
      if (step === MAX_STEP_COUNT || displacement < CONVERGED_DISPLACEMENT)
        return { map, correlation: sums[PRODUCT_INDEX] / (sums[ENERGY_INDEX] + 1e-6) };
    }
  });
}
