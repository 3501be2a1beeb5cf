import { createRequire } from 'node:module';
import * as fc from 'fast-check';
import sharp from 'sharp';
import { applyNclx } from '../src/formats/nclx.js';
import { ImageFile } from '../src/image-file.js';
import { parseCaptureInfo } from '../src/inspection/exif.js';
import { cameraRaw, multiPageTiff } from './containers.js';
import { GRADIENT_JXL } from './encoded.js';
import { decode, difference, getRedLevels, image, scene } from './images.js';

const original = scene();
const encodeJpeg = (pipeline) => pipeline.jpeg({ quality: 100, chromaSubsampling: '4:4:4' }).toBuffer();
const [thumbnail, sidewaysPreview] = await Promise.all(
  [image(scene(16, 12, 2)), image(original).rotate(-90)].map(encodeJpeg),
);
const sidewaysTags = multiPageTiff(1, 1, [Uint8Array.of(0)], { 274: 6 });

describe('camera raw', () => {
  const withOrientation = (orientation) =>
    encodeJpeg(image(original).rotate(-90).withMetadata({ orientation }));

  test.each<[string, () => Promise<Buffer[]> | Buffer[]]>([
    ['NEF, ARW or DNG', () => [cameraRaw([thumbnail, sidewaysPreview, thumbnail], { 274: 6 })]],
    [
      'file whose preview has a tag of its own',
      async () => [cameraRaw([await withOrientation(1)], { 274: 6 })],
    ],
    ['CR3', () => [Buffer.from('\0\0\0\x18ftypcrx \0\0\0\0CMT1'), sidewaysTags, thumbnail, sidewaysPreview]],
    ['RAF', async () => [Buffer.from('FUJIFILMCCD-RAW 0201'), await withOrientation(6)]],
  ])('a %s gives its largest preview, upright', async (_, createParts) => {
    const bytes = Buffer.concat(await createParts());
    expect((await ImageFile.open(bytes)).format).toBe('raw');
    expect(difference(await decode(bytes), original)).toBeLessThan(1);
  });

  test("the camera's tags are read, and an uncompressed preview stands in for a JPEG", async () => {
    const bytes = cameraRaw([], { 272: 'Model 1' });
    expect(parseCaptureInfo((await ImageFile.open(bytes)).exif!).camera).toBe('Example Model 1');
    expect(getRedLevels(await decode(bytes))).toEqual([9, 99]);
  });

  test('a file without a preview is refused by its cause', async () => {
    await expect(decode(cameraRaw([], { 262: 32803 }))).rejects.toThrow('has no preview');
  });
});

test('JPEG XL is decoded exactly, also after a file that is cut short', async () => {
  await expect(decode(GRADIENT_JXL.subarray(0, -9))).rejects.toThrow('cut short');
  const { width, height, data } = await decode(GRADIENT_JXL);
  expect([width, height, ...data.subarray(3 * 18, 3 * 19)]).toEqual([16, 8, 32, 32, 223]);
});

test('a corrupted raw or JPEG XL file gives pixels or a refusal', async () => {
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat(399)), fc.nat(255)), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(
      fc.constantFrom(cameraRaw([thumbnail], { 274: 6 }), GRADIENT_JXL),
      changes,
      async (file, changes) => {
        const bytes = Buffer.from(file);
        for (const [offset, value] of changes) bytes[offset % file.length] = value;
        const outcome = await decode(bytes, {}, 8).catch((error) => error);
        if (!outcome.data)
          expect(`${outcome.code} ${outcome.stack}`).toMatch(/^(INVALID_IMAGE|LIMIT_EXCEEDED) /);
      },
    ),
    { seed: 19, numRuns: 200 * Number(process.env.KOLMO_FUZZ ?? 1) },
  );
});

describe('Display P3 samples become sRGB', () => {
  let [icc, stored]: any[] = [];
  beforeAll(async () => {
    const png = await image(original).withIccProfile('p3').png().toBuffer();
    ({ icc } = await sharp(png).metadata());
    stored = await sharp(png, { ignoreIcc: true }).raw().toBuffer();
    expect(difference({ ...original, data: stored }, original)).toBeGreaterThan(3);
  });

  test('by the ICC profile of a JPEG 2000', async () => {
    const library = await createRequire(import.meta.url)('@cornerstonejs/codec-openjpeg/wasmjs')({
      print() {},
    });
    const encoder = new library.J2KEncoder();
    encoder
      .getDecodedBuffer({ ...original, bitsPerSample: 8, componentCount: 3, isSigned: false })
      .set(stored);
    encoder.setDecompositions(2);
    encoder.encode();
    const createBox = (type, ...parts) => {
      const box = Buffer.concat([Buffer.from(`size${type}`), ...parts]);
      box.writeUInt32BE(box.length);
      return box;
    };
    const bytes = Buffer.concat([
      createBox('jP  ', Buffer.from('0d0a870a', 'hex')),
      createBox('ftyp', Buffer.from('jp2 \0\0\0\0jp2 ')),
      createBox(
        'jp2h',
        createBox('ihdr', Buffer.from('0000003000000040000307070000', 'hex')),
        createBox('colr', Buffer.of(2, 0, 0), icc),
      ),
      createBox('jp2c', encoder.getEncodedBuffer()),
    ]);
    expect(difference(await decode(bytes), original)).toBeLessThan(1);
  });

  test("by a HEIC's nclx box", async () => {
    const rgba = await image({ ...original, data: stored })
      .ensureAlpha()
      .raw()
      .toBuffer();
    applyNclx(rgba, Buffer.from('colrnclx\0\x0c\0\x0d'));
    expect(
      difference({ ...original, data: rgba.filter((_, index) => index % 4 < 3) }, original),
    ).toBeLessThan(1);
  });
});

test.each([
  ['8BPS\0\x01', 'a Photoshop document'],
  ['<?xml version="1.0"?>\n<svg xmlns=', 'an SVG drawing'],
  ['ZISRAWFILE', 'a Zeiss CZI file'],
  ['\0\0\0\x18ftypisom\0\0\0\0isommp42', 'a video'],
  ['version https://git-lfs.github.com/spec/v1', 'a Git LFS pointer'],
])('a file that starts with %j is named as %s', async (start, name) => {
  await expect(decode(Buffer.from(start))).rejects.toThrow(`This is ${name},`);
});
