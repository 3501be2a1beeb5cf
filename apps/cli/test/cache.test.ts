import { readdirSync, readFileSync, renameSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { parseMeasure } from '@kolmo/distance';
import { crashingDecoders } from '../../../packages/imaging/test/crashing.js';
import { CacheDirectory } from '../src/cache/directory.js';
import { SegmentStore } from '../src/cache/segment-store.js';
import { openDirectory } from '../src/index.js';
import { CACHE, families, createTestDirectory, kolmo, kolmoJson, picture } from './kolmo.js';

process.env.KOLMO_CACHE_DIR = CACHE;

const search = (dir, cache, ...args) =>
  kolmoJson(['search', join(dir, 'f0/0.ppm'), dir, ...args], { KOLMO_CACHE_DIR: cache });
const filesOf = (cache) =>
  readdirSync(cache, { recursive: true, withFileTypes: true }).flatMap((entry) =>
    entry.isFile() ? [join(entry.parentPath, entry.name)] : [],
  );

test('only what changed is decoded, and the answer is that of a fresh run', async () => {
  const [dir, cache] = [createTestDirectory({ ...families(4, 20), 'empty.jpg': '' }), createTestDirectory()];
  const edited = join(dir, 'f1/1.ppm');
  utimesSync(edited, 1000, 1000);
  const first = await search(dir, cache);
  expect(first.decoded).toBe(81);
  expect(await search(dir, cache)).toEqual({ ...first, decoded: 0 });

  writeFileSync(edited, picture(0, 21));
  utimesSync(edited, 1000, 1000);
  renameSync(join(dir, 'f0/3.ppm'), join(dir, 'moved.ppm'));
  rmSync(join(dir, 'f0/4.ppm'));
  createTestDirectory({ 'f0/new.ppm': picture(0, 22) }, dir);
  const fresh = await search(dir, createTestDirectory(), '-k', '99');
  expect(await search(dir, cache, '-k', '99')).toEqual({ ...fresh, decoded: 2 });
});

test('a cache that has long not been used is removed, and nothing else beside it', async () => {
  const [old, used, cache] = [
    createTestDirectory(families(1, 2)),
    createTestDirectory(families(1, 3)),
    createTestDirectory(),
  ];
  await Promise.all([search(old, cache), search(used, cache)]);
  const [root] = readdirSync(cache).map((name) => join(cache, name));
  writeFileSync(join(root, 'notes.txt'), 'mine');
  const foreignName = 'f'.repeat(24);
  const foreignFiles = { 'invoice.pdf': 'a', marks: 'b', 'partial-payment.txt': 'c' };
  createTestDirectory(foreignFiles, join(root, foreignName));
  for (const name of readdirSync(root, { recursive: true })) utimesSync(join(root, name), 1000, 1000);
  expect((await search(used, cache)).decoded).toBe(0);
  expect(readdirSync(root)).toEqual([expect.any(String), foreignName, 'notes.txt']);
  await search(old, cache);
  expect(readdirSync(join(root, foreignName))).toEqual(Object.keys(foreignFiles));
});

test('a directory that is renamed is not decoded again, though an edit that kept its time is', async () => {
  const [dir, cache] = [createTestDirectory(families(2, 4)), createTestDirectory()];
  utimesSync(join(dir, 'f1/1.ppm'), 1000, 1000);
  await search(dir, cache);
  const renamed = `${dir} renamed`;
  renameSync(dir, renamed);
  writeFileSync(join(renamed, 'f1/1.ppm'), picture(0, 21));
  utimesSync(join(renamed, 'f1/1.ppm'), 1000, 1000);
  expect(await search(renamed, cache)).toEqual({
    ...(await search(renamed, createTestDirectory())),
    decoded: 1,
  });
});

test('a file that kills the decoder is skipped, and one that only met a dying decoder is not', async () => {
  const dir = createTestDirectory({
    ...families(1, 2),
    'poison.ppm': picture(0, 5),
    'unlucky.ppm': picture(0, 6),
  });
  const NODE_OPTIONS = crashingDecoders(createTestDirectory());
  const { results, skipped } = await kolmoJson(['search', join(dir, 'f0/0.ppm'), dir], { NODE_OPTIONS });
  expect(results.map(({ path }) => path).sort()).toEqual(['f0/1.ppm', 'unlucky.ppm']);
  expect(skipped).toEqual([{ path: 'poison.ppm', reason: expect.stringContaining('crashed the decoder') }]);
});

test('the features of another measure are cached too', async () => {
  const [dir, cache] = [createTestDirectory(families(2, 3)), createTestDirectory()];
  const first = await search(dir, cache, '--measure', 'rgb');
  expect(first.decoded).toBe(6);
  expect(await search(dir, cache, '--measure', 'rgb')).toEqual({ ...first, decoded: 0 });
});

test('runs at the same time, a damaged cache and an unwritable one change no answer', async () => {
  const [dir, cache] = [createTestDirectory(families(2, 6)), createTestDirectory()];
  const [{ results }, twin] = await Promise.all([search(dir, cache), search(dir, cache)]);
  expect(twin.results).toEqual(results);

  const flipLast = (bytes) => bytes.fill(~bytes.at(-1), bytes.length - 1);
  const flipFeature = (bytes, file) => (file.includes('features') ? flipLast(bytes) : bytes);
  for (const spoil of [
    flipFeature,
    flipLast,
    (bytes) => bytes.subarray(0, bytes.length / 2),
    (bytes) => bytes.fill(255),
  ]) {
    for (const file of filesOf(cache)) writeFileSync(file, spoil(readFileSync(file), file));
    expect((await search(dir, cache)).results).toEqual(results);
  }
  expect((await search(dir, cache)).decoded).toBe(0);

  const blocked = { KOLMO_CACHE_DIR: join(createTestDirectory({ file: '' }), 'file') };
  const { stdout, stderr } = await kolmo(['search', join(dir, 'f0/0.ppm'), dir, '--json'], blocked);
  expect(JSON.parse(stdout)).toMatchObject({ results, decoded: 12 });
  expect(stderr).toMatch(/^The cache .* cannot be written.*KOLMO_CACHE_DIR.*\n$/);
});

test('a store that is scattered or stale is rewritten with what is live', () => {
  const directory = CacheDirectory.of('tidy');
  const store = new SegmentStore(directory, 'features');
  for (let n = 0; n < 40; n++) store.put(new Map([[`hash${n}`, Uint8Array.of(n, n)]]));
  store.compact(new Set(['hash3', 'hash39']));
  expect(directory.list('features')).toHaveLength(1);
  const features = new SegmentStore(directory, 'features').get(['hash39', 'hash4', 'hash3']);
  expect(features).toEqual([Uint8Array.of(39, 39), null, Uint8Array.of(3, 3)]);
});

test('tiles have names and features of their own, and a file that changes meanwhile has none', async () => {
  const dir = createTestDirectory(families(1, 2));
  const directory = await openDirectory(dir, { tiles: [3, 2] });
  try {
    expect(directory.images.map(({ path }) => path).slice(2, 7)).toEqual(
      ['0.ppm#1,3', '0.ppm#2,1', '0.ppm#2,2', '0.ppm#2,3', '1.ppm#1,1'].map((name) => `f0/${name}`),
    );
    writeFileSync(join(dir, 'f0/1.ppm'), picture(2, 2));
    const [one, changed, other] = await directory.load(parseMeasure('rgb'), [1, 7, 2], false);
    expect([one?.length, changed]).toEqual([other!.length, null]);
    expect(one).not.toEqual(other);
  } finally {
    await directory.close();
  }
});
