/**
 * Whether a collection's images have an upright. Where they do, two images that look alike regardless of rotation also
 * have their edges in the same direction. Where images are rotated at random, those directions are unrelated.
 */
import { dot, type Matrix } from '@kolmo/core/math';
import { EDGE_LAYOUT } from '@kolmo/distance';
import type { Workspace } from '../algebra/workspace.js';

const NEIGHBOUR_COUNT = 3;

/** A small sample is assumed to be upright: it is averaged with `pairCount` pairs that have this `agreement`. */
const PRIOR = { pairCount: 30, agreement: 0.5 };

/** The range of agreement over which the result rises from 0 to 1. */
const AGREEMENT = { min: 0.1, full: 0.25 };

/** The dominant edge direction θ, as a vector at the angle 2θ whose length is the square root of its strength. */
function computeEdgeDirection(signature: Int8Array): number[] {
  let [x, y] = [0, 0];
  for (let offset = EDGE_LAYOUT.offset; offset < EDGE_LAYOUT.offset + EDGE_LAYOUT.cells; offset += 4) {
    x += signature[offset] - signature[offset + 2];
    y += signature[offset + 1] - signature[offset + 3];
  }
  const factor = 1 / (Math.sqrt(Math.hypot(x, y)) || 1);
  return [x * factor, y * factor];
}

/** From 0 for images in arbitrary orientations to 1. `invariantVectors` has a row for each signature of `sample`. */
export function measureUprightness(
  workspace: Workspace,
  sample: readonly Int8Array[],
  invariantVectors: Matrix,
): number {
  const { count, rows } = workspace.neighbours(
    workspace.dots(invariantVectors, invariantVectors),
    NEIGHBOUR_COUNT,
  );
  const directions = sample.map(computeEdgeDirection);
  let [productSum, normSum] = [0, 0];
  rows.forEach((neighbour, pair) => {
    const [a, b] = [directions[Math.floor(pair / count)], directions[neighbour]];
    productSum += dot(a, b);
    normSum += Math.sqrt(dot(a, a) * dot(b, b));
  });
  if (normSum === 0) return 1;
  const agreement =
    ((rows.length * productSum) / normSum + PRIOR.pairCount * PRIOR.agreement) /
    (rows.length + PRIOR.pairCount);
  return Math.max(0, Math.min(1, (agreement - AGREEMENT.min) / (AGREEMENT.full - AGREEMENT.min)));
}
