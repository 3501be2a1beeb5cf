/** Maps vectors, such as the joined views, to embeddings: the learned metric, then smoothing. */
import { getRows, normalise, subtract, type Matrix } from '@kolmo/core/math';
import type { FixedPointMatrix, Workspace } from '../algebra/workspace.js';
import { fitMetric } from './metric.js';
import { MAX_NEIGHBOUR_COUNT } from './neighbour-weights.js';
import { fitSmoothing, smoothVectors, type Smoothing } from './smoothing.js';
import type { Affine } from './views.js';

export interface Embedding<Values = Matrix> {
  readonly metric: Affine<Values>;
  readonly smoothing?: Smoothing<Values>;
}

export interface EmbeddingOptions {
  /**
   * From 0 to 1: how well the sample covers the collection. Where it holds few of an image's true neighbours, smoothing
   * would blur what tells them from other images.
   */
  readonly coverage?: number;
  /** Either stage can be disabled, to measure its contribution. */
  readonly learnsMetric?: boolean;
  readonly smooths?: boolean;
}

function projectCentred(workspace: Workspace, centred: Matrix, axes: Matrix | FixedPointMatrix): Matrix {
  const projected = workspace.dots(centred, axes);
  getRows(projected).forEach(normalise);
  return projected;
}

/** Fits it to the rows of `data`, which it overwrites. */
export function fitEmbedding(
  workspace: Workspace,
  data: Matrix,
  { coverage = 1, learnsMetric = true, smooths = true }: EmbeddingOptions = {},
): Embedding {
  const metric = fitMetric(workspace, data, learnsMetric ? MAX_NEIGHBOUR_COUNT : 0, coverage);
  if (!smooths || coverage === 0) return { metric };
  return {
    metric,
    smoothing: fitSmoothing(workspace, projectCentred(workspace, data, metric.axes), coverage),
  };
}

/** Copies its matrices into `workspace`, for many calls of `embedVectors`. */
export function loadEmbedding(
  workspace: Workspace,
  { metric, smoothing }: Embedding,
): Embedding<FixedPointMatrix> {
  return {
    metric: { ...metric, axes: workspace.loadMatrix(metric.axes) },
    smoothing: smoothing && { ...smoothing, landmarks: workspace.loadMatrix(smoothing.landmarks) },
  };
}

/** A unit row for each row of `data`, which it overwrites. */
export function embedVectors(
  workspace: Workspace,
  data: Matrix,
  { metric, smoothing }: Embedding<Matrix | FixedPointMatrix>,
): Matrix {
  const projected = projectCentred(workspace, subtract(data, metric.mean), metric.axes);
  return smoothing ? smoothVectors(workspace, projected, smoothing) : projected;
}
