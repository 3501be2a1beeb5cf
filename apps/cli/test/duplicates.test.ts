import { readdirSync } from 'node:fs';
import sharp from 'sharp';
import { darkFrame, discs, edited } from '../../../packages/distance/test/support/copies.js';
import { createForm, reframe } from '../../../packages/distance/test/support/variants.js';
import { cameraRaw } from '../../../packages/imaging/test/containers.js';
import { createTestDirectory, kolmo, kolmoJson } from './kolmo.js';

test('duplicates lists each group with its keeper first, and the files that it skipped', async () => {
  const [photo, other] = [await discs(1), await discs(2)];
  const dir = createTestDirectory({
    'a small.png': await edited(photo, 'resized', 'mirrored'),
    'b/50% #1.jpg': await edited(photo, 'cropped', 'grey', 'recompressed'),
    'z.png': photo,
    'other.png': other,
    'b/other.png': other,
    'alone.png': await discs(3),
    'dark 1.png': await darkFrame(1),
    'dark 2.png': await darkFrame(2),
    'broken.jpg': 'no image',
  });
  const before = readdirSync(dir, { recursive: true });
  expect(await kolmoJson(['duplicates', dir])).toMatchObject({
    groups: [
      ['z.png', 'a small.png', 'b/50% #1.jpg'],
      ['other.png', 'b/other.png'],
    ],
    skipped: [{ path: 'broken.jpg', reason: expect.stringContaining('not an image') }],
  });

  // This time from the cache.
  const { status, stdout, stderr } = await kolmo(['duplicates', dir]);
  expect(status).toBe(0);
  expect(stdout).toMatch(/1 +keep +0.000 +z.png\n +1 +copy .* a small.png\n/);
  expect(stdout).toMatch(/2 +identical +0.000 +b\/other.png\n$/);
  expect(stderr).toContain('2 groups among 8 images');
  expect(readdirSync(dir, { recursive: true })).toEqual(before);
});

test('a folder without copies is a success, and one that does not exist is not', async () => {
  const dir = createTestDirectory({ 'alone.png': await discs(3) });
  expect(await kolmo(['duplicates', dir])).toMatchObject({
    status: 0,
    stdout: '',
    stderr: expect.stringContaining('No copies'),
  });
  expect((await kolmo(['duplicates', `${dir}/missing`])).status).toBe(1);
});

test('stacks that share only their first page are no copies, but equal files are', async () => {
  const createStack = async (secondSeed: number) =>
    sharp([await discs(1), await discs(secondSeed)], { join: { animated: true } })
      .tiff({ compression: 'lzw' })
      .toBuffer();
  const stack = await createStack(2);
  const dir = createTestDirectory({
    'a.tif': stack,
    'a again.tif': stack,
    'b.tif': await createStack(3),
    'page.png': await discs(1),
  });
  expect((await kolmoJson(['duplicates', dir])).groups).toEqual([['a.tif', 'a again.tif']]);
  const measureDistance = async (name: string) =>
    Number((await kolmo(['distance', `${dir}/a.tif`, `${dir}/${name}`, '--measure', 'copy'])).stdout);
  expect(await measureDistance('a again.tif')).toBe(0);
  expect(await measureDistance('b.tif')).toBeGreaterThan(0.9);
});

test('eval --split keeps an image and its recompressed copy on one side', async () => {
  const files = {};
  for (let seed = 1; seed <= 12; seed++) {
    files[`class${seed % 2}/${seed}.png`] = await discs(seed);
    files[`class${seed % 2}/${seed}.jpg`] = await edited(await discs(seed), 'recompressed');
  }
  const { stdout } = await kolmo(['eval', createTestDirectory(files), '--split', '0.5', '--format', 'json']);
  const { summary, images, scores } = JSON.parse(stdout);
  expect(summary).toMatchObject({ queries: 12, gallery: 12, duplicates: { copySets: 12 } });
  const getStems = (indices: number[]) => new Set(indices.map((index) => images[index].name.slice(0, -4)));
  expect(getStems(scores[0].queries).isDisjointFrom(getStems(scores[0].top.flat()))).toBe(true);
});

