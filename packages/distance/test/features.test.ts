import * as fc from 'fast-check';
import { binaryPatterns } from '../src/features/binary-patterns.js';
import { colourHistogram } from '../src/features/colour-histogram.js';
import { gaborEnergies } from '../src/features/gabor-energies.js';
import { luma } from '../src/features/luma.js';
import type { Raster } from '../src/index.js';
import { paint, scene, scenes } from './support/scenes.js';

const { cos, sin, exp, hypot, sqrt, min, max, ceil, PI } = Math;

const grey = (width: number, height: number, level: (x: number, y: number) => number) =>
  paint(width, height, (x, y) => new Array(3).fill(level(x, y)));

const nonzero = (values: Float64Array) => [...values.entries()].filter(([, value]) => value !== 0);

test('rgb has the shares of 32 bins a channel', () => {
  const picture = paint(4, 1, (x) => (x === 0 ? [7, 8, 255] : [0, 16, 248]));
  expect(nonzero(colourHistogram(picture))).toEqual([
    [0, 1],
    [33, 0.25],
    [34, 0.75],
    [95, 1],
  ]);
});

describe('lbp', () => {
  test('has 16 cells of 59 bins, each of unit length, and uses every bin', () => {
    const values = binaryPatterns(scene(2, 200, 200));
    const cells = Array.from({ length: 16 }, (_, cell) => values.subarray(59 * cell, 59 * (cell + 1)));
    expect(values).toHaveLength(944);
    for (const cell of cells) expect(hypot(...cell)).toBeCloseTo(1, 10);
    expect(new Set(nonzero(values).map(([at]) => at % 59)).size).toBe(59);
  });

  test('puts a flat patch and a checkerboard in their bins and cells', () => {
    const values = binaryPatterns(grey(32, 32, (x, y) => (y >= 12 && (x + y) % 2 === 0 ? 200 : 50)));
    const [allSet, notUniform] = [57, 58];
    expect(nonzero(values.subarray(59, 2 * 59))).toEqual([[allSet, 1]]);
    expect(nonzero(values.subarray(9 * 59, 10 * 59))).toEqual([
      [allSet, expect.closeTo(Math.SQRT1_2)],
      [notUniform, expect.closeTo(Math.SQRT1_2)],
    ]);
  });

  test('does not change with brightness', () => {
    const levels = luma(scene(1));
    const [dark, bright] = [0, 100].map((offset) =>
      grey(48, 40, (x, y) => (levels[48 * y + x] >> 1) + offset),
    );
    expect(binaryPatterns(bright)).toEqual(binaryPatterns(dark));
  });
});

describe('gabor', () => {
  /** The two-dimensional filter, applied directly. */
  function textbook(raster: Raster, wavelength: number, angle: number): number[] {
    const { width, height } = raster;
    const levels = luma(raster);
    const mean = (values: ArrayLike<number>) => Array.from(values).reduce((a, b) => a + b) / values.length;
    const [sigma, brightness] = [0.56 * wavelength, mean(levels)];
    const radius = ceil(3 * sigma);
    const magnitudes = Array.from(levels, (_, at) => {
      let [real, imaginary] = [0, 0];
      for (let down = -radius; down <= radius; down++) {
        for (let across = -radius; across <= radius; across++) {
          const x = min(max((at % width) + across, 0), width - 1);
          const y = min(max(((at / width) | 0) + down, 0), height - 1);
          const weight = exp(-(across ** 2 + down ** 2) / (2 * sigma ** 2)) / (2 * PI * sigma ** 2);
          const phase = (2 * PI * (across * cos(angle) + down * sin(angle))) / wavelength;
          real += weight * cos(phase) * (levels[y * width + x] - brightness);
          imaginary += weight * sin(phase) * (levels[y * width + x] - brightness);
        }
      }
      return hypot(real, imaginary);
    });
    const average = mean(magnitudes);
    return [average, sqrt(mean(magnitudes.map((magnitude) => (magnitude - average) ** 2)))];
  }

  test('matches its textbook twin', async () => {
    const property = fc.property(scenes(14), (raster) => {
      const expected = [3, 6].flatMap((wavelength) =>
        [0, 1, 2, 3].flatMap((step) => textbook(raster, wavelength, (step * PI) / 4)),
      );
      expect(gaborEnergies(raster)).toEqual(expected.map((value) => expect.closeTo(value, 3)));
    });
    await fc.assert(property, { seed: 7, numRuns: 6 });
  });

  test('responds most in the filter that fits the stripes', () => {
    const values = gaborEnergies(grey(64, 64, (_, y) => 128 + 100 * sin((2 * PI * y) / 6)));
    expect(values.indexOf(max(...values))).toBe(2 * (4 + 2));
  });
});
