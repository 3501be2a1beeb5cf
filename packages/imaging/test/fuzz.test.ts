import { buffer } from 'node:stream/consumers';
import { parseMeasure } from '@kolmo/distance';
import * as fc from 'fast-check';
import yazl from 'yazl';
import { Analyser, readZip } from '../src/index.js';
import { P3_HEIC, RGBA_JP2 } from './encoded.js';
import { image, scene, tiff } from './images.js';

const seeded = (runs: number) => ({ seed: 6, numRuns: runs * Number(process.env.KOLMO_FUZZ ?? 1) });
const analyser = new Analyser();
afterAll(() => analyser.close());

/** The file with a few bytes overwritten, and sometimes cut short. */
function spoilt(file: Buffer) {
  const changes = fc.array(fc.tuple(fc.noBias(fc.nat(file.length - 1)), fc.nat(255)), {
    minLength: 1,
    maxLength: 3,
  });
  return fc
    .tuple(changes, fc.option(fc.nat(file.length), { freq: 2, nil: undefined }))
    .map(([bytes, length]) => {
      const copy = Buffer.from(file);
      for (const [at, value] of bytes) copy[at] = value;
      return length !== undefined && length % 3 === 0 ? copy.subarray(0, length) : copy;
    });
}

const small = () => image(scene(12, 8));

test.each<[string, () => Buffer | Promise<Buffer>]>([
  ['8-bit TIFF', () => small().tiff({ compression: 'lzw' }).toBuffer()],
  ['64-bit TIFF', () => tiff(4, 2, Float64Array.of(0, 1, 2, 3, 4, 5, 6, 7))],
  ['JPEG 2000', () => RGBA_JP2],
  ['HEIC', () => P3_HEIC],
  ['JPEG', () => small().jpeg().toBuffer()],
  ['PNG', () => small().png().toBuffer()],
  ['GIF', () => small().gif().toBuffer()],
])('a spoilt %s gives an analysis or a refusal with a cause', async (_, make) => {
  const files = await fc.sample(spoilt(await make()), seeded(40));
  const outcomes = await analyser.analyseAll(
    files.map((bytes) => ({ bytes })),
    [parseMeasure('auto')],
  );
  const faults = outcomes.flatMap((outcome, at) => {
    const sound =
      'hash' in outcome
        ? outcome.width * outcome.height > 0
        : /^(INVALID_IMAGE|LIMIT_EXCEEDED)$/.test(outcome.code);
    return sound ? [] : { outcome, file: files[at].toString('base64') };
  });
  expect(faults).toEqual([]);
  expect(outcomes.some((outcome) => 'code' in outcome)).toBe(true);
});

test('a spoilt zip gives its files unchanged, skips them or is refused, and no name leads outside', async () => {
  const content = 'P2 2 1 255 7 9';
  const archive = new yazl.ZipFile();
  for (const [name, compress] of [
    ['a/b.pgm', true],
    ['c.pgm', false],
  ] as const)
    archive.addBuffer(Buffer.from(content), name, { compress, mtime: new Date(2020, 0) });
  archive.end();
  await fc.assert(
    fc.property(spoilt(await buffer(archive.outputStream)), async (bytes) => {
      const items: any[] = [];
      try {
        for await (const item of readZip({ bytes })) items.push(item);
      } catch (error: any) {
        expect([error.name, items]).toEqual(['KolmoError', []]);
      }
      for (const { key, bytes } of items.filter((item) => 'bytes' in item)) {
        expect(Buffer.from(bytes).toString()).toBe(content);
        expect(key).not.toMatch(/^\/|(^|\/)\.\.(\/|$)/);
      }
    }),
    seeded(300),
  );
});
