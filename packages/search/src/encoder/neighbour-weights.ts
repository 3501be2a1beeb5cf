/** How likely each of an image's nearest neighbours is to show the same kind of thing. */
import type { Neighbours } from '../algebra/workspace.js';

/** The most neighbours that get a weight. One more sets the scale. */
export const MAX_NEIGHBOUR_COUNT = 15;

/** The rank that an image is taken to have for a neighbour that does not list it. */
const UNLISTED_RANK = 3 * MAX_NEIGHBOUR_COUNT;

/** Squared distances closer than this differ by rounding only. */
const TOLERANCE = 1e-4;

/**
 * The weight of an edge to the node `neighbour` of `graph`. It is high if the edge's squared length `square` is well below
 * `boundarySquare`, that of the first neighbour without a weight, and if each end is among the other's nearest. A group of
 * three images therefore gets few strong edges, and a class of a hundred many weak ones.
 */
export function weighEdge(
  graph: Neighbours,
  neighbour: number,
  rank: number,
  square: number,
  boundarySquare: number,
): number {
  const { count, squares } = graph;
  let reverseRank = 0;
  while (reverseRank < count - 1 && squares[neighbour * count + reverseRank] < square - TOLERANCE)
    reverseRank++;
  if (reverseRank >= count - 1) reverseRank = UNLISTED_RANK;
  const gap = Math.max(0, 1 - square / (boundarySquare + TOLERANCE));
  return gap / Math.sqrt((1 + rank) * (1 + reverseRank));
}
