import { dot, getRows, normalise, stackRows, type Matrix } from '@kolmo/core/math';
import { seededRandom } from '@kolmo/distance';
import * as fc from 'fast-check';
import { principalAxes } from '../src/algebra/principal.js';
import { Workspace } from '../src/algebra/workspace.js';
import { readCursor, writeCursor } from '../src/ranking/cursor.js';
import { IdMap } from '../src/snapshot/id-map.js';

const { abs, floor, max } = Math;
const seeded = { seed: 11, numRuns: 25 };
const size = fc.integer({ min: 1, max: 40 });
const workspace = new Workspace();

const randomRows = (rows: number, columns: number, random: () => number) =>
  Array.from({ length: rows }, () => Array.from({ length: columns }, () => random() - 0.5));
const transposed = (rows: number[][]) => rows[0].map((_, column) => rows.map((row) => row[column]));
const dots = (a: number[][], b: number[][]) => a.map((x) => b.map((y) => dot(x, y)));
const plain = (matrix: Matrix) => getRows(matrix).map((row) => Array.from(row));
const createMatrix = (rows: number[][]) => stackRows(rows, rows[0].length);
const identity = (count: number) =>
  Array.from({ length: count }, (_, i) => Array.from({ length: count }, (_, j) => +(i === j)));

function expectNear(actual: number[][], expected: number[][], tolerance = 2e-3) {
  expect([actual.length, actual[0].length]).toEqual([expected.length, expected[0].length]);
  expect(max(...actual.flatMap((row, i) => row.map((value, j) => abs(value - expected[i][j]))))).toBeLessThan(
    tolerance,
  );
}

test('products equal the textbook ones', async () => {
  const check = (rows: number, others: number, columns: number, seed: number) => {
    const random = seededRandom(seed);
    const [a, b] = [randomRows(rows, columns, random), randomRows(others, columns, random)];
    expectNear(plain(workspace.dots(createMatrix(a), createMatrix(b))), dots(a, b));
    expectNear(plain(workspace.multiply(createMatrix(a), createMatrix(transposed(b)))), dots(a, b));
    expectNear(plain(workspace.scatter(createMatrix(a))), dots(transposed(a), transposed(a)));
  };
  await fc.assert(fc.property(size, size, size, fc.nat(), check), seeded);
});

test('the factors of a matrix have the properties that define them', async () => {
  const check = (count: number, seed: number) => {
    const data = randomRows(count, count + 20, seededRandom(seed));
    const products = dots(data, data);
    const whitening = plain(workspace.whiten(createMatrix(products), 0));
    expectNear(dots(dots(whitening, products), whitening), identity(count));
    const basis = plain(workspace.orthonormalise(createMatrix(data)));
    expectNear(dots(dots(data, basis), transposed(basis)), data);
    expectNear(dots(basis, basis), identity(count));
    const vectors = workspace.decompose(createMatrix(products), 0);
    expectNear(dots(transposed(plain(vectors)), transposed(plain(vectors))), products);
    getRows(vectors).forEach(normalise);
    expectNear(dots(plain(vectors), plain(vectors)), identity(count), 0.02);
  };
  await fc.assert(fc.property(size, fc.nat(), check), seeded);
});

test('principal axes are the directions of most variance, and no more than the data has', () => {
  const data = randomRows(400, 30, seededRandom(1)).map((row) =>
    row.map((value, at) => value * ({ 7: 9, 2: 3, 20: 1 }[at] ?? 0)),
  );
  const axes = principalAxes(workspace, createMatrix(data), 10, 1);
  expect(axes.map(({ direction }) => direction.findIndex((value) => abs(value) > 0.98))).toEqual([7, 2, 20]);
  expect(axes[0].variance / (81 / 12)).toBeCloseTo(1, 0);
});

test('neighbours equal those of a full sort, ties included', async () => {
  const check = (count: number, wanted: number, seed: number) => {
    const points = randomRows(count, 3, seededRandom(seed)).map((row) =>
      row.map((value) => floor(8 * value)),
    );
    const products = dots(points, points);
    const expected = points.flatMap((_, i) => {
      const square = (j: number) => products[i][i] + products[j][j] - 2 * products[i][j];
      return [...points.keys()]
        .filter((j) => j !== i)
        .sort((a, b) => square(a) - square(b))
        .slice(0, wanted);
    });
    expect([...workspace.neighbours(createMatrix(products), wanted).rows]).toEqual(expected);
  };
  await fc.assert(
    fc.property(fc.integer({ min: 1, max: 200 }), fc.integer({ min: 0, max: 16 }), fc.nat(), check),
    seeded,
  );
});

test('a cursor holds its ids, and any other text is refused or read as ids', async () => {
  const ids = fc.uniqueArray(fc.integer({ min: 1, max: 2 ** 31 - 1 }));
  const check = (seen: number[], page: number[], text: string) => {
    const { seenIds, maxScore } = readCursor(writeCursor(seen, page, 1 / 3e7));
    expect([[...seenIds], maxScore]).toEqual([[...seen, ...page].sort((a, b) => a - b), 1 / 3e7]);
    try {
      expect(readCursor(text).seenIds.length).toBeLessThan(1000);
    } catch (error) {
      expect(error).toMatchObject({ code: 'INVALID_CURSOR' });
    }
  };
  await fc.assert(fc.property(ids, ids, fc.oneof(fc.string(), fc.base64String()), check), {
    ...seeded,
    numRuns: 200,
  });
});

test('an IdMap equals a Map', async () => {
  const id = fc.oneof(fc.integer({ min: 1, max: 40 }), fc.integer({ min: 1, max: 2 ** 31 - 1 }));
  const check = (storedIds: number[], otherIds: number[]) => {
    const map = new IdMap(storedIds.length, -2);
    storedIds.forEach((id, index) => map.set(id, index));
    for (const id of [...storedIds, ...otherIds])
      expect(map.get(id)).toBe(storedIds.includes(id) ? storedIds.lastIndexOf(id) : -2);
  };
  await fc.assert(fc.property(fc.array(id, { size: 'medium' }), fc.array(id), check), seeded);
});
