import * as fc from 'fast-check';
import { nativeSize, workingSize } from '../src/geometry.js';
import { checkView, MAX_NATIVE_PIXELS, tileRegions, viewKey } from '../src/index.js';
import { ImageFile } from '../src/image-file.js';
import { regionBox } from '../src/base/region.js';
import { decode, difference, image, scene, tiff } from './images.js';

const sides = fc.integer({ min: 1, max: 20_000 });

test('the working raster has the working area, and the aspect up to a bound', async () => {
  await fc.assert(
    fc.property(sides, sides, (width, height) => {
      const size = workingSize({ width, height }, 128);
      expect((size.width * size.height) / 128 ** 2).toBeCloseTo(1, 1);
      expect(Math.min(size.width, size.height)).toBeGreaterThanOrEqual(16);
      const aspect = Math.max(1 / 64, Math.min(64, width / height));
      expect(size.width / size.height / aspect).toBeCloseTo(1, 1);
    }),
    { seed: 3 },
  );
});

test('the native size is bounded', () => {
  expect(nativeSize({ width: 2000, height: 1500 })).toEqual({ width: 2000, height: 1500 });
  const { width, height } = nativeSize({ width: 8000, height: 2000 });
  expect([width * height, width / height]).toEqual([MAX_NATIVE_PIXELS, 4]);
});

test('tiles cover an image exactly once', async () => {
  const counts = fc.integer({ min: 1, max: 12 });
  await fc.assert(
    fc.property(counts, fc.integer({ min: 12, max: 5000 }), (columns, width) => {
      const boxes = tileRegions(columns, 1).map((region) => regionBox(region, { width, height: 1 }));
      expect([...boxes.map((box) => box.left), width]).toEqual([
        0,
        ...boxes.map((box) => box.left + box.width),
      ]);
    }),
    { seed: 4, numRuns: 1000 },
  );
});

test('a region equals the same crop saved as a file', async () => {
  const source = () => image(scene(120, 80));
  const crop = await source().extract({ left: 60, top: 20, width: 30, height: 40 }).png().toBuffer();
  const region = { left: 0.5, top: 0.25, width: 0.25, height: 0.5 };
  for (const view of [{}, { mode: 'patches' }]) {
    const part = await decode(await source().png().toBuffer(), view, 'working', region);
    expect(difference(part, await decode(crop, view, 'working'))).toBe(0);
  }
});

test('patches keep a fine texture that shrinking erases, and come from all over the image', async () => {
  const side = 1024;
  const stripes = Uint8Array.from(
    { length: side * side },
    (_, at) => (at % 2) * 100 + 50 * Math.floor(at / side / 256),
  );
  const bytes = tiff(side, side, stripes);
  const mosaic = await decode(bytes, { mode: 'patches' }, 'working');
  const pair = ({ data }, row) => [data[(row * 128 + 64) * 3], data[(row * 128 + 65) * 3]];
  expect([mosaic.width, mosaic.height]).toEqual([128, 128]);
  expect([0, 32, 64, 96].flatMap((row) => pair(mosaic, row))).toEqual([0, 100, 50, 150, 100, 200, 150, 250]);
  const [left, right] = pair(await decode(bytes, {}, 'working'), 10);
  expect(Math.abs(left - right)).toBeLessThan(2);
});

const photo = scene(300, 200);
test.each([
  ['JPEG', () => image(photo).jpeg()],
  ['turned JPEG', () => image(photo).withMetadata({ orientation: 6 }).jpeg()],
  ['grey JPEG', () => image(photo).toColourspace('b-w').jpeg()],
  ['CMYK JPEG', () => image(photo).toColourspace('cmyk').jpeg()],
  ['profiled PNG', () => image(photo).withIccProfile('p3').png()],
  ['half-clear PNG', () => image(photo).ensureAlpha(0.5).png()],
  ['WebP', () => image(photo).webp()],
  ['Lab TIFF', () => image(photo).toColourspace('labs').tiff({ compression: 'none' })],
])('a raster of a %s does not depend on the others that are asked with it', async (_, make) => {
  const bytes = await make().toBuffer();
  const sizes = ['native', 'working', 16, 50, 51, 64, 400] as const;
  const together = await (await ImageFile.open(bytes)).rasters(sizes);
  for (const [index, size] of sizes.entries()) {
    expect([size, Buffer.compare(together[index].data, (await decode(bytes, {}, size)).data)]).toEqual([
      size,
      0,
    ]);
  }
});

test('views have equal keys only if they are equal', () => {
  expect([viewKey(), viewKey({ size: 128, mode: 'whole' })]).toEqual(['', '']);
  const views: any[] = [{}, { size: 64 }, { mode: 'patches' }, { window: [0, 1] }, { window: [0, 2] }];
  expect(new Set(views.map((view) => viewKey(view))).size).toBe(views.length);
});

test.each([{ size: 4 }, { size: 5000 }, { size: 64.5 }, { window: [5, 5] }, { window: [0, NaN] }])(
  '%j is refused',
  (view: any) => {
    expect(() => checkView(view)).toThrow(/Expected/);
  },
);
