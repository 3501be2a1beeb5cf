/** Lays out a neighbour graph in the plane. It starts from the principal components, which fix the coarse arrangement. */
import { computeMean, dot, getRows, stackRows, subtract, type Matrix } from '@kolmo/core/math';
import { Kernel, seededRandom } from '@kolmo/distance';
import { principalAxes, Workspace } from '@kolmo/search/algebra';
import { wasm, type Exports } from '../generated/layout.js';
import { findNeighbours } from './neighbours.js';
import { computeEdgeWeights } from './weights.js';

const NEIGHBOUR_COUNT = 16;
const EPOCH_COUNT = 400;
/** At the first and the last epoch. Weak repulsion lets clusters form, and strong repulsion then orders their insides. */
const REPULSION = { first: 0.03, last: 2 };
const LEARNING_RATE = 1;
const AXIS_SAMPLE_SIZE = 2048;
const INITIAL_DEVIATION = 3;
/** It separates equal vectors, which no gradient would. */
const INITIAL_NOISE = 0.01;
/** The floats that `runEpoch` writes after the points. */
const PADDING_LENGTH = 32;

function computeInitialPoints(vectors: Matrix, random: () => number): Float32Array {
  const rows = getRows(vectors);
  const sample = stackRows(rows.slice(0, AXIS_SAMPLE_SIZE), vectors.columns);
  const axes = principalAxes(
    new Workspace(),
    subtract(sample, computeMean(getRows(sample), sample.columns)),
    8,
    3,
  );
  const points = new Float32Array(2 * rows.length + PADDING_LENGTH).map(() => INITIAL_NOISE * random());
  for (const [dimension, { direction }] of axes.slice(0, 2).entries()) {
    const factor = INITIAL_DEVIATION / Math.sqrt(axes[0].variance);
    rows.forEach((vector, row) => (points[2 * row + dimension] += factor * dot(vector, direction)));
  }
  return points;
}

/** Centres the points in the unit square, with one scale for both dimensions. */
function scaleToUnitSquare(points: Float32Array): Float32Array {
  const [min, max] = [Infinity, -Infinity].map((bound) => [bound, bound]);
  points.forEach((value, index) => {
    min[index % 2] = Math.min(min[index % 2], value);
    max[index % 2] = Math.max(max[index % 2], value);
  });
  const side = Math.max(max[0] - min[0], max[1] - min[1]) || 1;
  return points.map((value, index) => 0.5 + (value - (min[index % 2] + max[index % 2]) / 2) / side);
}

/** Returns x and y from 0 to 1 for each row of `vectors`, which have unit length and are in random order. */
export function fitPoints(vectors: Matrix): Float32Array {
  const random = seededRandom(1);
  const neighbours = findNeighbours(vectors, vectors, Math.min(NEIGHBOUR_COUNT, Math.ceil(vectors.rows / 3)));
  const weights = computeEdgeWeights(neighbours);
  const kernel = new Kernel<Exports>(wasm);
  const [pointAddress, rowAddress, weightAddress, creditAddress] = [
    computeInitialPoints(vectors, random),
    neighbours.rows,
    weights,
    weights.map(() => random()),
  ].map((array) => kernel.put(array));
  for (let epoch = 0, randomState = 0x9e3779b9; epoch < EPOCH_COUNT; epoch++) {
    const progress = epoch / EPOCH_COUNT;
    randomState = kernel.exports.runEpoch(
      pointAddress,
      vectors.rows,
      rowAddress,
      weightAddress,
      creditAddress,
      neighbours.count,
      LEARNING_RATE * (1 - progress) ** 3,
      REPULSION.first + (REPULSION.last - REPULSION.first) * progress ** 3,
      randomState,
    );
  }
  return scaleToUnitSquare(kernel.view(Float32Array, pointAddress, 2 * vectors.rows));
}
