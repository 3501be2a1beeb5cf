import * as fc from 'fast-check';
import { nrv2eDecompress } from 'nrv2e-decompress';
import { deflateRaw } from 'pako';
import { quantise } from '../src/compression/quantise.js';
import * as native from '../src/compressors/deflate.node.js';
import * as portable from '../src/compressors/deflate.portable.js';
import { losslessJpeg2000 } from '../src/compressors/jpeg2000.js';
import { nrvEncoder } from '../src/compressors/nrv.js';
import { parseMeasure, seededRandom } from '../src/index.js';
import { featureOf, pictureTable, scene, vectorTable } from './support/scenes.js';

function noise(length: number, seed = 1): Uint8Array {
  const random = seededRandom(seed);
  return new Uint8Array(length).map(() => 256 * random());
}

describe('gzip', () => {
  const [x, y] = [scene(1, 40, 30), scene(2, 20, 50)];

  test.each(['fast', 'classic'])(
    'with hash=%s gives the formulas of the papers, as pako does',
    async (hash) => {
      const c = (...parts: Uint8Array[]) =>
        deflateRaw(Buffer.concat(parts), { legacyHash: hash === 'classic' }).length;
      const [cx, cy, cxy, cyx] = [c(x.data), c(y.data), c(x.data, y.data), c(y.data, x.data)];
      const distance = async (formula: string) =>
        (await pictureTable(`gzip:join=seq,size=native,hash=${hash},formula=${formula}`, [x, y]))[0][1];
      expect(await distance('max')).toBe(Math.max(cxy - cy, cyx - cx) / Math.max(cx, cy));
      expect(await distance('ncd')).toBe((cxy - Math.min(cx, cy)) / Math.max(cx, cy));
      expect(await distance('sum')).toBe(1 - (cx + cy - cxy) / cxy);
    },
  );

  test('has the same lengths in Node and in a browser', () => {
    for (const bytes of [x.data, scene(3, 200, 200).data, noise(70_000), new Uint8Array(1)]) {
      expect(native.deflatedLength(bytes)).toBe(portable.deflatedLength(bytes));
    }
  });

  test('refuses a picture too large to keep whole', () => {
    const huge = { width: 5000, height: 4000, data: new Uint8Array(3 * 5000 * 4000) };
    expect(() => featureOf(parseMeasure('gzip:size=native'), huge)).toThrow(/5000×4000.*size=512/);
  });
});

test('with join=seq, nrv and zstd see a whole large picture back, and deflate does not', async () => {
  const self = async (name: string) =>
    (await pictureTable(`${name}:join=seq,size=native`, [scene(1, 300, 300)]))[0][0];
  expect(await self('gzip')).toBeGreaterThan(0.9);
  expect(await self('nrv')).toBeLessThan(0.01);
  expect(await self('zstd')).toBeLessThan(0.01);
});

describe('NRV2E', () => {
  const encode = nrvEncoder();

  function expectRoundTrip(bytes: Uint8Array) {
    // One byte more would show a match that runs past the end.
    const decoded = Buffer.alloc(bytes.length + 1, 0xa5);
    nrv2eDecompress(Buffer.from(encode(bytes).stream), decoded);
    expect(Buffer.compare(decoded, Buffer.concat([bytes, Uint8Array.of(0xa5)]))).toBe(0);
  }

  test('decodes with an independent decoder', async () => {
    const bytes = fc
      .constantFrom(1, 3, 15, 255)
      .chain((max) => fc.uint8Array({ max, maxLength: 3000, size: 'max' }));
    await fc.assert(fc.property(bytes, expectRoundTrip), { seed: 3, numRuns: 150 });
    [new Uint8Array(), new Uint8Array(100_000), noise(50_000), scene(1, 150, 150).data].forEach(
      expectRoundTrip,
    );
  });

  test.each([1, 127, 128, 129, 0x4ff, 0x500, 0x501, 5249, 70_000])(
    'codes matches %i bytes back',
    (offset) => {
      const start = noise(offset, offset);
      for (const length of [2, 3, 4, 5, 6, 7, 8, 300]) {
        const repeat = Uint8Array.from({ length }, (_, at) => start[at % offset]);
        const bytes = Buffer.concat([start, repeat]);
        expectRoundTrip(bytes);
        if (length === 300) expect(encode(bytes).bits - encode(start).bits).toBeLessThan(64);
      }
    },
  );

  test('gives a length that does not depend on what it encoded before', async () => {
    const bytes = fc.uint8Array({ max: 3, maxLength: 40 });
    const property = fc.property(bytes, bytes, (earlier, later) => {
      encode(earlier);
      expect(encode(later).bits).toBe(nrvEncoder()(later).bits);
    });
    await fc.assert(property, { seed: 4, numRuns: 300 });
  });
});

test('JPEG 2000 is lossless: noise does not shrink, and a scene does', async () => {
  const compress = await losslessJpeg2000.load();
  const picture = { ...scene(1, 64, 64), channels: 3 };
  expect(compress({ ...picture, data: noise(picture.data.length) })).toBeGreaterThan(picture.data.length);
  expect(compress(picture)).toBeLessThan(0.8 * picture.data.length);
});

describe('input=vector', () => {
  test('keeps small whole numbers apart, and merges values that are close', () => {
    expect(new Set(quantise(Float32Array.from({ length: 33 }, (_, at) => at - 16))).size).toBe(33);
    expect(new Set(quantise(Float32Array.of(0.0301, 0.0302))).size).toBe(1);
    expect(new Set(quantise(Float32Array.of(0, -0))).size).toBe(1);
  });

  test.each(['gzip', 'nrv', 'zstd'])('%s ranks a near copy ahead of another vector', async (name) => {
    const [vector, other] = [1, 2].map((seed) => [...noise(200, seed)].map((value) => value / 100 - 1));
    const [[, near, far]] = await vectorTable(`${name}:input=vector`, [vector, vector.with(50, 9), other]);
    expect(near).toBeLessThan(far / 2);
  });
});
