import * as fc from 'fast-check';
import * as distance from '../src/index.js';
import { isHomogeneous } from '../src/signature/homogeneity.js';
import { signature } from '../src/signature/signature.js';
import { paint, scene, seeds } from './support/scenes.js';

const { ORIENTATION, STRUCTURE, DETAIL_STRUCTURE, LUMA_GRID, signatureValues, seededRandom } = distance;

/** Bit 0 mirrors x, bit 1 mirrors y and bit 2 transposes. */
function orientRaster({ width, height, data }: distance.Raster, orientation: number) {
  const isTransposed = (orientation & 4) !== 0;
  return paint(isTransposed ? height : width, isTransposed ? width : height, (column, row) => {
    const [x, y] = isTransposed ? [row, column] : [column, row];
    const offset =
      3 * ((orientation & 2 ? height - 1 - y : y) * width + (orientation & 1 ? width - 1 - x : x));
    return [...data.subarray(offset, offset + 3)];
  });
}

const extractValues = (raster: distance.Raster) => signatureValues(signature.extract(raster));
const readSpan = (values: Int8Array, { offset, cells }: distance.Span) => [
  ...values.subarray(offset, offset + cells),
];

function applyMap(values: Int8Array, { outputLength, sources, targets, factors }: distance.SparseMap) {
  const output = new Array(outputLength).fill(0);
  sources.forEach((source, index) => (output[targets[index]] += factors[index] * values[source]));
  return output;
}

const INVARIANTS = {
  structure: (values: Int8Array) => readSpan(values, STRUCTURE),
  orientation: (values: Int8Array) => readSpan(values, ORIENTATION),
  appearance: (values: Int8Array) => applyMap(values, distance.mapInvariantAppearance()),
  shape: (values: Int8Array) => applyMap(values, distance.mapInvariantShape()),
};

test.each(Object.entries(INVARIANTS))(
  'invariant %s changes far less by a rotation than between images',
  async (_, read) => {
    const check = (seed: number, orientation: number) => {
      const raster = scene(seed, 64, 48);
      const [own, oriented, other] = [raster, orientRaster(raster, orientation), scene(seed + 1, 64, 48)].map(
        (input) => read(extractValues(input)),
      );
      const measureChange = (values: number[]) =>
        Math.hypot(...values.map((value, index) => value - own[index]));
      expect(measureChange(oriented)).toBeLessThan(0.35 * measureChange(other));
    };
    await fc.assert(fc.property(seeds, fc.integer({ min: 1, max: 7 }), check), { seed: 4, numRuns: 12 });
  },
);

test('the luma grid of a ramp is that ramp, at any size, brightness and contrast', () => {
  const readRow = (width: number, gain: number) =>
    readSpan(extractValues(paint(width, 30, (x) => Array(3).fill(20 + (gain * x) / width))), LUMA_GRID).slice(
      1,
      23,
    );
  const deviation = Math.sqrt((24 ** 2 - 1) / 12);
  for (const row of [readRow(96, 200), readRow(57, 90)])
    row.forEach((value, index) =>
      expect(Math.abs(value - (20 * (index - 10.5)) / deviation)).toBeLessThan(1.2),
    );
  expect(new Set(readRow(40, 0))).toEqual(new Set([0]));
});

test('detail has the moments that it would have as a raster of its own, and is zero if absent', () => {
  const [raster, detail] = [scene(1), scene(2)];
  expect(readSpan(extractValues({ ...raster, detail }), DETAIL_STRUCTURE)).toEqual(
    readSpan(extractValues(detail), STRUCTURE),
  );
  expect(new Set(readSpan(extractValues(raster), DETAIL_STRUCTURE))).toEqual(new Set([0]));
});

test('a texture is homogeneous, also under uneven light, and an object on a background is not', () => {
  const random = seededRandom(1);
  expect(isHomogeneous(paint(128, 128, (x) => Array(3).fill(x + 20 * random())))).toBe(true);
  expect(
    isHomogeneous(paint(128, 128, (x, y) => Array(3).fill(Math.hypot(x - 60, y - 70) < 35 ? 40 : 220))),
  ).toBe(false);
});
