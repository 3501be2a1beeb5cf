import { globSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import * as fc from 'fast-check';
import sharp from 'sharp';
import { buildTiff } from '../src/formats/tiff-structure/container.js';
import { hasDecodingChanged } from '../src/index.js';
import { ImageFile } from '../src/image-file.js';
import { decode, difference, createTestDirectory, getRedLevels, image, scene, tiff } from './images.js';

const original = scene();
const { width, height } = original;

test.each([
  [{ 259: 50002 }, /compression 50002 \(JPEG XL\)/],
  [{ 259: 34661 }, /JBIG/],
  [{ 262: 32803 }, /colour filter array/],
  [{ 339: 6 }, /complex samples/],
  [{ 258: 24 }, /24-bit integer/],
  [{ 258: [5, 6] }, /differ in bit depth/],
  [{ 262: 6 }, /subsampled YCbCr/],
  [{ 262: 5 }, /inks are not CMYK/],
])('an unsupported TIFF with the fields %j is refused by its cause', async (fields, cause) => {
  const error = await decode(tiff(width, height, original.data, fields)).catch((error) => error);
  expect(error).toMatchObject({ code: 'INVALID_IMAGE', message: expect.stringMatching(cause) });
  expect(error.message).not.toMatch(/damaged|cut short/);
});

test.each([
  [0xc1, 12, /12-bit JPEG/],
  [0xc3, 8, /lossless JPEG/],
])('a JPEG with frame marker %i and depth %i is refused by its cause', async (marker, bitDepth, cause) => {
  const bytes = await image(original).jpeg().toBuffer();
  const offset = bytes.indexOf(Buffer.of(0xff, 0xc0));
  [bytes[offset + 1], bytes[offset + 4]] = [marker, bitDepth];
  await expect(decode(bytes)).rejects.toThrow(cause);
});

test('signed samples that are nearly all positive use their own range', async () => {
  expect(getRedLevels(await decode(tiff(3, 1, Int16Array.of(-100, 1920, 10_000))))).toEqual([0, 51, 255]);
});

test('a window applies to the stored values of a white-is-zero image', async () => {
  const bytes = tiff(3, 1, Uint16Array.of(100, 120, 200), { 262: 0 });
  expect(getRedLevels(await decode(bytes, { window: [100, 200] }))).toEqual([255, 204, 0]);
});

test('a signed 8-bit JPEG 2000 keeps its negative half', async () => {
  const library = await createRequire(import.meta.url)('@cornerstonejs/codec-openjpeg/wasmjs')({
    print() {},
  });
  const encoder = new library.J2KEncoder();
  const levels = Uint8Array.from({ length: width * height }, (_, index) => index % 256);
  encoder
    .getDecodedBuffer({ width, height, bitsPerSample: 8, componentCount: 1, isSigned: false })
    .set(levels);
  encoder.setDecompositions(2);
  encoder.encode();
  const bytes = Buffer.from(encoder.getEncodedBuffer());
  // The same coded data, declared signed, stands for each level minus 128.
  bytes[bytes.indexOf(Buffer.of(0xff, 0x4f, 0xff, 0x51)) + 42] |= 0x80;
  expect(getRedLevels(await decode(bytes))).toEqual([...levels]);
});

test('a CMYK JPEG without an Adobe marker is not inverted', async () => {
  const inks = await image(original).toColourspace('cmyk').raw().toBuffer();
  const encodeJpeg = (data) =>
    sharp(tiff(width, height, data, { 262: 5 }))
      .pipelineColourspace('cmyk')
      .toColourspace('cmyk')
      .jpeg({ quality: 100 })
      .toBuffer();
  const adobe = await encodeJpeg(new Uint8Array(inks));
  // The encoder inverts its input, so this file stores plain ink values.
  const plain = await encodeJpeg(Uint8Array.from(inks, (ink) => 255 - ink));
  plain.write('Other', plain.indexOf('Adobe'));
  expect(difference(await decode(plain), await decode(adobe))).toBeLessThan(1);
  expect(difference(await decode(plain), original)).toBeLessThan(12);

  const files = {
    plain,
    adobe,
    png: await image(original).png().toBuffer(),
    tiff: tiff(width, height, original.data),
  };
  const directory = createTestDirectory(files);
  expect(Object.keys(files).filter((name) => hasDecodingChanged(join(directory, name)))).toEqual([
    'plain',
    'tiff',
  ]);
});

test('an ICC profile is applied to samples that libvips does not decode', async () => {
  const png = await image(original).withIccProfile('p3').png().toBuffer();
  const { icc } = await sharp(png).metadata();
  const stored = await sharp(png, { ignoreIcc: true }).raw().toBuffer();
  const samples = Uint32Array.from(stored, (level) => level * 0x01010101);
  const fields = { 256: width, 257: height, 258: 32, 262: 2, 277: 3, 34675: icc };
  expect(
    difference(await decode(buildTiff(fields, [new Uint8Array(samples.buffer)])), original),
  ).toBeLessThan(1);
});

test.each([
  [
    [0, 1, 2],
    [0, 127, 255],
  ],
  [
    [0, 20, 40],
    [0, 20, 40],
  ],
])('the thumbnail of grey levels %j shows %j, and rasters keep the levels', async (levels, expected) => {
  const data = Uint8Array.from({ length: 96 * 32 }, (_, index) => levels[(index % 96) >> 5]);
  const png = await image({ width: 96, height: 32, data }, 1).png().toBuffer();
  const thumbnail = await decode(await (await ImageFile.open(png)).thumbnail(320));
  for (const [band, level] of expected.entries())
    expect(Math.abs(getRedLevels(thumbnail)[16 + 32 * band] - level)).toBeLessThan(4);
  expect(getRedLevels(await decode(png))).toEqual([...data]);
});

test('a corrupted TIFF directory gives pixels or a refusal', async () => {
  const strip = deflateSync(Int16Array.from({ length: 48 }, (_, index) => index));
  const fields = { 256: 4, 257: 8, 258: 16, 259: 8, 262: 2, 274: 6, 277: 3, 278: 4, 317: 2, 339: 2 };
  const file = buildTiff(fields, [strip, strip]);
  expect((await decode(file)).width).toBe(8);
  const change = fc.tuple(fc.noBias(fc.nat(file.length - 1)), fc.nat(255));
  await fc.assert(
    fc.asyncProperty(fc.array(change, { minLength: 1, maxLength: 3 }), async (changes) => {
      const bytes = Buffer.from(file);
      for (const [offset, value] of changes) bytes[offset] = value;
      const outcome = await decode(bytes, {}, 8).catch((error) => error);
      if (!outcome.data)
        expect(`${outcome.code} ${outcome.stack}`).toMatch(/^(INVALID_IMAGE|LIMIT_EXCEEDED) /);
    }),
    { seed: 12, numRuns: 500 * Number(process.env.KOLMO_FUZZ ?? 1) },
  );
});

const { KOLMO_DATASETS } = process.env;
(KOLMO_DATASETS ? test : test.skip)(
  'the public TIFF samples decode, and encodings of one image agree',
  async () => {
    const root = join(KOLMO_DATASETS!, 'formats-extra');
    const reference = await decode(readFileSync(join(root, 'tiff/shapes_uncompressed.tif')));
    const names = globSync('{tiff,ome-tiff}/*.tif', { cwd: root });
    expect(names.length).toBeGreaterThan(25);
    for (const name of names) {
      const raster = await decode(readFileSync(join(root, name)));
      expect(new Set(raster.data).size).toBeGreaterThan(2);
      if (/shapes_(?!gray|.*half)/.test(name))
        expect([name, difference(raster, reference) < 10]).toEqual([name, true]);
    }
  },
);
