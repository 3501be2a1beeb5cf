import { packFloats, unpackFloats } from '../src/features/floats.js';
import { pairDistance, parseMeasure } from '../src/index.js';
import { regionsFeature } from '../src/regions/regions.js';
import { paint, pictureTable } from './support/scenes.js';

const [RED, BLUE, GREEN] = [
  [255, 0, 0],
  [0, 0, 255],
  [0, 160, 0],
];

function regionsOf(colour: (x: number, y: number) => number[]): number[][] {
  const values = [...unpackFloats(regionsFeature.extract(paint(64, 64, colour)))];
  return Array.from({ length: values.length / 10 }, (_, at) => values.slice(10 * at, 10 * (at + 1))).sort(
    ([a], [b]) => a - b,
  );
}

/** Regions that differ in area and lightness only. */
function greys(...regions: [area: number, lightness: number][]): Uint8Array {
  return packFloats(regions.flatMap((region) => [...region, 0, 0, 0, 0, 0, 1, 1, 1]));
}

test('a picture falls into its colours, with their areas and L*u*v* values', () => {
  const regions = regionsOf((x) => (x < 16 ? RED : BLUE));
  expect(regions.map((region) => region.slice(0, 4))).toEqual(
    [
      [0.25, 53.2, 175, 37.8],
      [0.75, 32.3, -9.4, -130.3],
    ].map((region) => region.map((value) => expect.closeTo(value, 0))),
  );
  expect(regions.map(([area]) => area)).toEqual([0.25, 0.75]);
  expect(regionsOf(() => GREEN)).toHaveLength(1);
});

test('textures of one mean colour are different regions', () => {
  const regions = regionsOf((x, y) => ((x < 16 ? x : y) % 2 === 0 ? [0, 0, 0] : [255, 255, 255]));
  expect(regions.map(([area]) => area)).toEqual([0.25, 0.75]);
});

test('a disc has the least inertia, and a bar more', () => {
  const [disc] = regionsOf((x, y) => (Math.hypot((x >> 2) - 8, (y >> 2) - 8) < 5 ? RED : BLUE));
  const [bar] = regionsOf((x) => (x < 4 ? RED : BLUE));
  expect(disc.slice(7)).toEqual(new Array(3).fill(expect.closeTo(1, 1)));
  expect(Math.min(...bar.slice(7))).toBeGreaterThan(2);
});

test('irm pairs the nearest regions first, with the area that both have left', async () => {
  const distance = await pairDistance(
    parseMeasure('irm'),
    greys([0.75, 10], [0.25, 50]),
    greys([0.5, 12], [0.5, 45]),
  );
  expect(distance).toBeCloseTo(0.5 * 2 + 0.25 * 5 + 0.25 * 35);
});

test("ufm averages each region's best overlap by area, in both directions", async () => {
  const distance = await pairDistance(
    parseMeasure('ufm'),
    greys([0.75, 10], [0.25, 50]),
    greys([0.5, 12], [0.5, 45]),
  );
  const overlap = (gap: number) => (40 + 33) / (40 + 33 + gap);
  const similarity = ((0.75 + 0.5) * overlap(2) + (0.25 + 0.5) * overlap(5)) / 2;
  expect(distance).toBeCloseTo(0.9 * (1 - similarity), 6);
});

test.each(['irm', 'ufm'])('%s finds a thing that has moved', async (name) => {
  const square = (left: number, colour: number[]) =>
    paint(128, 128, (x, y) => (x >= left && x < left + 48 && y >= 40 && y < 88 ? colour : BLUE));
  const [[, moved, recoloured]] = await pictureTable(name, [
    square(8, RED),
    square(72, RED),
    square(8, GREEN),
  ]);
  expect(moved).toBeLessThan(recoloured / 5);
});
