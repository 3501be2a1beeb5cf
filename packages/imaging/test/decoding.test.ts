import { createRequire } from 'node:module';
import { crc32 } from 'node:zlib';
import sharp from 'sharp';
import { ImageFile } from '../src/image-file.js';
import { P3_HEIC, RGBA_JP2 } from './encoded.js';
import { decode, difference, image, scene, tiff } from './images.js';

const original = scene();
const { width, height } = original;
const invalid = { code: 'INVALID_IMAGE' };

async function jpeg2000(samples, componentCount, bitsPerSample, isSigned = false) {
  const library = await createRequire(import.meta.url)('@cornerstonejs/codec-openjpeg/wasmjs')({
    print() {},
  });
  const encoder = new library.J2KEncoder();
  const frame = { width, height, bitsPerSample, componentCount, isSigned };
  encoder.getDecodedBuffer(frame).set(new Uint8Array(samples.buffer));
  encoder.setDecompositions(2);
  encoder.encode();
  return Buffer.from(encoder.getEncodedBuffer());
}

const writers: [string, () => Promise<Buffer>, number][] = [
  ['jpeg', () => image(original).jpeg({ quality: 95 }).toBuffer(), 4],
  ['jpeg', () => image(original).jpeg({ quality: 95, progressive: true }).toBuffer(), 4],
  ['png', () => image(original).png().toBuffer(), 0],
  ['png', () => image(original).png({ progressive: true }).toBuffer(), 0],
  ['webp', () => image(original).webp({ lossless: true }).toBuffer(), 0],
  ['avif', () => image(original).avif({ quality: 80, effort: 0 }).toBuffer(), 4],
  ['avif', () => image(original).avif({ quality: 80, effort: 0, bitdepth: 10 }).toBuffer(), 4],
  ['gif', () => image(original).gif({ effort: 1 }).toBuffer(), 8],
  ['tiff', () => image(original).tiff({ compression: 'lzw' }).toBuffer(), 0],
  ['tiff', async () => tiff(width, height, original.data), 0],
  ['jpeg2000', () => jpeg2000(original.data, 3, 8), 0],
];

describe.each(writers)('%s (%#)', (format, write, tolerance) => {
  test('is read by its content', async () => {
    const bytes = await write();
    expect((await ImageFile.open(bytes)).format).toBe(format);
    expect(difference(await decode(bytes), original)).toBeLessThanOrEqual(tolerance);
  });

  test('is refused when cut short', async () => {
    const bytes = await write();
    for (const length of [20, 0.5 * bytes.length, 0.85 * bytes.length]) {
      await expect(decode(bytes.subarray(0, length), {}, 'working')).rejects.toMatchObject(invalid);
    }
  });

  test('is read with bytes after its end', async () => {
    const bytes = await write();
    expect(await decode(Buffer.concat([bytes, Buffer.from('\r\n<!-- served in 3 ms -->')]))).toEqual(
      await decode(bytes),
    );
  });
});

test('a HEIC is read with its profile, and refused when cut short', async () => {
  const red = {
    width: 32,
    height: 16,
    data: new Uint8Array(32 * 16 * 3).map((_, at) => [200, 60, 40][at % 3]),
  };
  expect(difference(await decode(P3_HEIC), red)).toBeLessThan(3);
  for (const length of [200, P3_HEIC.length - 20]) {
    await expect(decode(P3_HEIC.subarray(0, length))).rejects.toMatchObject(invalid);
  }
});

test('a JPEG 2000 with alpha is read', async () => {
  expect([...(await decode(RGBA_JP2)).data.subarray(3, 9)]).toEqual([200, 60, 40, 255, 255, 255]);
});

test('a tiled TIFF that lacks the end of its last tile is refused', async () => {
  const tile = {
    273: undefined,
    278: undefined,
    279: undefined,
    322: width,
    323: height,
    324: 256,
    325: original.data.length,
  };
  const bytes = tiff(width, height, original.data, tile);
  expect(await decode(bytes)).toEqual(original);
  await expect(decode(bytes.subarray(0, -100))).rejects.toThrow(/cut short/);
});