test('variants are listed apart from copies, and never as files to delete', async () => {
  const form = await createForm([1, 2, 3]);
  const dir = createTestDirectory({
    'first.png': form,
    'first.jpg': await sharp(form).resize(300).jpeg().toBuffer(),
    'second.png': await createForm([1, 2, 4]),
  });
  const { groups, variants } = await kolmoJson(['duplicates', dir]);
  expect(groups).toEqual([['first.png', 'first.jpg']]);
  expect(variants.map((paths: string[]) => paths.toSorted())).toEqual([['first.png', 'second.png']]);
  expect((await kolmo(['duplicates', dir])).stdout).toMatch(/2 +variant +second.png\n/);
});

describe('--against', () => {
  test('lists what the archive has, with its source, and what is new', async () => {
    const [a, b, c] = await Promise.all([1, 2, 3].map((seed) => discs(seed)));
    const archive = createTestDirectory({
      '2020/a.png': a,
      'b small.png': await edited(b, 'resized'),
      'form.png': await createForm([1]),
    });
    const incoming = createTestDirectory({
      'a.jpg': await reframe(a, 'letterboxed'),
      'b.png': b,
      'c.png': c,
      'c again.png': c,
      'form.png': await createForm([2]),
      'broken.jpg': 'no image',
    });
    expect(await kolmoJson(['duplicates', incoming, '--against', archive])).toMatchObject({
      matches: [
        { path: 'a.jpg', source: '2020/a.png', isBetter: false },
        { path: 'b.png', source: 'b small.png', isBetter: true },
      ],
      new: ['c again.png', 'c.png', 'form.png'],
      skipped: [{ path: 'broken.jpg' }],
    });
    const { stdout } = await kolmo(['duplicates', incoming, '--against', archive]);
    expect(stdout).toMatch(/archived +a.jpg +2020\/a.png\nbetter +b.png +b small.png\nnew +c again.png/);
  });

  test('never takes a file for its own source when one directory holds the other', async () => {
    const [a, b, c] = await Promise.all([1, 2, 3].map((seed) => discs(seed)));
    const outer = createTestDirectory({ 'a.png': a, 'b.png': b, 'inner/a.png': a, 'inner/c.png': c });
    const compare = (incoming: string, archive: string) =>
      kolmoJson(['duplicates', incoming, '--against', archive]);
    const matches = [{ path: 'a.png', source: 'a.png' }];
    expect(await compare(`${outer}/inner`, outer)).toMatchObject({ matches, new: ['c.png'] });
    expect(await compare(outer, `${outer}/inner`)).toMatchObject({ matches, new: ['b.png'] });
    const { status, stderr } = await kolmo(['duplicates', outer, '--against', `${outer}/inner/..`]);
    expect([status > 0, stderr]).toEqual([true, expect.stringContaining('Expected another directory')]);
  });
});

test('a raw file is the keeper of its JPEG, and is never listed as a copy', async () => {
  const photo = await discs(1);
  const preview = await sharp(await edited(photo, 'resized'))
    .jpeg()
    .toBuffer();
  const jpegs = { 'a.jpg': await sharp(photo).jpeg({ quality: 95 }).toBuffer() };
  const dir = createTestDirectory({
    ...jpegs,
    'a.NEF': cameraRaw([preview]),
    'a.dng': cameraRaw([preview], { 274: 1 }),
  });
  const { groups, variants } = await kolmoJson(['duplicates', dir]);
  expect(groups).toEqual([[expect.stringMatching(/NEF|dng/), 'a.jpg']]);
  expect(variants.map((paths) => paths.toSorted())).toEqual([['a.NEF', 'a.dng']]);
  const comparison = await kolmoJson(['duplicates', dir, '--against', createTestDirectory(jpegs)]);
  expect(comparison.new.toSorted()).toEqual(['a.NEF', 'a.dng']);
});
