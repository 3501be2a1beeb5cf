import { hash } from 'node:crypto';
import { WorkerPool } from '@kolmo/core/workers';
import { COPY_DISTANCE, copyDistance, MAX_DISTANCES, seededRandom } from '@kolmo/distance';
import type { WorkOptions } from '@kolmo/search';
import sharp from 'sharp';
import { darkFrame, discs, edited, EDITS, mark, page, squeezed } from '../../distance/test/support/copies.js';
import { reframe, REFRAMING_NAMES } from '../../distance/test/support/variants.js';
import { findDuplicates } from '../src/index.js';
import { createFile, createSearch, type File } from './duplicate-search.js';

const [workerPool, single] = [new WorkerPool({ threads: 2 }), new WorkerPool({ threads: 1 })];
afterAll(() => Promise.all([workerPool.close(), single.close()]));

/** The names of the files whose profiles the last search loaded. */
let profiled: Set<string>;

async function find(files: File[], { on = workerPool, ...options }: WorkOptions & { on?: WorkerPool } = {}) {
  profiled = new Set();
  const search = createSearch(
    on,
    files,
    ({ name }, measureName) => measureName === 'fidelity' && profiled.add(name),
  );
  const { groups, unread } = await findDuplicates(search, options);
  const getName = (id: number) => files[id].name;
  return { groups: groups.map((group) => group.map(({ id }) => getName(id))), unread: unread.map(getName) };
}

const edits = Object.keys(EDITS) as (keyof typeof EDITS)[];
let collection: File[];
beforeAll(async () => {
  const copies = edits.flatMap((edit, seed) => [
    discs(seed + 1).then((original) => createFile(`${edit} original`, original)),
    discs(seed + 1).then(async (original) => createFile(`${edit} copy`, await edited(original, edit))),
  ]);
  const others = [discs, page, darkFrame, mark].flatMap((make) =>
    [11, 12, 13, 14, 15, 16].map(async (seed) => createFile(`${make.name} ${seed}`, await make(seed))),
  );
  collection = await Promise.all([...copies, ...others]);
});

test('each kind of copy is found, and images that only look alike are left alone', async () => {
  const { groups } = await find(collection);
  expect(groups.map((group) => group.toSorted()).sort()).toEqual(
    edits.map((edit) => [`${edit} copy`, `${edit} original`]).sort(),
  );
  expect([...profiled].sort()).toEqual(groups.flat().sort());
  for (const edit of ['resized', 'cropped', 'recompressed', 'grey', 'watermarked'])
    expect(groups).toContainEqual([`${edit} original`, `${edit} copy`]);
});

test('the groups do not depend on the order of the files or on the threads', async () => {
  expect(await find(collection.toReversed(), { on: single })).toEqual(await find(collection));
});

test('files with equal bytes are a group even if they are blank or cannot be read', async () => {
  const [photo, copy] = collection;
  const dark = await createFile('dark', await darkFrame(1));
  const lost = { ...collection[2], name: 'lost', feature: null };
  const files = [dark, { ...dark, name: 'dark again' }, lost, { ...lost, name: 'lost again' }];
  // One file of a content is enough to read it.
  const { groups, unread } = await find([...files, { ...photo, name: 'gone', feature: null }, photo, copy]);
  expect(groups.sort()).toEqual([
    ['dark', 'dark again'],
    ['gone', photo.name, copy.name],
    ['lost', 'lost again'],
  ]);
  expect(unread).toEqual(['lost', 'lost again']);
});

test('each member is a copy of its keeper, not just of a neighbour', async () => {
  const [from, to] = await Promise.all([1, 2].map(async (seed) => (await squeezed(await discs(seed))).data));
  const frames = await Promise.all(
    Array.from({ length: 21 }, async (_, step) => {
      const data = from.map((value, at) => value + ((to[at] - value) * step) / 20);
      return createFile(
        String(step),
        await sharp(data, { raw: { width: 64, height: 64, channels: 3 } })
          .png()
          .toBuffer(),
      );
    }),
  );
  const between = (a: string | number, b: string | number) =>
    copyDistance(frames[+a].feature, frames[+b].feature);
  for (let step = 0; step < 20; step++) expect(between(step, step + 1)).toBeLessThan(COPY_DISTANCE);
  const { groups } = await find(frames);
  expect(groups.length).toBeGreaterThan(1);
  expect(new Set(groups.flat()).size).toBe(groups.flat().length);
  for (const [keeper, ...members] of groups) {
    for (const member of members) expect(between(keeper, member)).toBeLessThanOrEqual(MAX_DISTANCES.copy);
  }
});

test('two crowds of near-identical copies do not hide each other', async () => {
  const random = seededRandom(1);
  const crowd = (model: File) =>
    Array.from({ length: 60 }, (_, at) => ({
      ...model,
      hash: hash('sha256', `${model.name} ${at}`),
      feature: model.feature!.map((value, place) => (place < 4096 && random() < 0.01 ? value ^ 1 : value)),
    }));
  const { groups } = await find(collection.filter(({ name }) => name.startsWith('cropped')).flatMap(crowd));
  expect(groups.map((group) => group.length)).toEqual([120]);
});

test('progress rises to the total, a signal stops the work, and nothing gives nothing', async () => {
  const seen: number[] = [];
  await find(collection, { onProgress: (done) => seen.push(done) });
  expect(seen).toEqual(seen.toSorted((a, b) => a - b));
  expect(seen.at(-1)).toBe(collection.length);
  const stop = new AbortController();
  await expect(find(collection, { signal: stop.signal, onProgress: () => stop.abort() })).rejects.toThrow(
    /abort/,
  );
  expect(await find([])).toEqual({ groups: [], unread: [] });
});