test('a large JPEG that is shrunk as it loads is refused when cut short', async () => {
  const bytes = await image(original).resize(2400).jpeg().toBuffer();
  expect((await decode(bytes, {}, 'working')).width).toBe(148);
  await expect(decode(bytes.subarray(0, -2000), {}, 'working')).rejects.toMatchObject(invalid);
});

test.each([
  ['', /empty/],
  ['<html>404</html>', /not an image/],
  ['<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>', /not an image/],
])('%j is refused with the cause', async (text, cause) => {
  await expect(decode(Buffer.from(text))).rejects.toThrow(cause);
});

describe('a flaw that viewers tolerate', () => {
  const flaws: [string, 'jpeg' | 'png' | 'gif', (bytes: Buffer) => Buffer][] = [
    ['no end marker', 'jpeg', (bytes) => bytes.subarray(0, -2)],
    [
      'stray bytes before a marker',
      'jpeg',
      (bytes) => {
        const at = bytes.indexOf(Buffer.of(0xff, 0xda));
        return Buffer.concat([bytes.subarray(0, at), Buffer.of(1, 2, 3), bytes.subarray(at)]);
      },
    ],
    [
      'a profile that is none',
      'jpeg',
      (bytes) =>
        Buffer.concat([
          Buffer.from('\xff\xd8\xff\xe2\0\x14ICC_PROFILE\0\x01\x01junk', 'latin1'),
          bytes.subarray(2),
        ]),
    ],
    ['no end chunk', 'png', (bytes) => bytes.subarray(0, -12)],
    ['a wrong checksum on a side chunk', 'png', (bytes) => Buffer.from(bytes).fill(7, 50, 54)],
    ['no trailer', 'gif', (bytes) => bytes.subarray(0, -1)],
  ];
  test.each(flaws)('%s (%s)', async (_, format, spoil) => {
    const bytes = await image(original).toFormat(format).toBuffer();
    expect(await decode(spoil(bytes))).toEqual(await decode(bytes));
  });
});

describe.each([1, 2, 3, 4, 5, 6, 7, 8])('EXIF orientation %i', (orientation) => {
  function stored({ width, height, data }) {
    const turned = orientation > 4;
    const [across, down] = turned ? [height, width] : [width, height];
    const pixels = new Uint8Array(data.length).map((_, at) => {
      const [column, row] = [Math.floor(at / 3) % across, Math.floor(at / 3 / across)];
      const [x, y] = turned ? [row, column] : [column, row];
      const left = [2, 3, 6, 7].includes(orientation) ? width - 1 - x : x;
      const top = [3, 4, 7, 8].includes(orientation) ? height - 1 - y : y;
      return data[(top * width + left) * 3 + (at % 3)];
    });
    return image({ width: across, height: down, data: pixels }).withMetadata({ orientation });
  }

  test('gives the same image', async () => {
    const upright = await decode(await image(original).png().toBuffer(), {}, 'working');
    expect(difference(await decode(await stored(original).png().toBuffer(), {}, 'working'), upright)).toBe(0);
    const deep = await stored(original).toColourspace('grey16').png().toBuffer();
    expect(
      difference(await decode(deep), await decode(await image(original).greyscale().png().toBuffer())),
    ).toBeLessThan(3);
  });

  test('gives the same image when it is shrunk as it loads', async () => {
    const photo = scene(160, 96);
    const upright = await decode(await image(photo).png().toBuffer(), {}, 16);
    expect(
      difference(await decode(await stored(photo).jpeg({ quality: 95 }).toBuffer(), {}, 16), upright),
    ).toBeLessThan(4);
  });
});

