/**
 * Re-ranking by diffusion (Zhou, Weston, Gretton, Bousquet and Schölkopf, 2003) on the graph of a shortlist.
 *
 * With S the normalised edge weights, row i of F = (I − αS)⁻¹ says where a random walk from image i spends
 * its time. Two images are close when their rows point the same way, that is, when they belong to the same
 * region of the collection, even if neither is the other's neighbour.
 */
import { addScaled, argSort, normalise, type Matrix } from '@kolmo/core/math';
import type { Shortlist } from '@kolmo/index';
import { WalkKernel, type GraphOptions, type Nodes } from './walks.js';

export const GRAPH: GraphOptions = {
  neighbourCount: 15,
  scaleNeighbourCount: 10,
  // Below this mean squared distance between unit vectors, differences are the rounding of the sketches.
  minSquare: 0.002,
  sharpness: 3,
  oneSidedFactor: 0.3,
  background: 1e-6,
  alpha: 0.9,
};

/**
 * The weight of plain similarity in the result, which also orders the images that no walk reaches. It rises with the
 * coverage, since smoothing has then done the walks' work on the whole collection's graph.
 */
const DIRECT_WEIGHT = { min: 0.5, max: 5 };

let threadKernel: WalkKernel | undefined;

/**
 * How close each of `nodes` (unit vectors) is to the examples among them; higher is closer. The first nodes are
 * the examples, and `exampleWeights` has a weight for each, negative for a negative example.
 */
function diffuse(
  kernel: WalkKernel,
  nodes: Nodes,
  exampleWeights: readonly number[],
  directWeight: number,
): Float32Array {
  const neighbourCount = Math.min(GRAPH.neighbourCount, Math.ceil(nodes.size / 3));
  const products = kernel.multiplyNodes(nodes);
  const walks = kernel.computeWalks(products, { ...GRAPH, neighbourCount });
  const target = new Float32Array(nodes.size);
  exampleWeights.forEach((weight, node) => addScaled(target, normalise(kernel.viewRow(walks, node)), weight));
  const closeness = kernel.projectOntoRows(walks, target);
  exampleWeights.forEach((weight, node) =>
    addScaled(closeness, kernel.viewRow(products, node), directWeight * weight),
  );
  return closeness;
}

/** The cosine of each node after the examples to its nearest positive example. */
function computeMaxCosines(
  kernel: WalkKernel,
  nodes: Nodes,
  exampleWeights: readonly number[],
): Float64Array {
  const exampleCount = exampleWeights.length;
  const products = kernel.multiplyNodes(nodes, exampleCount);
  const cosines = new Float64Array(nodes.size - exampleCount).fill(-1);
  exampleWeights.forEach((weight, node) => {
    if (weight <= 0) return;
    const row = kernel.viewRow(products, node);
    for (let index = 0; index < cosines.length; index++)
      cosines[index] = Math.max(cosines[index], row[exampleCount + index]);
  });
  return cosines;
}

/** The value of an image that has the sketch of a positive example. It is above every cosine. */
export const EQUAL_SKETCH_SIMILARITY = 2;

/** Separates the values of consecutive ranks whose cosines are equal. */
const RANK_STEP = 1e-12;

/**
 * A `ShortlistScorer`. Its values are in the order of the diffusion over `graphVectors`, if given, and on the scale of cosines: the
 * image at rank k gets the k-th highest cosine of the shortlist's images to their nearest positive example. Images with
 * the sketch of a positive example come first, and those with that of a negative one last.
 */
export function scoreByDiffusion(
  { vectors, exampleWeights, options }: Shortlist<{ coverage: number } | undefined>,
  graphVectors?: Matrix,
): Float64Array {
  const exampleCount = exampleWeights.length;
  const directWeight = DIRECT_WEIGHT.min + (DIRECT_WEIGHT.max - DIRECT_WEIGHT.min) * (options?.coverage ?? 0);
  const kernel = (threadKernel ??= new WalkKernel());
  const [cosines, closeness] = kernel.scoped(() => {
    const nodes = kernel.loadNodes(vectors);
    const graphNodes = graphVectors ? kernel.loadNodes(graphVectors) : nodes;
    return [
      computeMaxCosines(kernel, nodes, exampleWeights).sort(),
      new Float64Array(diffuse(kernel, graphNodes, exampleWeights, directWeight)),
    ];
  });
  const values = new Float64Array(closeness.length);
  exampleWeights.forEach((weight, node) => (values[node] = EQUAL_SKETCH_SIMILARITY * Math.sign(weight)));
  argSort(closeness.subarray(exampleCount)).forEach(
    (index, rank) => (values[exampleCount + index] = cosines[rank] + rank * RANK_STEP),
  );
  return values;
}
