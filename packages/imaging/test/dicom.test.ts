import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { ImageFile } from '../src/image-file.js';
import { dicom, PATIENT_NAME } from './containers.js';
import { DICOM_FRAMES } from './encoded.js';
import { decode, difference, getRedLevels, image, scene } from './images.js';

const decodeLevels = async (bytes, view?) => getRedLevels(await decode(bytes, view));
const RGB = { '00280002 US': 3, '00280004 CS': 'RGB' };
const RESCALE = { '00281052 DS': '-1000', '00281053 DS': '2' };
const WINDOW = { '00281050 DS': '0.5\\400', '00281051 DS': '101\\2000' };
/** After `RESCALE`: −1000, −50, 30, 50 and 1000. */
const STORED = Int16Array.of(0, 475, 515, 525, 1000);

test.each([
  ['explicit', '.1'],
  ['implicit', ''],
  ['deflated', '.1.99'],
])('the %s syntax is rescaled, and shown through its first window', async (_, syntax) => {
  expect(await decodeLevels(dicom(5, 1, STORED, { ...RESCALE, ...WINDOW }, syntax))).toEqual([
    0, 0, 204, 255, 255,
  ]);
});

test('a file without a preamble is read, with or without its meta group', async () => {
  const bytes = dicom(2, 1, Uint8Array.of(7, 9), {}, '');
  for (const offset of [132, 158]) expect(await decodeLevels(bytes.subarray(offset))).toEqual([7, 9]);
});

test.each<[string, object, number[], object?]>([
  ['MONOCHROME1', { ...RESCALE, ...WINDOW, '00280004 CS': 'MONOCHROME1' }, [255, 255, 51, 0, 0]],
  [
    "a view's window, in rescaled units",
    { ...RESCALE, ...WINDOW },
    [0, 0, 8, 13, 255],
    { window: [0, 1000] },
  ],
  [
    'functional groups',
    { '52009229 SQ': { '00289145 SQ': RESCALE, '00289132 SQ': WINDOW } },
    [0, 0, 204, 255, 255],
  ],
  [
    'a sigmoid window',
    { ...RESCALE, '00281050 DS': '0', '00281051 DS': '200', '00281056 CS': 'SIGMOID' },
    [0, 69, 165, 186, 255],
  ],
  [
    'a VOI table',
    {
      '00283010 SQ': {
        '00283002 US': Uint16Array.of(3, 514, 16),
        '00283006 OW': Uint16Array.of(65535, 13107, 0),
      },
    },
    [255, 255, 51, 0, 0],
  ],
  ['a padding value', { '00280120 US': 1000 }, [0, 231, 250, 255, 0]],
])('grey values follow %s', async (_, elements, expected, view = undefined) => {
  expect(await decodeLevels(dicom(5, 1, STORED, elements), view)).toEqual(expected);
});

test('bits above Bits Stored are ignored, and the sign is that of the highest stored bit', async () => {
  const bytes = dicom(3, 1, Int16Array.of(0x0fff, 0x7000, 0x0001), { '00280101 US': 12 });
  expect(await decodeLevels(bytes, { window: [-1, 4] })).toEqual([0, 51, 102]);
});

test.each<[string, Buffer, number[]]>([
  [
    'planar RGB',
    dicom(2, 1, Uint8Array.of(1, 2, 3, 4, 5, 6), { ...RGB, '00280006 US': 1 }),
    [1, 3, 5, 2, 4, 6],
  ],
  [
    'YBR_FULL_422',
    dicom(2, 1, Uint8Array.of(100, 50, 128, 178), { ...RGB, '00280004 CS': 'YBR_FULL_422' }),
    [170, 64, 100, 120, 14, 50],
  ],
  ['single bits', dicom(2, 1, Uint8Array.of(0b10, 0), { '00280100 US': 1 }), [0, 0, 0, 255, 255, 255]],
  [
    'a palette',
    dicom(2, 1, Uint8Array.of(5, 6), {
      '00280004 CS': 'PALETTE COLOR',
      ...Object.fromEntries(
        [1, 2, 3].flatMap((colour) => [
          [`0028110${colour} US`, Uint16Array.of(2, 5, 16)],
          [`0028120${colour} OW`, Uint16Array.of(257 * colour, 257 * 80 * colour)],
        ]),
      ),
    }),
    [1, 2, 3, 80, 160, 240],
  ],
])('%s has the right colours', async (_, bytes, expected) => {
  expect([...(await decode(bytes)).data]).toEqual(expected);
});

const RLE_FRAME = Buffer.concat([
  new Uint8Array(Uint32Array.of(2, 64, 66, ...Array(13).fill(0)).buffer),
  Uint8Array.of(-2, 1, 2, 0, 51, 255),
]);

test('RLE joins the high and low bytes of runs and literals', async () => {
  const bytes = dicom(3, 1, [RLE_FRAME], { '00280100 US': 16 }, '.5');
  expect(await decodeLevels(bytes, { window: [256, 511] })).toEqual([0, 51, 255]);
});