describe('transparency', () => {
  const bar = (pixel) => pixel % width < 8;
  const stripes = (pixel) => pixel % 4 === 0;
  const drawing = (drawn, ink, hidden) => {
    const data = new Uint8Array(width * height * 4).map((_, at) =>
      at % 4 === 3 ? 255 * drawn(at >> 2) : drawn(at >> 2) ? ink : hidden,
    );
    return image({ width, height, data }, 4);
  };

  test.each([
    [0, 255],
    [128, 255],
    [255, 0],
  ])('ink %i shows on ground %i, whatever the clear pixels hold', async (ink, ground) => {
    for (const drawn of [bar, stripes]) {
      const seen = original.data.map((_, at) => (drawn(Math.floor(at / 3)) ? ink : ground));
      for (const hidden of [0, ink, 255]) {
        expect((await decode(await drawing(drawn, ink, hidden).png().toBuffer())).data).toEqual(seen);
      }
      for (const space of ['grey16', 'rgb16', 'b-w']) {
        const bytes = await drawing(drawn, ink, 0).toColourspace(space).png().toBuffer();
        expect(difference(await decode(bytes), { width, height, data: seen })).toBeLessThan(1.1);
      }
    }
  });

  test('half-clear pixels blend with the ground', async () => {
    const { data } = await decode(
      await image({ width: 1, height: 1, data: Uint8Array.of(0, 100, 255, 51) }, 4)
        .png()
        .toBuffer(),
    );
    expect([...data]).toEqual([204, 224, 255]);
  });

  test('an opaque alpha channel changes nothing', async () => {
    const [plain, withAlpha] = [image(original), image(original).ensureAlpha()].map((source) =>
      source.png().toBuffer(),
    );
    expect(await decode(await withAlpha, {}, 'working')).toEqual(await decode(await plain, {}, 'working'));
  });
});

describe('colour', () => {
  const lossless = { compression: 'none' } as const;
  test.each([
    ['CMYK with a profile', () => image(original).withIccProfile('cmyk').tiff(lossless), 12],
    ['CMYK without one', () => image(original).toColourspace('cmyk').jpeg({ quality: 95 }), 12],
    ['Lab', () => image(original).toColourspace('labs').tiff(lossless), 1],
    ['Display P3', () => image(original).withIccProfile('p3').png(), 1],
  ])('%s is near its sRGB twin', async (_, make, tolerance) => {
    expect(difference(await decode(await make().toBuffer()), original)).toBeLessThan(tolerance);
  });

  test('a profile on 16-bit samples is applied', async () => {
    const bytes = await image(original).toColourspace('rgb16').withIccProfile('p3').png().toBuffer();
    const twin = await sharp(bytes).png().toBuffer();
    const unmanaged = await sharp(bytes, { ignoreIcc: true }).png().toBuffer();
    expect(difference(await decode(bytes), await decode(twin))).toBeLessThan(1);
    expect(difference(await decode(bytes), await decode(unmanaged))).toBeGreaterThan(3);
  });
});

