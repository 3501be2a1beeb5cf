import type { Scanner } from '@kolmo/distance';

/** For each of `positions`, the distance to the nearest example. */
export function computeMinDistances(
  scanner: Scanner,
  examples: readonly Uint8Array[],
  positions: Uint32Array,
): Float64Array {
  return examples
    .map((example) => scanner.distances(example, positions))
    .reduce((min, next) => min.map((distance, index) => Math.min(distance, next[index])));
}
