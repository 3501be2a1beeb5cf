import * as fc from 'fast-check';
import sharp from 'sharp';
import { compareCopies, detailMeasure, type RasterFeature } from '@kolmo/distance';
import { fingerprint } from '../src/copy/fingerprint.js';
import { darkFrame, discs, edited, EDITS, page, squeezed } from './support/copies.js';
import { seeds } from './support/scenes.js';
import {
  createCard,
  createForm,
  createShot,
  drawOver,
  reframe,
  REFRAMING_NAMES,
  scanPage,
} from './support/variants.js';

async function describeImage(image: Buffer) {
  const { data, info } = await sharp(image)
    .toColourspace('srgb')
    .removeAlpha()
    .raw()
    .toBuffer({ resolveWithObject: true });
  const detail = (detailMeasure.feature as RasterFeature).extract({ ...info, data });
  return { fingerprint: fingerprint.extract(await squeezed(image)), detail };
}

/** It also checks that the order of the two images does not matter. */
async function getVerdict(...images: (Buffer | Promise<Buffer>)[]) {
  const [x, y] = await Promise.all(images.map(async (image) => describeImage(await image)));
  const { verdict, distance } = compareCopies(x, y);
  expect(compareCopies(y, x)).toMatchObject({ verdict, distance });
  return verdict;
}

test.each(Object.keys(EDITS) as (keyof typeof EDITS)[])('a %s image is a copy', async (edit) => {
  expect(await getVerdict(discs(1), edited(await discs(1), edit))).toBe('copy');
});

test.each(REFRAMING_NAMES)(
  'an image that is %s is a copy of its original only, however it is rotated',
  async (name) => {
    const property = fc.property(seeds, fc.constantFrom(0, 90, 180, 270), async (seed, angle) => {
      const copy = await sharp(await reframe(await discs(seed), name))
        .rotate(angle)
        .toBuffer();
      expect(await getVerdict(discs(seed), copy)).toBe('copy');
      expect(await getVerdict(discs(seed + 1), copy)).toBe('unrelated');
    });
    await fc.assert(property, { seed: 1, numRuns: 2 });
  },
);

test('two shots of a burst are variants, also in grey and after recompression', async () => {
  const property = fc.property(seeds, fc.subarray(['grey', 'recompressed'] as const), async (seed, edits) => {
    const shots = [40, 100].map(async (handY) =>
      edited(await createShot(await discs(seed), handY), ...edits),
    );
    expect(await getVerdict(...shots)).toBe('variant');
  });
  await fc.assert(property, { seed: 1, numRuns: 6 });
});

test('an object that appears, or changes only its colour, makes a variant', async () => {
  const scene = await discs(4);
  const addBall = (colour: string) => drawOver(scene, `<circle cx="60" cy="90" r="11" fill="${colour}"/>`);
  expect(await getVerdict(scene, addBall('#eee'))).toBe('variant');
  // The two colours have the same luma.
  expect(await getVerdict(addBall('rgb(230, 40, 40)'), addBall('rgb(0, 155, 50)'))).toBe('variant');
});

test('two tiles that overlap by three quarters are no copies', async () => {
  const tiles = [0, 38].map(async (left) =>
    sharp(await discs(5))
      .extract({ left, top: 0, width: 150, height: 150 })
      .toBuffer(),
  );
  expect(await getVerdict(...tiles)).not.toBe('copy');
});

describe('a form', () => {
  const VALUES = [1, 2, 3, 4, 5, 6];

  test('is a variant of one with another value, an empty field or faint writing', async () => {
    expect(await getVerdict(createForm(VALUES), createForm(VALUES.with(3, 7)))).toBe('variant');
    expect(await getVerdict(createForm(VALUES), createForm(VALUES.with(3, 0)))).toBe('variant');
    expect(await getVerdict(createForm([]), createForm(VALUES, '#999'))).toBe('variant');
  });

  test('is a copy of its JPEG, and its skewed scans are copies of each other but not of another form', async () => {
    const form = await createForm(VALUES);
    expect(await getVerdict(form, sharp(form).resize(300).jpeg({ quality: 50 }).toBuffer())).toBe('copy');
    expect(await getVerdict(scanPage(form, 0.5), scanPage(form, -1.5))).toBe('copy');
    expect(await getVerdict(scanPage(form, 0.5), scanPage(await createForm(VALUES.with(0, 7)), -1.5))).toBe(
      'variant',
    );
  });
});

test('pages, dark frames and photos that share only a layout or a logo are no copies', async () => {
  const logo = '<path d="M10 10h60v30h-60zm10 8h40m-40 14h40" fill="white" stroke="black" stroke-width="4"/>';
  for (const create of [page, darkFrame, discs])
    expect(await getVerdict(...[1, 2].map(async (seed) => drawOver(await create(seed), logo)))).not.toBe(
      'copy',
    );
});

test('tiny and thin images that differ in one pixel are no copies', async () => {
  for (const [width, height] of [
    [1, 1],
    [2, 2],
    [8, 8],
    [16, 16],
    [200, 1],
    [3, 150],
  ]) {
    const data = await sharp(await discs(6))
      .resize(width, height, { fit: 'fill' })
      .raw()
      .toBuffer();
    const middle = 3 * ((height >> 1) * width + (width >> 1));
    const changed = Buffer.from(data).fill(data[middle + 1] < 128 ? 255 : 0, middle, middle + 3);
    const images = [data, changed].map((pixels) =>
      sharp(pixels, { raw: { width, height, channels: 3 } })
        .png()
        .toBuffer(),
    );
    expect([width, height, await getVerdict(...images)]).not.toEqual([width, height, 'copy']);
  }
});

test('two cards that share a logo and differ in a faint word are variants', async () => {
  expect(await getVerdict(createCard(1, 5), createCard(1, 9))).toBe('variant');
});
