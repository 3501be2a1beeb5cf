import { KolmoError } from '@kolmo/core';
import * as fc from 'fast-check';
import { openPnm } from '../src/formats/pnm.js';
import { decode } from './images.js';

const settings = { seed: 7, numRuns: 300 };

const files = fc
  .record({
    kind: fc.integer({ min: 1, max: 6 }),
    width: fc.integer({ min: 1, max: 19 }),
    height: fc.integer({ min: 1, max: 5 }),
    greatest: fc.constantFrom(1, 15, 255, 256, 4095, 65535),
    gap: fc.constantFrom(' ', '\n', '\r\n', '\t ', '\n# made by 3 hands\n', ' #\r'),
    noise: fc.array(fc.nat(65535), { minLength: 285, maxLength: 285 }),
  })
  .map(({ kind, width, height, greatest, gap, noise }) => {
    const bitmap = kind % 3 === 1;
    const white = bitmap ? 1 : greatest;
    const values = noise
      .slice(0, width * height * (kind % 3 === 0 ? 3 : 1))
      .map((value) => value % (white + 1));
    const header =
      [`P${kind}`, width, height, ...(bitmap ? [] : [white])].join(gap) + (gap === '\r\n' ? gap : '\n');
    let body;
    if (kind <= 3) body = values.join(bitmap && gap === ' ' ? '' : gap);
    else if (!bitmap) body = values.flatMap((value) => (white > 255 ? [value >> 8, value & 255] : [value]));
    else {
      const rows = Array.from({ length: height }, (_, y) =>
        values.slice(y * width, (y + 1) * width).join(''),
      );
      body = rows.flatMap((row) => row.match(/.{1,8}/g)!.map((bits) => parseInt(bits.padEnd(8, '0'), 2)));
    }
    const bytes = Buffer.concat([Buffer.from(header), Buffer.from(body)]);
    return { bytes, kind, width, height, white, samples: bitmap ? values.map((ink) => 1 - ink) : values };
  });

test('every kind reads back what was written', async () => {
  await fc.assert(
    fc.property(files, async ({ bytes, width, height, white, samples }) => {
      const read = await openPnm(bytes).decode();
      expect({ ...read, data: [...read.data] }).toMatchObject({
        width,
        height,
        range: [0, white],
        data: samples,
      });
    }),
    settings,
  );
});

test('a raw file that lacks pixels is refused', async () => {
  await fc.assert(
    fc.property(files, fc.nat(), ({ bytes, kind }, cut) => {
      fc.pre(kind > 3);
      expect(() => openPnm(bytes.subarray(0, 2 + (cut % (bytes.length - 3)))).decode()).toThrow(/cut short/);
    }),
    settings,
  );
});

test('a spoilt file gives a whole image or a refusal, and nothing else', async () => {
  const edits = fc.array(fc.tuple(fc.nat(24), fc.oneof(fc.nat(255), fc.integer({ min: 48, max: 57 }))), {
    minLength: 1,
    maxLength: 4,
  });
  await fc.assert(
    fc.property(files, edits, async ({ bytes }, changes) => {
      const spoilt = Buffer.from(bytes);
      for (const [at, byte] of changes) spoilt[at % spoilt.length] = byte;
      const result = await decode(spoilt, {}, 8).catch((error) => error);
      if (!(result instanceof KolmoError)) expect(result.data).toHaveLength(8 * 8 * 3);
    }),
    { ...settings, numRuns: 1000 },
  );
});

test.each([
  ['P1 2 1 10', [0, 255]],
  ['P2 3 1 4 0 1 4', [0, 64, 255]],
  ['P2\n# a comment\n3 1\n1000\n0 200 1000\n', [0, 51, 255]],
])('%j is scaled by its greatest value', async (text, greys) => {
  expect([...(await decode(Buffer.from(text))).data]).toEqual(greys.flatMap((grey) => [grey, grey, grey]));
});

test.each([
  ['P2 2 2 255 1 2 3      ', /cut short/],
  ['P2 2 1 0 0 0', /greatest value/],
  ['P5 0 4 255 ', /size of 0×4/],
  ['P2 2 1 255 1 x', /expected a number/],
])('%j is refused with the cause', async (text, cause) => {
  await expect(decode(Buffer.from(text))).rejects.toThrow(cause);
});
