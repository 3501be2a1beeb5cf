import { dot, stackRows } from '@kolmo/core/math';
import { seededRandom } from '@kolmo/distance';
import * as fc from 'fast-check';
import { GRAPH } from '../src/rerank/diffusion.js';
import { WalkKernel } from '../src/rerank/walks.js';

const DIMENSIONS = 13;
const kernel = new WalkKernel();

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const toUnit = (vector: number[]) => vector.map((value) => value / (Math.hypot(...vector) || 1));
const readRows = (matrix, count: number) =>
  Array.from({ length: count }, (_, row) => Array.from(kernel.viewRow(matrix, row)));
const getMaxDifference = (a: number[][], b: number[][]) =>
  Math.max(...a.map((row, i) => Math.max(...row.map((value, j) => Math.abs(value - b[i][j])))));

/** Points around three centres, and some outliers. A small `spread` makes the clusters nearly disconnected. */
function createPoints(size: number, spread: number, seed: number) {
  const random = seededRandom(seed);
  const createVector = (radius: number) =>
    Array.from({ length: DIMENSIONS }, () => radius * (2 * random() - 1));
  const centres = [0, 1, 2].map(() => createVector(60));
  return Array.from({ length: size }, (_, index) =>
    createVector(index % 29 === 28 ? 60 : spread).map((value, column) =>
      Math.round(value + centres[index % 3][column]),
    ),
  );
}

/** I − αS from its definition. */
function buildSystem(products: number[][]) {
  const { neighbourCount, scaleNeighbourCount, minSquare, sharpness, oneSidedFactor, background, alpha } =
    GRAPH;
  const nodes = [...products.keys()];
  const getSquare = (i: number, j: number) =>
    Math.fround(Math.fround(products[i][i] + products[j][j]) - 2 * products[i][j]);
  const neighbours = nodes.map((i) =>
    nodes
      .filter((j) => j !== i)
      .sort((a, b) => getSquare(i, a) - getSquare(i, b))
      .slice(0, neighbourCount),
  );
  const scales = neighbours.map((list, i) => {
    const squares = list.slice(0, scaleNeighbourCount).map((j) => getSquare(i, j));
    return Math.sqrt(Math.max(minSquare, sum(squares) / (squares.length || 1)));
  });
  const weights = nodes.map((i) =>
    nodes.map((j) => {
      const factor = [0, oneSidedFactor, 1][+neighbours[i].includes(j) + +neighbours[j].includes(i)];
      return factor * Math.exp(sharpness * (1 - getSquare(i, j) / (scales[i] * scales[j])));
    }),
  );
  const degrees = weights.map((row) => sum(row) + background * nodes.length);
  return weights.map((row, i) =>
    row.map((weight, j) => +(i === j) - (alpha * weight) / Math.sqrt(degrees[i] * degrees[j])),
  );
}

/** Gauss–Jordan elimination, which needs no pivoting for a positive definite matrix. */
function invertMatrix(matrix: number[][]) {
  const rows = matrix.map((row, i) => [...row, ...row.map((_, j) => +(i === j))]);
  rows.forEach((_, pivot) => {
    rows[pivot] = rows[pivot].map((value) => value / rows[pivot][pivot]);
    rows.forEach((row, i) => {
      if (i !== pivot) rows[i] = row.map((value, j) => value - row[pivot] * rows[pivot][j]);
    });
  });
  return rows.map((row) => row.slice(matrix.length));
}

test('the walks of a graph equal the inverse of its textbook system', async () => {
  const checkWalks = (size: number, spread: number, seed: number) =>
    kernel.scoped(() => {
      const points = createPoints(size, spread, seed).map(toUnit);
      const products = kernel.multiplyNodes(kernel.loadNodes(stackRows(points, DIMENSIONS)));
      const walks = kernel.computeWalks(products, GRAPH);
      const rows = readRows(walks, size);
      const expected = invertMatrix(buildSystem(readRows(products, size))).map(toUnit);
      expect(getMaxDifference(rows.map(toUnit), expected)).toBeLessThan(1e-3);
      const vector = points.map(([value]) => value);
      const components = Array.from(kernel.projectOntoRows(walks, new Float32Array(vector)));
      expect(getMaxDifference([components], [rows.map((row) => dot(toUnit(row), vector))])).toBeLessThan(
        1e-4,
      );
    });
  const examples = [1, 2, 8, 9, 16, 17, 201].map((size) => [size, 30, 1]);
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 90 }), fc.constantFrom(1, 5, 60), fc.nat(), checkWalks),
    {
      seed: 11,
      numRuns: 30,
      examples,
    },
  );
});

test('the products of byte vectors are their cosines, whatever follows each in memory', () => {
  const points = [...createPoints(21, 60, 3), Array(DIMENSIONS).fill(0)];
  const values = new Int8Array(points.flatMap((point) => [...point, 99, 99, 99]));
  const offsets = Uint32Array.from(points.keys(), (index) => 16 * index);
  const expected = points.map((a) => points.map((b) => dot(toUnit(a), toUnit(b))));
  for (const rowCount of [1, 6, points.length]) {
    const products = kernel.multiplyNodes(
      kernel.loadNodes({ values, offsets, dimensions: DIMENSIONS }),
      rowCount,
    );
    expect(getMaxDifference(readRows(products, rowCount), expected)).toBeLessThan(1e-6);
  }
});
