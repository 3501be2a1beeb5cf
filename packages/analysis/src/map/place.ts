import type { Matrix } from '@kolmo/core/math';
import { findNeighbours } from './neighbours.js';
import { computeEdgeWeights } from './weights.js';

const NEIGHBOUR_COUNT = 10;
const ITERATION_COUNT = 8;

/**
 * Returns x and y for each row of `vectors`: the weighted geometric median of its nearest references' points, by
 * Weiszfeld's iteration. Unlike their mean, that does not fall between two clusters. `pointCount` is the number
 * of points in the layout, of which `references` may be a subset.
 */
export function placePoints(
  references: Matrix,
  referencePoints: Float32Array,
  vectors: Matrix,
  pointCount: number = references.rows,
): Float32Array {
  const neighbours = findNeighbours(references, vectors, NEIGHBOUR_COUNT);
  const weights = computeEdgeWeights(neighbours);
  // About the squared spacing of the points. Without it, a new point would converge onto a reference.
  const smoothing = 0.1 / pointCount;
  const points = new Float32Array(2 * vectors.rows);
  for (let row = 0; row < vectors.rows; row++) {
    let [x, y] = [0, 0];
    for (let iteration = 0; iteration < ITERATION_COUNT; iteration++) {
      let [xSum, ySum, weightSum] = [0, 0, 0];
      for (let slot = row * NEIGHBOUR_COUNT; slot < (row + 1) * NEIGHBOUR_COUNT; slot++) {
        const otherX = referencePoints[2 * neighbours.rows[slot]];
        const otherY = referencePoints[2 * neighbours.rows[slot] + 1];
        const distance = iteration === 0 ? 1 : Math.sqrt((x - otherX) ** 2 + (y - otherY) ** 2 + smoothing);
        const weight = weights[slot] / distance;
        xSum += weight * otherX;
        ySum += weight * otherY;
        weightSum += weight;
      }
      x = xSum / weightSum;
      y = ySum / weightSum;
    }
    points.set([x, y], 2 * row);
  }
  return points;
}
