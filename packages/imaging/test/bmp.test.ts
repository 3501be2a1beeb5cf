import { KolmoError } from '@kolmo/core';
import * as fc from 'fast-check';
import { decode } from './images.js';

const COLOURS = { K: [0, 0, 0], R: [255, 0, 0], G: [0, 255, 0], B: [0, 0, 255], W: [255, 255, 255] };
const words = (...values) => Buffer.from(Uint32Array.from(values).buffer);
const PALETTE = words(0xff0000, 0xff00, 0xff);

/** A bitmap of 3×2 pixels. `extra` is its palette or its masks. */
function bmp(depth, compression, extra, hex, { rows = 2, headerLength = 40 } = {}) {
  const header =
    headerLength === 12
      ? words(12, 3 | (rows << 16), 1 | (depth << 16))
      : words(headerLength, 3, rows, 1 | (depth << 16), compression, 0, 0, 0, 0, 0);
  const pixels = Buffer.from(hex.replaceAll(' ', ''), 'hex');
  return Buffer.concat([
    Buffer.from('BM'),
    words(0, 0, 14 + header.length + extra.length),
    header,
    extra,
    pixels,
  ]);
}

const none = Buffer.alloc(0);
const cases: [string, Buffer, string][] = [
  ['1 bit', bmp(1, 0, PALETTE.subarray(0, 8), '20000000 c0000000'), 'GGRRRG'],
  ['4 bits', bmp(4, 0, PALETTE, '22100000 01200000'), 'RGBBBG'],
  ['8 bits', bmp(8, 0, PALETTE, '02020100 00010200'), 'RGBBBG'],
  ['8 bits from the top', bmp(8, 0, PALETTE, '00010200 02020100', { rows: -2 }), 'RGBBBG'],
  [
    '8 bits, OS/2',
    bmp(8, 0, Buffer.from('0000ff00ff00ff0000', 'hex'), '02020100 00010200', { headerLength: 12 }),
    'RGBBBG',
  ],
  ['RLE8', bmp(8, 1, PALETTE, '0202 0101 0000 0003 00010200 0001'), 'RGBBBG'],
  ['RLE8 with a jump', bmp(8, 1, PALETTE, '0102 0002 0101 0101 0001'), 'RRGBRR'],
  ['RLE4', bmp(4, 2, PALETTE, '0321 0000 0003 0120 0001'), 'RGBBGB'],
  ['16 bits', bmp(16, 0, none, '1f001f00e0030000 007ce003ff7f0000'), 'RGWBBG'],
  ['16 bits, 5-6-5', bmp(16, 3, words(0xf800, 0x7e0, 0x1f), '1f001f00e0070000 00f8e007ffff0000'), 'RGWBBG'],
  ['24 bits', bmp(24, 0, none, 'ff0000ff000000ff00000000 0000ff00ff00ff0000000000'), 'RGBBBG'],
  [
    '32 bits, the fourth byte unused',
    bmp(32, 0, none, 'ff000000ff00000000ff0000 0000ff0000ff000000000000'),
    'RGKBBG',
  ],
  [
    '32 bits with alpha',
    bmp(
      32,
      3,
      words(0xff000000, 0xff0000, 0xff00, 0xff),
      'ffff0000ffff0000ff00ff00 ff0000ffff00ff0000000000',
      { headerLength: 56 },
    ),
    'RGWBBG',
  ],
];

test.each(cases)('%s', async (_, bytes, pixels) => {
  const data = Uint8Array.from([...pixels].flatMap((name) => COLOURS[name]));
  expect(await decode(bytes)).toEqual({ width: 3, height: 2, data });
  await expect(decode(bytes.subarray(0, -5))).rejects.toThrow(/cut short/);
});

test('an embedded JPEG is refused with the cause', async () => {
  await expect(decode(bmp(0, 4, none, 'ffd8ff'))).rejects.toThrow(/compression 4/);
});

test('a spoilt file gives a whole image or a refusal, and nothing else', async () => {
  // The upper bytes of the size stay as they are, to keep the images small.
  const places = fc.nat(80).filter((at) => ![19, 20, 21, 23, 24].includes(at));
  await fc.assert(
    fc.property(fc.constantFrom(...cases), places, fc.nat(255), async ([, bytes], at, byte) => {
      const spoilt = Buffer.from(bytes);
      spoilt[at] = byte;
      const result = await decode(spoilt, {}, 8).catch((error) => error);
      if (!(result instanceof KolmoError)) expect(result.data).toHaveLength(8 * 8 * 3);
    }),
    { seed: 11, numRuns: 500 },
  );
});
