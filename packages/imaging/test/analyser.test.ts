import { createHash } from 'node:crypto';
import { truncateSync } from 'node:fs';
import { join } from 'node:path';
import { measures, pairDistance, parseMeasure } from '@kolmo/distance';
import sharp from 'sharp';
import { Analyser, listImages, MAX_FILE_BYTES, tileRegions } from '../src/index.js';
import { crashingDecoders } from './crashing.js';
import { createTestDirectory, image, scene } from './images.js';

const analyser = new Analyser({ threads: 2, background: true });
afterAll(() => analyser.close());

const context = parseMeasure('context');
const png = (seed, width = 64, height = 48) =>
  image(scene(width, height, seed))
    .png()
    .toBuffer();

test('a file and its bytes give the same analysis', async () => {
  const bytes = await png(1);
  const path = join(createTestDirectory({ 'a.JPG': bytes }), 'a.JPG');
  const analysis = await analyser.analyse({ path }, [context]);
  const hash = createHash('sha256').update(bytes).digest('hex');
  expect(analysis).toMatchObject({
    hash,
    width: 64,
    height: 48,
    byteSize: bytes.length,
    format: 'png',
    notes: [],
  });
  expect(await analyser.analyse({ bytes }, [context])).toEqual(analysis);
});

test('a hash is that of the analysis, and a file that cannot be read has none', async () => {
  const root = createTestDirectory({ 'a.png': await png(1) });
  const paths = ['gone.png', 'a.png', '.'].map((name) => join(root, name));
  const { hash } = await analyser.analyse({ path: paths[1] }, []);
  expect(await analyser.hashes(paths)).toEqual([undefined, hash, undefined]);
});

test('a batch keeps its order and reports each bad file', async () => {
  const good = await Promise.all(Array.from({ length: 40 }, (_, index) => png(index, 10 + index)));
  const root = createTestDirectory({ 'huge.jpg': '' });
  truncateSync(join(root, 'huge.jpg'), MAX_FILE_BYTES + 1);
  const bad = [
    { bytes: Buffer.from('text') },
    ...['gone.jpg', '.', 'huge.jpg'].map((name) => ({ path: join(root, name) })),
  ];
  let done = 0;
  const results: any[] = await analyser.analyseAll(
    [...bad, ...good.map((bytes) => ({ bytes }))],
    [context],
    {},
    (count) => (done += count),
  );
  expect(results.slice(0, 4).map(({ code }) => code)).toEqual([
    'INVALID_IMAGE',
    'UNREADABLE_FILE',
    'UNREADABLE_FILE',
    'LIMIT_EXCEEDED',
  ]);
  expect(results[1].reason).toBe('The file cannot be read: no such file or directory.');
  expect(results.slice(4).map(({ width }) => width)).toEqual(good.map((_, index) => 10 + index));
  expect(done).toBe(44);
});

test('tiles have hashes of their own, and the features that each has alone', async () => {
  const bytes = await png(2);
  const sources = tileRegions(2, 2).map((region) => ({ bytes, region }));
  const tiles: any[] = await analyser.analyseAll(sources, [context]);
  expect(new Set(tiles.map(({ hash }) => hash)).size).toBe(4);
  expect(await analyser.analyse(sources[3], [context])).toEqual({ ...tiles[3], width: 32, height: 24 });
  const outside = { bytes, region: { left: 0.8, top: 0, width: 0.5, height: 1 } };
  await expect(analyser.analyse(outside, [context])).rejects.toMatchObject({ code: 'INVALID_OPTION' });
});

test('a feature of the hash needs no pixels, and one of a vector cannot come from an image', async () => {
  const bytes = (await png(3)).subarray(0, 300);
  expect((await analyser.analyse({ bytes }, [parseMeasure('random')])).features).toHaveLength(1);
  await expect(analyser.analyse({ bytes }, [context])).rejects.toMatchObject({ code: 'INVALID_IMAGE' });
  await expect(analyser.analyse({ bytes }, [parseMeasure('vector')])).rejects.toMatchObject({
    code: 'NEEDS_VECTORS',
  });
});

