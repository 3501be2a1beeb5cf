/**
 * The third stage of the projection, for any matrix of unit vectors. Each vector moves towards its nearest landmarks,
 * which are the sample's vectors, so that noise averages out and groups tighten (database-side augmentation).
 */
import { addScaled, getRow, getRows, normalise, type Matrix } from '@kolmo/core/math';
import type { FixedPointMatrix, Neighbours, Workspace } from '../algebra/workspace.js';
import { MAX_NEIGHBOUR_COUNT, weighEdge } from './neighbour-weights.js';

/** The factor of the landmarks' weights at full coverage. The vector itself has the weight 1. */
const STRENGTH = 2;

/** A landmark within this squared distance is the image itself. */
const SELF_SQUARE = 2e-4;

export interface Smoothing<Landmarks = Matrix> {
  readonly landmarks: Landmarks;
  /** The landmarks' own nearest neighbours. */
  readonly graph: Neighbours;
  /** What a vector moves towards, for each landmark: that landmark after smoothing. */
  readonly targets: Matrix;
  readonly strength: number;
}

/** Smooths the unit rows of `vectors` in place. */
export function smoothVectors(
  workspace: Workspace,
  vectors: Matrix,
  { landmarks, graph, targets, strength }: Smoothing<Matrix | FixedPointMatrix>,
): Matrix {
  const { count } = graph;
  if (count < 2) return vectors;
  const [nearest, squares] = [new Int32Array(count), new Float32Array(count)];
  getRows(workspace.dots(vectors, landmarks)).forEach((cosines, row) => {
    squares.fill(4);
    nearest.fill(0);
    let minCosine = -1;
    for (let landmark = 0; landmark < cosines.length; landmark++) {
      if (cosines[landmark] <= minCosine) continue;
      const square = 2 - 2 * cosines[landmark];
      if (square < SELF_SQUARE) continue;
      let rank = count - 1;
      for (; rank > 0 && squares[rank - 1] > square; rank--) {
        squares[rank] = squares[rank - 1];
        nearest[rank] = nearest[rank - 1];
      }
      squares[rank] = square;
      nearest[rank] = landmark;
      minCosine = 1 - squares[count - 1] / 2;
    }
    const vector = getRow(vectors, row);
    for (let rank = 0; rank < count - 1; rank++) {
      const weight = weighEdge(graph, nearest[rank], rank, squares[rank], squares[count - 1]);
      addScaled(vector, getRow(targets, nearest[rank]), strength * weight);
    }
    normalise(vector);
  });
  return vectors;
}

/** `landmarks` has the sample's unit vectors. `coverage` is that of `EmbeddingOptions`. */
export function fitSmoothing(workspace: Workspace, landmarks: Matrix, coverage: number): Smoothing {
  // In a small sample, the neighbourhood must stay a small part of the whole.
  const count = Math.min(MAX_NEIGHBOUR_COUNT + 1, Math.floor(landmarks.rows / 8));
  const graph = workspace.neighbours(workspace.dots(landmarks, landmarks), count);
  const copy = { ...landmarks, values: landmarks.values.slice() };
  const firstPass = { landmarks, graph, targets: landmarks, strength: STRENGTH * coverage };
  return { ...firstPass, targets: smoothVectors(workspace, copy, firstPass) };
}
