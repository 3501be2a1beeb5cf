import { splitIntoBatches } from '@kolmo/core';
import { dot, getRows, stackRows, type Matrix } from '@kolmo/core/math';
import { Workspace } from '@kolmo/search/algebra';

const BATCH_SIZE = 256;
/** The neighbourhood is this share of the sample, so that a few foreign images do not vouch for each other. */
const NEIGHBOUR_SHARE = 0.05;
export const MIN_NEIGHBOURS = 3;
/** Squared distances are counted in 8 bins an octave from this one up, which selects the nearest without a sort. */
const MIN_SQUARE = 2 ** -14;
const BIN_COUNT = 8 * 17;

export interface PointList {
  readonly ids: Uint32Array;
  readonly vectors: Matrix;
}

/** For each row: the logarithm of its mean squared distance to its neighbours in the sample, and their mean of `values`. */
export function measureNeighbourhoods(
  { ids, vectors }: PointList,
  { ids: sampleIds, vectors: sample }: PointList,
  values: Float64Array = new Float64Array(sampleIds.length),
): Float64Array[] {
  const workspace = new Workspace();
  const loadedSample = workspace.loadMatrix(sample);
  const norms = Float32Array.from(getRows(sample), (row) => dot(row, row));
  const neighbourCount = Math.min(
    sample.rows - 1,
    Math.max(MIN_NEIGHBOURS, Math.round(NEIGHBOUR_SHARE * sample.rows)),
  );
  const squares = new Float32Array(sample.rows + 1).fill(MIN_SQUARE);
  const bits = new Int32Array(squares.buffer);
  const [counts, squareSums, valueSums] = [0, 1, 2].map(() => new Float64Array(BIN_COUNT));
  const [logSquares, meanValues] = [0, 1].map(() => new Float64Array(ids.length));
  let position = 0;
  for (const rows of splitIntoBatches(getRows(vectors), BATCH_SIZE)) {
    for (const [row, products] of getRows(
      workspace.dots(stackRows(rows, vectors.columns), loadedSample),
    ).entries()) {
      const norm = dot(rows[row], rows[row]);
      for (const bins of [counts, squareSums, valueSums]) bins.fill(0);
      for (let index = 0; index < products.length; index++) {
        if (sampleIds[index] === ids[position]) continue;
        squares[index] = Math.max(MIN_SQUARE, norm + norms[index] - 2 * products[index]);
        const bin = Math.min(BIN_COUNT - 1, (bits[index] - bits[products.length]) >> 20);
        counts[bin]++;
        squareSums[bin] += squares[index];
        valueSums[bin] += values[index];
      }
      let squareSum = 0;
      for (let bin = 0, remaining = neighbourCount; remaining > 0; remaining -= counts[bin++]) {
        const share = Math.min(1, remaining / counts[bin]) / neighbourCount;
        squareSum += share * squareSums[bin];
        meanValues[position] += share * valueSums[bin];
      }
      logSquares[position++] = Math.log(squareSum);
    }
  }
  return [logSquares, meanValues];
}