describe('the keeper', () => {
  const pad = (image: Buffer, sides: object, background: string) =>
    sharp(image).extend({ ...sides, background });
  const text = Buffer.from(`<svg xmlns="http://www.w3.org/2000/svg" width="120" height="8">
    <path d="M0 4h120" stroke="black" stroke-width="8" stroke-dasharray="2 3 2 7"/></svg>`);
  const DERIVATIVES = {
    framed: (image: Buffer) => pad(image, { top: 6, bottom: 6, left: 6, right: 6 }, '#ccc'),
    captioned: (image: Buffer) =>
      pad(image, { top: 24 }, 'white')
        .composite([{ input: text, left: 8, top: 8 }])
        .removeAlpha(),
    screenshot: (image: Buffer) =>
      pad(image, { top: 10, bottom: 22, left: 14, right: 6 }, '#444').resize(300),
    enlarged: (image: Buffer) => sharp(image).resize(400),
    grey: (image: Buffer) => sharp(image).greyscale(),
    exported: (image: Buffer) => sharp(image),
    cropped: EDITS.cropped,
    shrunken: (image: Buffer) => sharp(image).resize(150),
    'shrunken and sharpened': (image: Buffer) => sharp(image).resize(120).sharpen({ sigma: 0.7 }),
  };
  const createOriginal = async (seed: number) =>
    sharp(await discs(seed))
      .jpeg({ quality: 90 })
      .toBuffer();
  const derive = async (original: Buffer, kind: string) =>
    createFile(kind, await DERIVATIVES[kind](original).png().toBuffer());

  test.each(Object.keys(DERIVATIVES))(
    'is a JPEG original, not its %s PNG, however that is turned',
    async (kind) => {
      for (const [seed, angle] of [0, 90, 180, 270].entries()) {
        const original = await createOriginal(seed + 20);
        const { bytes } = await derive(original, kind);
        const copy = await sharp(bytes)
          .rotate(kind === 'exported' ? 0 : angle)
          .toBuffer();
        const { groups } = await find([await createFile(kind, copy), await createFile('original', original)]);
        expect(groups).toEqual([['original', kind]]);
      }
    },
  );

  test.each(REFRAMING_NAMES)('is the original, not a copy that is %s', async (name) => {
    const original = await createOriginal(25);
    const { groups } = await find([
      await createFile(name, reframe(original, name)),
      await createFile('original', original),
    ]);
    expect(groups).toEqual([['original', name]]);
  });

  test('is a collage, which its panel cannot replace', async () => {
    const panel = await discs(26);
    const collage = sharp([panel, await discs(27)], { join: { across: 2 } })
      .png()
      .toBuffer();
    const { groups } = await find([await createFile('panel', panel), await createFile('collage', collage)]);
    expect(groups).toEqual([['collage', 'panel']]);
  });

  test('is the original among all its derivatives, and a framed copy if the other is a thumbnail', async () => {
    const original = await createOriginal(30);
    const derivatives = await Promise.all(Object.keys(DERIVATIVES).map((kind) => derive(original, kind)));
    const { groups } = await find([...derivatives, await createFile('original', original)]);
    expect(groups.map((group) => [group[0], group.length])).toEqual([['original', derivatives.length + 1]]);
    const thumbnail = await createFile('thumbnail', await edited(original, 'resized'));
    expect((await find([thumbnail, derivatives[0]])).groups).toEqual([['framed', 'thumbnail']]);
  });

  test('is a HEIC before a larger JPEG with the same detail, but not before a sharper one', async () => {
    const image = await discs(31);
    const jpeg = await createFile('jpeg', await sharp(image).jpeg({ quality: 95 }).toBuffer());
    const asHeic = async (bytes: Buffer) => ({
      ...(await createFile('heic', bytes)),
      format: 'heic' as any,
      byteSize: 1000,
    });
    expect((await find([jpeg, await asHeic(image)])).groups).toEqual([['heic', 'jpeg']]);
    const blurred = await sharp(image).blur(0.7).toBuffer();
    expect((await find([jpeg, await asHeic(blurred)])).groups).toEqual([['jpeg', 'heic']]);
  });

  test('is the original when a crop removes only a plain sky', async () => {
    const original = await pad(await discs(33), { top: 40 }, '#9cf')
      .jpeg({ quality: 90 })
      .toBuffer();
    const crop = await sharp(original)
      .extract({ left: 0, top: 25, width: 200, height: 165 })
      .png()
      .toBuffer();
    const { groups } = await find([await createFile('crop', crop), await createFile('original', original)]);
    expect(groups).toEqual([['original', 'crop']]);
  });

  test.each([1, 2, 3])('is an original blurred by %d pixels, not its smaller copy', async (sigma) => {
    const original = await sharp(await discs(34))
      .blur(sigma)
      .jpeg({ quality: 92 })
      .toBuffer();
    const copy = await sharp(original).resize(140).jpeg({ quality: 60 }).toBuffer();
    const { groups } = await find([await createFile('copy', copy), await createFile('original', original)]);
    expect(groups).toEqual([['original', 'copy']]);
  });

  test('is never a file that is gone', async () => {
    const original = await createOriginal(32);
    const copies = await Promise.all(['shrunken', 'enlarged'].map((kind) => derive(original, kind)));
    expect(await find([await createFile('deleted', original), ...copies])).toEqual({
      groups: [['enlarged', 'shrunken']],
      unread: ['deleted'],
    });
  });
});
