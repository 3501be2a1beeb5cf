/**
 * The second stage of the projection: a metric learned without labels, from any matrix of vectors.
 *
 * Nearest neighbours mostly show the same kind of thing, so the directions in which they differ are the ones
 * that don't matter: pose, light, background. Whitening by the scatter of those differences shrinks them, as
 * linear discriminant analysis does with the scatter inside classes. The principal axes of what is left span
 * the sketch.
 */
import {
  computeMean,
  createMatrix,
  getRows,
  normalise,
  scale,
  stackRows,
  subtract,
  trace,
  type Matrix,
} from '@kolmo/core/math';
import { FIELDS } from '@kolmo/index';
import { principalAxes } from '../algebra/principal.js';
import type { Neighbours, Workspace } from '../algebra/workspace.js';
import { MAX_NEIGHBOUR_COUNT, weighEdge } from './neighbour-weights.js';
import type { Affine } from './views.js';

/** An axis is scaled by its variance to this power times the coverage, which favours the axes that separate broad classes. */
const EMPHASIS_EXPONENT = 0.08;

/** The ridge, as a share of the mean variance. A small sample tells less about the scatter and gets more. */
function getShrinkage(sampleSize: number): number {
  return 0.08 + (300 / sampleSize) ** 2;
}

function findNeighboursByCosine(workspace: Workspace, data: Matrix, count: number): Neighbours {
  const unitVectors = { ...data, values: data.values.slice() };
  getRows(unitVectors).forEach(normalise);
  return workspace.neighbours(workspace.dots(unitVectors, unitVectors), count);
}

/** Σ w (x − y)(x − y)ᵀ over the weighted edges of the neighbour graph, computed as XᵀLX with L the graph's Laplacian. */
function computeNeighbourScatter(workspace: Workspace, data: Matrix, neighbourCount: number): Matrix {
  const graph = findNeighboursByCosine(workspace, data, neighbourCount + 1);
  const { count, rows, squares } = graph;
  const weights = squares.map((square, edge) => {
    const rank = edge % count;
    return rank < count - 1
      ? weighEdge(graph, rows[edge], rank, square, squares[edge - rank + count - 1])
      : 0;
  });
  const laplacianProduct = workspace.multiplyByLaplacian(data, graph, weights);
  return workspace.scoped(() =>
    workspace.dots(workspace.loadColumns(data), workspace.loadColumns(laplacianProduct)),
  );
}

/**
 * Fits the stage to the rows of `data`, which it centres in place. With no neighbours, it is a plain PCA. `coverage` is that
 * of `EmbeddingOptions`.
 */
export function fitMetric(
  workspace: Workspace,
  data: Matrix,
  neighbourCount = MAX_NEIGHBOUR_COUNT,
  coverage = 1,
): Affine {
  const mean = computeMean(getRows(data), data.columns);
  subtract(data, mean);
  const scatter = computeNeighbourScatter(workspace, data, neighbourCount);
  const meanVariance = trace(scatter) / scatter.rows;
  // Neighbours that are equal leave only rounding error.
  const whitening =
    meanVariance > 1e-7
      ? workspace.whiten(scatter, getShrinkage(data.rows) * meanVariance)
      : workspace.whiten(createMatrix(data.columns, data.columns), 1);
  const axes = principalAxes(workspace, workspace.dots(data, whitening), FIELDS.embedding.dimensions, 2);
  const directions = stackRows(
    axes.map(({ direction, variance }) => scale(direction, variance ** (coverage * EMPHASIS_EXPONENT))),
    data.columns,
  );
  return { mean, axes: workspace.multiply(directions, whitening) };
}
