import * as fc from 'fast-check';
import sharp from 'sharp';
import { COPY_DISTANCE, copyDistance } from '../src/copy/distance.js';
import { fingerprint } from '../src/copy/fingerprint.js';
import { OutlineTable } from '../src/copy/outline-table.js';
import { createOrientationMap } from '../src/copy/geometry.js';
import { computeAnchorOutlines, computeProbeOutlines } from '../src/copy/outline.js';
import { CROP_INTERVALS, CROPS } from '../src/copy/probes.js';
import { mapPoint } from '../src/keypoints/homography.js';
import { darkFrame, discs, edited, EDITS, mark, page, squeezed } from './support/copies.js';
import { scene, seeds } from './support/scenes.js';

const { abs, cos, floor, hypot, max, PI, SQRT2 } = Math;
const print = async (image: Buffer) => fingerprint.extract(await squeezed(image));
const distance = async (x: Buffer, y: Buffer) => copyDistance(await print(x), await print(y));
const edits = Object.keys(EDITS) as (keyof typeof EDITS)[];

test.each(edits)('a %s copy is a copy, and the same edit of another image is not', async (edit) => {
  const original = await discs(1);
  expect(await distance(original, await edited(original, edit))).toBeLessThan(COPY_DISTANCE);
  expect(await distance(original, await edited(await discs(2), edit))).toBeGreaterThan(3 * COPY_DISTANCE);
});

test('a copy survives three edits', async () => {
  const property = fc.property(
    seeds,
    fc.subarray(edits, { minLength: 3, maxLength: 3 }),
    async (seed, some) => {
      const original = await discs(seed);
      const copy = await edited(
        original,
        ...some.toSorted((a, b) => Number(b === 'cropped') - Number(a === 'cropped')),
      );
      expect(await distance(original, copy)).toBeLessThan(COPY_DISTANCE);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test.each([
  ['pages of text', page],
  ['dark frames', darkFrame],
  ['nearly empty images', mark],
])('two %s are not copies', async (_, make) => {
  const [first, ...others] = await Promise.all([1, 2, 3, 4].map((seed) => make(seed)));
  for (const other of others) expect(await distance(first, other)).toBeGreaterThan(2 * COPY_DISTANCE);
});

test('a page of text and a nearly empty image still have copies', async () => {
  const [text, plain] = [await page(1), await mark(1)];
  expect(await distance(text, await edited(text, 'turned', 'recompressed'))).toBeLessThan(COPY_DISTANCE);
  expect(await distance(plain, await sharp(plain).jpeg({ quality: 90 }).toBuffer())).toBeLessThan(
    COPY_DISTANCE,
  );
});

test('nearly equal stripes are copies, though they have no corners, but one straight edge is no evidence', async () => {
  const createStripes = (levels: number[]) =>
    sharp(
      Uint8Array.from({ length: 100 * 100 }, (_, pixel) => levels[floor((pixel * levels.length) / 100 ** 2)]),
      { raw: { width: 100, height: 100, channels: 1 } },
    )
      .png()
      .toBuffer();
  const compareBrightened = async (levels: number[]) =>
    distance(await createStripes(levels), await createStripes(levels.map((level) => level + 1)));
  expect(await compareBrightened([70, 160, 140, 200, 30, 140, 0, 60, 190, 240])).toBeLessThan(COPY_DISTANCE);
  expect(await compareBrightened([70, 70, 160])).toBeGreaterThan(COPY_DISTANCE);
});

test('the same shapes in other colours are no copy', async () => {
  const original = await discs(1);
  expect(await distance(original, await sharp(original).modulate({ hue: 150 }).toBuffer())).toBeGreaterThan(
    COPY_DISTANCE,
  );
});

describe('the kernels', () => {
  const features = fingerprint.extract(scene(7, 64, 64));

  /** The weighted cosine transform of a box of the image at half size, by the midpoint rule. */
  function textbookOutline({ across, down }: (typeof CROPS)[0]): number[] {
    const steps = 20_000;
    const cosines = ([start, end]: readonly number[], frequency: number) => {
      const sums = new Array(32).fill(0);
      for (let step = 0.5; step < steps; step++) {
        sums[floor(32 * (start + ((end - start) * step) / steps))] +=
          (frequency ? SQRT2 : 1) * cos((PI * frequency * step) / steps);
      }
      return sums;
    };
    const waves = Array.from({ length: 49 }, (_, at) => [at % 7, floor(at / 7)]);
    const values = waves
      .sort(([a, b], [c, d]) => a * a + b * b - c * c - d * d)
      .slice(1)
      .map(([u, v]) => {
        const [xs, ys] = [cosines(CROP_INTERVALS[across], u), cosines(CROP_INTERVALS[down], v)];
        const luma = features.subarray(0, 4096);
        return (
          hypot(u, v) * luma.reduce((sum, value, at) => sum + value * xs[(at % 64) >> 1] * ys[at >> 7], 0)
        );
      });
    return values.map((value) => (127 * value) / hypot(...values));
  }

  test.each([0, 3, 47, 99, 200, CROPS.length - 1])(
    'give the outline of crop %i that its definition gives',
    (crop) => {
      const outline = computeProbeOutlines(features).subarray(48 * crop);
      expect(max(...textbookOutline(CROPS[crop]).map((value, at) => abs(value - outline[at])))).toBeLessThan(
        1,
      );
    },
  );

  test('turn an outline as its image turns', () => {
    const outlines = computeAnchorOutlines(features);
    for (let orientation = 0; orientation < 8; orientation++) {
      const samples = new Uint8Array(4096).map((_, index) => {
        const { x, y } = mapPoint(createOrientationMap(orientation), {
          x: ((index % 64) + 0.5) / 64,
          y: ((index >> 6) + 0.5) / 64,
        });
        return features[64 * floor(64 * y) + floor(64 * x)];
      });
      const turned = computeAnchorOutlines(samples).subarray(0, 48);
      expect(
        max(...turned.map((value, at) => abs(value - outlines[48 * orientation + at]))),
      ).toBeLessThanOrEqual(1);
    }
  });

  test('report exactly the rows whose dot product reaches the bound', async () => {
    const outlines = (count: number) => fc.int8Array({ minLength: 48 * count, maxLength: 48 * count });
    const table = new OutlineTable(6);
    const property = fc.property(
      outlines(6),
      outlines(2),
      fc.integer({ min: -30000, max: 30000 }),
      (rows, crops, least) => {
        const found: number[][] = [];
        table.setRows(rows);
        table.setProbes(crops);
        table.matchRows(1, 1, 5, least, (row, dot) => found.push([row, dot]));
        const dot = (row: number) =>
          crops.subarray(48).reduce((sum, value, at) => sum + value * rows[48 * row + at], 0);
        expect(found).toEqual(
          [1, 2, 3, 4].map((row) => [row, dot(row)]).filter(([, value]) => value >= least),
        );
      },
    );
    await fc.assert(property, { seed: 1 });
  });
});