describe('deep samples', () => {
  const levels = Array.from({ length: width * height }, (_, at) => (at * 7) % 256);
  const ramp = { width, height, data: Uint8Array.from(levels.flatMap((level) => [level, level, level])) };
  const grey = (Type, scale, offset = 0) => Type.from(levels, (level) => level * scale + offset);

  test.each([
    ['16 bits', grey(Uint16Array, 257)],
    ['12 bits in 16', grey(Uint16Array, 16)],
    ['a narrow band', grey(Uint16Array, 2, 30_000)],
    ['signed readings', grey(Int16Array, 8, -1000)],
    ['32-bit counts', grey(Uint32Array, 1000)],
    ['floats from 0 to 1', grey(Float32Array, 1 / 255)],
    ['floats in nanometres', grey(Float32Array, 1e-9, -1e-7)],
    ['doubles', grey(Float64Array, 40, 5)],
    ['colour floats', Float32Array.from(ramp.data, (level) => level * 3)],
    ['12-bit colour', Uint16Array.from(ramp.data, (level) => level * 16)],
  ])('%s show their whole contrast', async (_, samples) => {
    expect(difference(await decode(tiff(width, height, samples)), ramp)).toBeLessThan(1);
  });

  test('packed 12-bit samples are read', async () => {
    const bytes = tiff(2, 1, Uint8Array.of(0x33, 0x3f, 0xff), { 258: 12, 277: 1 });
    expect([...(await decode(bytes)).data]).toEqual([51, 51, 51, 255, 255, 255]);
  });

  test('a second channel is not taken for alpha', async () => {
    const samples = Uint16Array.from(levels.flatMap((level) => [level * 16, 0]));
    expect(
      difference(
        await decode(tiff(width, height, samples, { 258: [16, 16], 338: 0, 339: [1, 1] }), { channels: [1] }),
        ramp,
      ),
    ).toBeLessThan(1);
  });

  test('JPEG 2000 follows the same rule', async () => {
    expect(difference(await decode(await jpeg2000(grey(Uint16Array, 16), 1, 12)), ramp)).toBeLessThan(1);
    expect(
      difference(await decode(await jpeg2000(grey(Int16Array, 2, -100), 1, 16, true)), ramp),
    ).toBeLessThan(1);
  });

  test('a 16-bit photograph is not stretched', async () => {
    const samples = Uint16Array.from(original.data, (level) => level * 257);
    expect(await decode(tiff(width, height, samples))).toEqual(original);
  });

  test('hot pixels and missing values do not hide the image', async () => {
    const counts = grey(Uint16Array, 2, 500).fill(65535, 0, 2);
    expect(difference(await decode(tiff(width, height, counts)), ramp)).toBeLessThan(1);
    const heights = Object.assign(grey(Float32Array, 5), [NaN, Infinity, -Infinity]);
    expect(difference(await decode(tiff(width, height, heights)), ramp)).toBeLessThan(1);
  });

  test('one faint spot on a flat ground shows', async () => {
    const { data } = await decode(tiff(width, height, grey(Uint16Array, 0, 100).fill(130, 5, 6)));
    expect([data[0], data[15]]).toEqual([0, 255]);
  });

  test('a window fixes the range of deep images only', async () => {
    const view = { window: [1000, 1510] };
    const { data } = await decode(tiff(4, 1, Uint16Array.of(0, 1000, 1200, 60_000)), view);
    expect([...data].filter((_, at) => at % 3 === 0)).toEqual([0, 0, 100, 255]);
    expect(await decode(tiff(width, height, original.data), view)).toEqual(original);
  });
});

test.each([
  ['gif', {}],
  ['webp', { lossless: true }],
  ['tiff', { compression: 'none' }],
] as const)('of a %s with several frames, the first is read', async (format, options) => {
  const frames = await Promise.all(
    [original, scene(width, height, 2)].map((frame) => image(frame).png().toBuffer()),
  );
  const bytes = await sharp(frames, { join: { animated: true } })
    .toFormat(format, options)
    .toBuffer();
  expect(difference(await decode(bytes), original)).toBeLessThan(8);
  expect((await ImageFile.open(bytes)).notes).toEqual([expect.stringMatching(/first frame/)]);
  expect((await ImageFile.open(await image(original).toFormat(format).toBuffer())).notes).toEqual([]);
});

describe('the pixel limit is checked from the header', () => {
  async function png(across, down) {
    const bytes = await image(original).png().toBuffer();
    bytes.writeUInt32BE(across, 16);
    bytes.writeUInt32BE(down, 20);
    bytes.writeUInt32BE(crc32(bytes.subarray(12, 29)), 29);
    return bytes;
  }

  test('a 200-megapixel photo passes', async () => {
    expect((await ImageFile.open(await png(16_320, 12_240))).box()).toMatchObject({ width: 16_320 });
  });

  test('a larger image does not', async () => {
    const codestream = await jpeg2000(original.data, 3, 8);
    codestream.writeUInt32BE(40_000_000, codestream.indexOf(Buffer.of(0xff, 0x51)) + 6);
    for (const bytes of [await png(30_000, 30_000), Buffer.from('P5 30000 30000 255\n\0'), codestream]) {
      await expect(ImageFile.open(bytes)).rejects.toMatchObject({
        code: 'LIMIT_EXCEEDED',
        message: expect.stringMatching(/250 megapixels/),
      });
    }
  });
});
