import * as fc from 'fast-check';
import sharp from 'sharp';
import { readLayout } from '../src/formats/tiff-structure/layout.js';
import { TiffDirectory } from '../src/formats/tiff-structure/directory.js';
import { ImageFile } from '../src/image-file.js';
import { isRepeatedPage } from '../src/repeated-pages.js';
import { perform } from '../src/tasks.js';
import { readChannels } from '../src/tiff/channels.js';
import { dicom, multiPageTiff } from './containers.js';
import { decode, scene } from './images.js';

const SIDE = 64;
const RGB = { 262: 2 };
const photo = scene(SIDE, SIDE, 1);

const encodePage = async (bytes, page, view = {}) => (await ImageFile.open(bytes, view, page)).encodeTiff();

function readSamples(tiff: Buffer) {
  const layout = readLayout(new TiffDirectory(tiff));
  return readChannels(layout, [...Array(layout.channelCount).keys()]);
}

async function extractFingerprint(bytes: Buffer) {
  const [{ features }] = (await perform({ sources: [{ bytes }], specs: ['copy'] })) as any;
  return Buffer.from(features[0]).toString('hex');
}

test('the TIFF of a page has its samples, and decodes to its pixels', async () => {
  const sampleTypes = fc.constantFrom<[any, number]>(
    [Uint8Array, 1],
    [Uint16Array, 1],
    [Int16Array, 2],
    [Float32Array, 3],
  );
  const layouts = fc.constantFrom<[number, object]>(
    [1, {}],
    [1, { 262: 0 }],
    [1, { 274: 6 }],
    [2, { 338: 2 }],
    [2, { 338: 0 }],
    [3, RGB],
    [5, {}],
  );
  const values = fc.array(fc.integer({ min: -3000, max: 3000 }), { minLength: 30, maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(
      sampleTypes,
      layouts,
      values,
      async ([ArrayType, format], [channelCount, tags], levels) => {
        const samples = ArrayType.from(levels.slice(0, 6 * channelCount));
        const bytes = multiPageTiff(3, 2, [samples.toReversed(), samples], { 339: format, ...tags });
        const tiff = await encodePage(bytes, 2, { channels: [1] });
        expect([...(await readSamples(tiff))]).toEqual([...samples]);
        const [expected] = await (await ImageFile.open(bytes, {}, 2)).rasters(['native']);
        expect([...(await decode(tiff)).data]).toEqual([...expected.data]);
      },
    ),
    { seed: 1, numRuns: 60 },
  );
});

test('the TIFF of a bilevel page is black and white, and that of a DICOM frame has rescaled values', async () => {
  const bilevel = multiPageTiff(2, 1, [Uint8Array.of(0, 0), Uint8Array.of(0x80, 0)], { 258: 1 });
  expect([...(await readSamples(await encodePage(bilevel, 2)))]).toEqual([255, 0]);
  const frames = dicom(2, 1, Uint16Array.of(1, 2, 24, 2024), { '00280008 IS': '2', '00281052 DS': '-1024' });
  expect([...(await readSamples(await encodePage(frames, 2)))]).toEqual([-1000, 1000]);
});

test('a file that repeats one page has the fingerprint of that page, unless a page differs in one pixel', async () => {
  const createTiff = (...pages) => multiPageTiff(SIDE, SIDE, pages, RGB);
  const expected = await extractFingerprint(createTiff(photo.data));
  const deepPage = Uint16Array.from(photo.data, (level: number) => 257 * level);
  expect(await extractFingerprint(createTiff(photo.data, photo.data, deepPage))).toBe(expected);
  const changedPage = photo.data.map((level, index) => (index === 999 ? level ^ 4 : level));
  expect(await extractFingerprint(createTiff(photo.data, photo.data, changedPage))).not.toBe(expected);
});

test('a smaller or palette version repeats a page, unless it has a mark', async () => {
  const readRaster = async (image) => decode(await image.toBuffer());
  const openPhoto = () => sharp(photo.data, { raw: { width: SIDE, height: SIDE, channels: 3 } });
  for (const version of [
    openPhoto()
      .resize(SIDE / 2, SIDE / 2, { kernel: 'linear' })
      .png(),
    openPhoto().png({ palette: true }),
  ]) {
    const page = await readRaster(version);
    expect(await isRepeatedPage(photo, page)).toBe(true);
    for (let row = 8; row < 12; row++)
      for (let offset = 3 * (row * page.width + 8), end = offset + 6; offset < end; offset++)
        page.data[offset] ^= 128;
    expect(await isRepeatedPage(photo, page)).toBe(false);
  }
  expect(
    await isRepeatedPage(photo, await readRaster(openPhoto().resize(32, 16, { fit: 'fill' }).png())),
  ).toBe(false);
});

test('RGB with a constant extra channel is compared as a plain image, and with a varying one by its samples', async () => {
  const createTiff = (getExtra: (pixel: number) => number) => {
    const samples = Uint8Array.from({ length: 4 * SIDE * SIDE }, (_, index) =>
      index % 4 === 3 ? getExtra(index >> 2) : photo.data[3 * (index >> 2) + (index % 4)],
    );
    return multiPageTiff(SIDE, SIDE, [samples], { ...RGB, 338: 0 });
  };
  const readDigest = async (bytes) =>
    (await (await ImageFile.open(bytes)).rasters(['native']))[0].sampleDigest;
  expect(await readDigest(createTiff(() => 255))).toBeUndefined();
  expect(await readDigest(createTiff((pixel) => (pixel === 99 ? 254 : 255)))).toMatch(/^\w{64}$/);
});