test('tiny, thin and flat images have finite distances under every measure', async () => {
  const flat = sharp({ create: { width: 50, height: 50, channels: 3, background: 'teal' } })
    .png()
    .toBuffer();
  const files = await Promise.all([png(1, 1, 1), png(2, 9, 4), png(3, 1, 5000), flat]);
  const all = measures
    .map(({ name }) => parseMeasure(name))
    .filter(({ feature }) => feature.input !== 'vector');
  const results: any[] = await analyser.analyseAll(
    files.map((bytes) => ({ bytes })),
    all,
  );
  for (const [index, measure] of all.entries()) {
    for (const x of results) {
      for (const y of results) {
        const distance = await pairDistance(measure, x.features[index], y.features[index]);
        expect([measure.name, Number.isFinite(distance)]).toEqual([measure.name, true]);
      }
    }
  }
});

test('an animation has a note', async () => {
  const bytes = await sharp([await png(1), await png(2)], { join: { animated: true } })
    .webp()
    .toBuffer();
  expect((await analyser.analyse({ bytes }, [context])).notes).toEqual([
    expect.stringMatching(/first frame/),
  ]);
});

test('a thumbnail is an upright WebP that fits its side', async () => {
  const bytes = await image(scene(200, 100)).withMetadata({ orientation: 6 }).jpeg().toBuffer();
  const header = async (side) => sharp(Buffer.from(await analyser.thumbnail({ bytes }, side))).metadata();
  expect(await header(50)).toMatchObject({ format: 'webp', width: 25, height: 50 });
  expect(await header(500)).toMatchObject({ width: 100, height: 200 });
  await expect(analyser.thumbnail({ bytes: Buffer.from('text') }, 50)).rejects.toMatchObject({
    code: 'INVALID_IMAGE',
  });
});

async function withNodeOptions(options, work) {
  const before = process.env.NODE_OPTIONS ?? '';
  process.env.NODE_OPTIONS = options;
  const fresh = new Analyser({ threads: 1 });
  try {
    await work(fresh);
  } finally {
    process.env.NODE_OPTIONS = before;
    await fresh.close();
  }
}

test('only a file that kills the decoder alone is refused', async () => {
  const names = ['poison.png', 'beside.png', 'unlucky.png', 'text.png', 'last.png'];
  const bytes = await png(1);
  const root = createTestDirectory({
    ...Object.fromEntries(names.map((name) => [name, bytes])),
    'text.png': 'text',
  });
  const sources = names.map((name) => ({ path: join(root, name) }));
  const good = await analyser.analyse({ bytes }, [context]);
  await withNodeOptions(crashingDecoders(root), async (crashing) => {
    expect(await crashing.analyseAll(sources, [context])).toEqual([
      { code: 'DECODER_CRASHED', reason: expect.stringContaining('crashed the decoder') },
      good,
      good,
      { code: 'INVALID_IMAGE', reason: expect.any(String) },
      good,
    ]);
    expect(await crashing.hashes([sources[0].path, sources[1].path])).toEqual([undefined, good.hash]);
    await expect(crashing.thumbnail(sources[0], 50)).rejects.toMatchObject({ code: 'DECODER_CRASHED' });
  });
});

test('a decoder that cannot start blames no file', () =>
  withNodeOptions('--require ./no-such-module', async (broken) => {
    await expect(broken.analyseAll([{ bytes: await png(1) }], [context])).rejects.toThrow('cannot start');
  }));

test('closing ends a long batch', async () => {
  const closing = new Analyser({ threads: 1 });
  const bytes = await png(1);
  const sources = Array.from({ length: 5000 }, () => ({ bytes: Buffer.from(bytes) }));
  await expect(closing.analyseAll(sources, [context], {}, () => void closing.close())).rejects.toThrow();
  await closing.close();
});

const { KOLMO_DATASETS } = process.env;
(KOLMO_DATASETS ? test : test.skip)('every public test image is read', async () => {
  const { files, skipped } = await listImages(join(KOLMO_DATASETS!, 'formats'));
  const results = await analyser.analyseAll(files, [context]);
  expect([...skipped, ...results.filter((result) => 'reason' in result)]).toEqual([]);
  expect(results.map((result: any) => result.format)).toEqual(
    expect.arrayContaining(['heic', 'avif', 'bmp', 'pnm']),
  );
});
