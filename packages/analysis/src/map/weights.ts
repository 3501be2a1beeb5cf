import type { NeighbourLists } from './neighbours.js';

const BISECTION_STEPS = 14;
const LOG_SCALES = { min: -14, max: 2 };

/**
 * UMAP's edge weights. The nearest neighbour has weight 1, and the others decay exponentially with their further
 * distance, at the scale for which each list's weights add up to log2 of its length. An empty slot has weight 0.
 */
export function computeEdgeWeights({ count, cosines }: NeighbourLists): Float32Array {
  const weights = new Float32Array(cosines.length);
  const distances = new Float64Array(count);
  const targetSum = Math.log2(count + 1);
  for (let first = 0; first < cosines.length; first += count) {
    if (cosines[first] === -Infinity) continue;
    for (let rank = 0; rank < count; rank++)
      distances[rank] = Math.sqrt(Math.max(0, 2 - 2 * cosines[first + rank]));
    let { min, max } = LOG_SCALES;
    for (let step = 0; step < BISECTION_STEPS; step++) {
      const middle = (min + max) / 2;
      const rate = 2 ** -middle;
      let sum = 0;
      for (let rank = 0; rank < count; rank++)
        sum += weights[first + rank] = Math.exp((distances[0] - distances[rank]) * rate);
      if (sum > targetSum) max = middle;
      else min = middle;
    }
  }
  return weights;
}
