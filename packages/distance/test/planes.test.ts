import * as fc from 'fast-check';
import { seededRandom } from '@kolmo/distance';
import { refineMap } from '../src/copy/align.js';
import {
  createOrientationMap,
  findOrientation,
  findOverlapRegion,
  IDENTITY,
  visitSamples,
} from '../src/copy/geometry.js';
import { PlaneKernel } from '../src/copy/planes.js';
import { invertHomography, mapPoint } from '../src/keypoints/homography.js';
import { seeds } from './support/scenes.js';

const { abs, floor, max, min, sin } = Math;
const kernel = new PlaneKernel();
const sizes = fc.record({ width: fc.integer({ min: 2, max: 13 }), height: fc.integer({ min: 2, max: 13 }) });
const createMaps = (range: number) =>
  fc
    .array(fc.integer({ min: -99, max: 99 }), { minLength: 6, maxLength: 6 })
    .map((steps) => IDENTITY.map((value, index) => value + (range * (steps[index] ?? 0)) / 101));

function createNoise(seed: number, { width, height }) {
  const random = seededRandom(seed);
  const bytes = new Uint8Array(width * height).map(() => 256 * random());
  const getSample = (x: number, y: number) =>
    bytes[max(0, min(height - 1, y)) * width + max(0, min(width - 1, x))];
  return { plane: kernel.loadPlane(bytes, { width, height }), getSample };
}

function getMaxError(plane, getExpected: (x: number, y: number) => number) {
  return max(
    ...kernel
      .viewSamples(plane)
      .map((value, index) => abs(value - getExpected(index % plane.width, floor(index / plane.width)))),
  );
}

test('blur is the 3 × 3 filter with repeated edges', async () => {
  const property = fc.property(seeds, sizes, (seed, size) => {
    const { plane, getSample } = createNoise(seed, size);
    kernel.blur(plane, 0.25, 0.1);
    const filterRow = (x: number, y: number) =>
      (getSample(x - 1, y) + 2 * getSample(x, y) + getSample(x + 1, y)) / 4;
    expect(
      getMaxError(
        plane,
        (x, y) => 0.1 * filterRow(x, y - 1) + 0.8 * filterRow(x, y) + 0.1 * filterRow(x, y + 1),
      ),
    ).toBeLessThan(0.01);
  });
  await fc.assert(property, { seed: 1 });
});

test('warp interpolates bilinearly between the centres of samples', async () => {
  const property = fc.property(seeds, sizes, sizes, createMaps(0.5), (seed, size, outputSize, map) => {
    const { plane, getSample } = createNoise(seed, size);
    const interpolate = (column: number, row: number) => {
      const point = mapPoint(map, {
        x: (column + 0.5) / outputSize.width,
        y: (row + 0.5) / outputSize.height,
      });
      const [x, y] = [point.x * size.width - 0.5, point.y * size.height - 0.5];
      const getRow = (top: number) =>
        getSample(floor(x), top) * (1 - x + floor(x)) + getSample(floor(x) + 1, top) * (x - floor(x));
      return getRow(floor(y)) * (1 - y + floor(y)) + getRow(floor(y) + 1) * (y - floor(y));
    };
    expect(getMaxError(kernel.warp(plane, map, kernel.createPlane(outputSize)), interpolate)).toBeLessThan(
      0.6,
    );
  });
  await fc.assert(property, { seed: 1 });
});

test('an overlap has exactly the samples that map into the other image', async () => {
  const property = fc.property(sizes, createMaps(0.5), ({ width, height }, map) => {
    const actual: number[] = [];
    visitSamples(findOverlapRegion({ width, height }, map, { inset: 0 }), (index) => actual.push(index));
    const getMargin = (index: number) => {
      const { x, y } = mapPoint(map, {
        x: ((index % width) + 0.5) / width,
        y: (floor(index / width) + 0.5) / height,
      });
      return min(x, y, 1 - x, 1 - y);
    };
    const indices = [...Array(width * height).keys()].filter((index) => abs(getMargin(index)) > 1e-9);
    expect(indices.filter((index) => actual.includes(index))).toEqual(
      indices.filter((index) => getMargin(index) > 0),
    );
  });
  await fc.assert(property, { seed: 1 });
});

test('each orientation is recovered from its map', () => {
  const orientations = [...Array(8).keys()];
  expect(
    orientations.map((orientation) => findOrientation(invertHomography(createOrientationMap(orientation)))),
  ).toEqual(orientations);
});

test('refinement recovers an affine map to a tenth of a sample, despite a change of tone', async () => {
  const size = { width: 64, height: 48 };
  const render = (map, gain: number) => {
    const bytes = new Uint8Array(64 * 48).map((_, index) => {
      const { x, y } = mapPoint(map, { x: ((index % 64) + 0.5) / 64, y: (floor(index / 64) + 0.5) / 48 });
      return gain * (128 + 50 * sin(31 * x + 9 * y * y) + 50 * sin(23 * y - 14 * x * x));
    });
    return kernel.loadPlane(bytes, size);
  };
  const property = fc.property(createMaps(0.008), (expected) => {
    const { map } = refineMap(kernel, render(expected, 0.8), render(IDENTITY, 1), IDENTITY, { inset: 2 });
    expect(max(...map.map((value, index) => 64 * abs(value - expected[index])))).toBeLessThan(0.1);
  });
  await fc.assert(property, { seed: 1, numRuns: 20 });
});