function encapsulateGradient(name) {
  const elements = name.includes('RGB') ? RGB : { '00280100 US': 16, '00280101 US': 12 };
  return dicom(
    16,
    8,
    [Buffer.from(DICOM_FRAMES[name], 'base64')],
    elements,
    name.endsWith('LS') ? '.4.80' : '.4.70',
  );
}

test.each(Object.keys(DICOM_FRAMES))('%s decodes to its gradient', async (name) => {
  const data = new Uint8Array(16 * 8 * 3).map((_, index) => {
    const [x, y] = [Math.floor(index / 3) % 16, Math.floor(index / 48)];
    return name.includes('RGB')
      ? [16 * x, 32 * y, 255 - 16 * x][index % 3]
      : ((256 * x + 32 * y) * 255) / 4095 + 0.5;
  });
  expect(difference(await decode(encapsulateGradient(name)), { width: 16, height: 8, data })).toBeLessThan(
    0.6,
  );
});

test('JPEG frames may span fragments, and each is a page', async () => {
  const scenes = [scene(32, 24, 1), scene(32, 24, 2)];
  const jpegs = await Promise.all(
    scenes.map((frame) => image(frame).jpeg({ quality: 100, chromaSubsampling: '4:4:4' }).toBuffer()),
  );
  const fragments = jpegs.flatMap((jpeg) => [jpeg.subarray(0, 100), jpeg.subarray(100)]);
  const bytes = dicom(32, 24, fragments, { ...RGB, '00280004 CS': 'YBR_FULL', '00280008 IS': '2' }, '.4.50');
  for (const [index, expected] of scenes.entries()) {
    const [raster] = await (await ImageFile.open(bytes, {}, index + 1)).rasters(['native']);
    expect(difference(raster, expected)).toBeLessThan(1);
  }
});

test.each<[Buffer, RegExp]>([
  [dicom(2, 1, [Buffer.alloc(8)], {}, '.4.102'), /MPEG or HEVC video/],
  [dicom(2, 1, Uint8Array.of(1, 2)).subarray(0, -14), /no pixel data/],
  [dicom(2, 2, Uint8Array.of(1, 2)), /cut short/],
  [dicom(60_000, 60_000, Uint8Array.of(1, 2)), /250 megapixels/],
  [dicom(2, 1, Uint8Array.of(1, 2), { '00280008 IS': '999999999' }), /100000 frames/],
])('an unreadable file is refused by its cause (%#)', async (bytes, cause) => {
  await expect(decode(bytes)).rejects.toThrow(cause);
});

test('a corrupted file gives pixels or a refusal, and never the name of the patient', async () => {
  const files = [
    dicom(5, 1, STORED, { '52009229 SQ': { '00289145 SQ': RESCALE, '00289132 SQ': WINDOW } }),
    dicom(3, 1, [RLE_FRAME], { '00280100 US': 16 }, '.5'),
    ...Object.keys(DICOM_FRAMES).map(encapsulateGradient),
  ];
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat(9999)), fc.nat(255)), { minLength: 1, maxLength: 3 });
  await fc.assert(
    fc.asyncProperty(fc.constantFrom(...files), changes, async (file, changes) => {
      const bytes = Buffer.from(file);
      for (const [offset, value] of changes) bytes[132 + (offset % (file.length - 132))] = value;
      const outcome = await decode(bytes, {}, 8).catch((error) => error);
      if (outcome.data) return;
      expect(`${outcome.code} ${outcome.stack}`).toMatch(/^(INVALID_IMAGE|LIMIT_EXCEEDED) /);
      expect(outcome.stack + JSON.stringify(outcome)).not.toContain(PATIENT_NAME.slice(0, 4));
    }),
    { seed: 19, numRuns: 300 * Number(process.env.KOLMO_FUZZ ?? 1) },
  );
  const file = await ImageFile.open(files[0]);
  expect(file.exif).toBeUndefined();
  expect(Buffer.from(await file.thumbnail(64)).includes(PATIENT_NAME)).toBe(false);
});

const { KOLMO_DATASETS } = process.env;
(KOLMO_DATASETS ? test : test.skip).each([
  ['693_UNCR', '693_J2KR'],
  ['OBXXXX1A', 'OBXXXX1A_rle'],
  ['SC_rgb', 'SC_rgb_expb'],
  ['SC_rgb', 'SC_ybr_full_uncompressed'],
  ['emri_small', 'emri_small_jpeg_ls_lossless'],
])('the public samples %s and %s agree', async (...names) => {
  const [first, second] = await Promise.all(
    names.map((name) =>
      decode(readFileSync(join(KOLMO_DATASETS!, `formats-extra/dicom/${name}.dcm`)), {}, 64),
    ),
  );
  expect(new Set(first.data).size).toBeGreaterThan(4);
  expect(difference(first, second)).toBeLessThan(2);
});
