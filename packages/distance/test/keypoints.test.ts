import { createHash } from 'node:crypto';
import * as fc from 'fast-check';
import sharp from 'sharp';
import { parseMeasure } from '../src/index.js';
import {
  alignKeypoints,
  countKeypoints,
  exampleKeypointFeature,
  fitHomography,
  invertHomography,
  keypointFeature,
  mapPoint,
  MODELS,
  readKeypoints,
  type Point,
} from '../src/keypoints/index.js';
import { paint, scene, seeds } from './support/scenes.js';
import { decodeRaster, drawShapes, drawText, pasteImage } from './support/shapes.js';

async function alignFiles(example: Buffer, target: Buffer) {
  return alignKeypoints(
    readKeypoints(exampleKeypointFeature.extract(await decodeRaster(example))),
    readKeypoints(keypointFeature.extract(await decodeRaster(target))),
  );
}

function getBounds(polygon: readonly Point[]) {
  const [xs, ys] = [polygon.map(({ x }) => x), polygon.map(({ y }) => y)];
  return [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
}

function expectNear(actual: number[], expected: number[], tolerance: number) {
  expect(Math.max(...actual.map((value, index) => Math.abs(value - expected[index])))).toBeLessThan(
    tolerance,
  );
}

test('a crop is located in its source at any rotation and scale, also mirrored', async () => {
  const crops = fc.record({
    seed: seeds,
    left: fc.integer({ min: 0, max: 180 }),
    top: fc.integer({ min: 0, max: 130 }),
    degrees: fc.integer({ min: 0, max: 359 }),
    scaledWidth: fc.integer({ min: 130, max: 350 }),
    isMirrored: fc.boolean(),
  });
  const property = fc.asyncProperty(crops, async ({ seed, left, top, degrees, scaledWidth, isMirrored }) => {
    const source = await drawShapes(seed);
    const crop = await sharp(source)
      .extract({ left, top, width: 140, height: 110 })
      .resize(scaledWidth)
      .flop(isMirrored)
      .toBuffer();
    const example = await sharp(crop).rotate(degrees).jpeg({ quality: 70 }).toBuffer();
    const { homography, polygon, examplePolygon } = (await alignFiles(example, source))!;
    const centre = mapPoint(homography, { x: 0.5, y: 0.5 });
    expectNear([320 * centre.x, 240 * centre.y], [left + 70, top + 55], 1.5);
    expect(homography[0] * homography[4] < homography[1] * homography[3]).toBe(isMirrored);
    const mapped = examplePolygon.map((corner) => mapPoint(homography, corner));
    expectNear(mapped.flatMap(Object.values), polygon.flatMap(Object.values), 1e-6);
  });
  await fc.assert(property, { seed: 1, numRuns: 12 });
});

test('a photo in a page of text is outlined, in both directions', async () => {
  const photo = await drawShapes(1);
  const screenshot = await pasteImage(await drawText(1, 1000, 800), photo, 500, 200);
  const [inScreenshot, whole] = [
    [0.5, 0.25, 0.82, 0.55],
    [0, 0, 1, 1],
  ];
  const forward = (await alignFiles(screenshot, photo))!;
  expectNear([forward.examplePolygon, forward.polygon].flatMap(getBounds), [...inScreenshot, ...whole], 0.01);
  const backward = (await alignFiles(photo, screenshot))!;
  expectNear(
    [backward.polygon, backward.examplePolygon].flatMap(getBounds),
    [...inScreenshot, ...whole],
    0.01,
  );
});

test('of a crop that was pasted into a page, only the crop is outlined', async () => {
  const photo = await drawShapes(2);
  const crop = await sharp(photo).extract({ left: 80, top: 60, width: 192, height: 144 }).toBuffer();
  const blankPage = await sharp(await drawText(1))
    .linear(0, 255)
    .toBuffer();
  for (const page of [await drawText(1), blankPage]) {
    const { polygon } = (await alignFiles(await pasteImage(page, crop, 300, 200), photo))!;
    expectNear(getBounds(polygon), [0.25, 0.25, 0.85, 0.85], 0.05);
  }
});

test('two collages that share one panel match in that panel', async () => {
  const createCollage = async (panelSeeds: number[]) =>
    sharp(await Promise.all(panelSeeds.map((seed) => drawShapes(seed))), { join: { across: 2 } })
      .png()
      .toBuffer();
  const { polygon } = (await alignFiles(
    await createCollage([1, 2, 3, 4]),
    await createCollage([1, 5, 6, 7]),
  ))!;
  expectNear(getBounds(polygon), [0, 0, 0.5, 0.5], 0.05);
});

test('unrelated images, text pages and images that share only a logo do not match', async () => {
  const logo = await drawShapes(99, 90, 70, 40);
  for (let seed = 0; seed < 8; seed += 2) {
    const [first, second] = await Promise.all([drawShapes(seed), drawShapes(seed + 1)]);
    expect(await alignFiles(first, second)).toBeUndefined();
    const [left, top] = [28 * seed, 20 * seed];
    const branded = [await pasteImage(first, logo, left, top), await pasteImage(second, logo, left, top)];
    expect(await alignFiles(branded[0], branded[1])).toBeUndefined();
    expect(await alignFiles(logo, branded[1])).toBeDefined();
    expect(await alignFiles(await drawText(seed), await drawText(seed + 1))).toBeUndefined();
  }
});

test('blank and tiny images have no keypoints, and match nothing', () => {
  for (const raster of [
    paint(300, 200, () => [90, 90, 90]),
    scene(1, 1, 1),
    scene(1, 7, 900),
    scene(1, 8, 8),
  ]) {
    const feature = keypointFeature.extract(raster);
    expect(countKeypoints(feature)).toBe(0);
    expect(alignKeypoints(readKeypoints(feature), readKeypoints(feature))).toBeUndefined();
  }
});

test('only the same image scores as a copy', async () => {
  const { scoreDistance } = parseMeasure('keypoints');
  for (const [width, height] of [
    [160, 120],
    [280, 200],
    [700, 500],
  ]) {
    const image = await drawShapes(3, width, height);
    const altered = await pasteImage(image, await drawShapes(4, width / 4, height / 4), 10, 10);
    expect(scoreDistance!((await alignFiles(image, image))!.distance)).toBeGreaterThanOrEqual(0.95);
    expect(scoreDistance!((await alignFiles(altered, image))!.distance)).toBeLessThan(0.95);
  }
});

test('the feature has the bytes of its version, whatever the kernel has processed before', () => {
  const computeDigest = () =>
    createHash('sha256')
      .update(keypointFeature.extract(scene(7, 203, 201)))
      .digest('hex');
  const digest = computeDigest();
  keypointFeature.extract(scene(8, 333, 77));
  expect([computeDigest(), keypointFeature.key, digest.slice(0, 16)]).toEqual([
    digest,
    'keypoints/1',
    'a9ad1b82ce44be52',
  ]);
});

test('a fit recovers a homography from exact pairs, and its inverse maps them back', async () => {
  const offsets = fc.array(fc.integer({ min: -40, max: 40 }), { minLength: 8, maxLength: 8 });
  const property = fc.property(offsets, (values) => {
    const pairs = [0, 1, 2, 3].map((corner) => {
      const from = { x: 400 * (corner & 1), y: 150 * (corner & 2) };
      return { from, to: { x: from.x + values[2 * corner], y: from.y + values[2 * corner + 1] }, weight: 1 };
    });
    const homography = fitHomography(pairs, MODELS.projective);
    for (const { from, to } of pairs) {
      expectNear(Object.values(mapPoint(homography, from)), [to.x, to.y], 1e-6);
      expectNear(Object.values(mapPoint(invertHomography(homography), to)), [from.x, from.y], 1e-6);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 30 });
});
