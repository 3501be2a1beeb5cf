import { rename, rm } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import { seededRandom } from '@kolmo/distance';
import { TestCollection } from './support/lifecycle.js';
import { base64, colours, createEditedImage, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';
import { createTestZip } from './support/zip.js';

const server = sharedServer();

/** The counts above 0 of a job, once it has ended. */
async function getCounts({ id }: { id: string }) {
  await server.job(id);
  const { counts, skippedCount } = await server.ask(`{ job(id: ${id}) { skippedCount
    counts { added renamed unchanged replaced moved edited restored missing removed undecodedNames } } }`);
  return Object.fromEntries(
    Object.entries({ ...counts, skipped: skippedCount }).filter(([, count]) => count),
  );
}

async function putImages(collection: string, seeds: Record<string, number>, options: string) {
  const images = Object.entries(seeds).map(([key, seed]) => ({ key, base64: base64(seed) }));
  const results = await server.ask(
    `mutation ($images: [ImageInput!]!) { putImages(collection: "${collection}", images: $images, ${options}) {
      outcome renamed image { key } } }`,
    { images },
  );
  return results.map(({ outcome, renamed, image }) => [outcome, image?.key, ...(renamed ? ['renamed'] : [])]);
}

async function uploadZip(collection: string, files: Record<string, number | string>, query = '') {
  const response = await fetch(`${server.url}/files/archive?collection=${collection}${query}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${server.adminKey}` },
    body: await createTestZip(files),
  });
  return { id: (await response.json()).job };
}

test('an import counts each transition, also when there is none', async () => {
  const files = { 'a.ppm': 1, 'b.ppm': 2, 'c.ppm': 3, 'd.ppm': 4, 'e.ppm': 5 };
  const collection = await TestCollection.create(server, 'transitions', files);
  const getPath = (name: string) => collection.getPath(`photos/${name}`);
  expect(await getCounts(await collection.runImport())).toEqual({ unchanged: 5 });
  await rename(getPath('a.ppm'), getPath('z.ppm'));
  await rm(getPath('c.ppm'));
  await collection.mutate('deleteImage', 'key: "d.ppm"');
  await writeFiles(getPath(''), { 'b.ppm': createEditedImage(2), 'new.ppm': 6, 'broken.jpg': 'text' });
  expect(await getCounts(await collection.runImport())).toEqual({
    added: 1,
    unchanged: 1,
    moved: 1,
    edited: 1,
    restored: 1,
    missing: 1,
    skipped: 1,
  });
  await writeFiles(getPath(''), { 'c.ppm': 3 });
  await rm(getPath('e.ppm'));
  expect(await getCounts(await collection.runImport('photos', 'removeMissing: true'))).toEqual({
    unchanged: 4,
    restored: 1,
    removed: 1,
    skipped: 1,
  });
});

test('each upload has its outcome, and a prefix is no part of a folder label', async () => {
  const collection = new TestCollection(server, await server.createCollection('outcomes'));
  await putImages('outcomes', { a: 1, b: 2, c: 3 }, '');
  await collection.mutate('deleteImage', 'key: "c"');
  expect((await putImages('outcomes', { a: 1, b: 4, c: 3, d: 5 }, '')).map(([outcome]) => outcome)).toEqual([
    'UNCHANGED',
    'REPLACED',
    'RESTORED',
    'ADDED',
  ]);
  expect(await putImages('outcomes', { a: 6 }, 'replace: false')).toEqual([['SKIPPED', undefined]]);
  await putImages('outcomes', { 'cats/1': 7 }, 'keyPrefix: "new/", labelsFromFolders: true');
  expect((await collection.getLabels())['new/cats/1']).toEqual(['cats']);
});

test('keepBoth never overwrites or loses an upload, and a repetition adds nothing', async () => {
  const collection = new TestCollection(server, await server.createCollection('both'));
  const options = 'replace: false, keepBoth: true';
  await putImages('both', { 'v1.0/1.ppm': 1 }, options);
  expect(await putImages('both', { 'v1.0/1.ppm': 2, 'v1.0/1 (2).ppm': 3 }, options)).toEqual([
    ['ADDED', 'v1.0/1 (3).ppm', 'renamed'],
    ['ADDED', 'v1.0/1 (2).ppm'],
  ]);
  const random = seededRandom(1);
  for (let round = 0; round < 22; round++) {
    const keys = ['x.ppm', 'x (2).ppm', 'v1.0/x', '.x', 'x.(1)'];
    const seeds = Object.fromEntries(
      keys.map((key, index) => [key, index ? Math.floor(random() * 4) : round]),
    );
    const before = await collection.getImages();
    const results = await putImages('both', seeds, options);
    const after = await collection.getImages();
    expect(after).toEqual(expect.arrayContaining(before));
    expect(after.length - before.length).toBe(results.filter(([outcome]) => outcome === 'ADDED').length);
    expect(await putImages('both', seeds, options)).toEqual(results.map(([, key]) => ['UNCHANGED', key]));
  }
});

test('a zip keeps both by default, and counts when it has no image', async () => {
  await server.createCollection('zips');
  const unpack = async (files, query?: string) => getCounts(await uploadZip('zips', files, query));
  expect(await unpack({ 'notes.txt': 'text' })).toEqual({});
  expect(await unpack({ 'cats/1.ppm': 1 })).toEqual({ added: 1 });
  expect(await unpack({ 'dogs/1.ppm': 2 }, '&keepBoth=false')).toEqual({ skipped: 1 });
  expect(await unpack({ 'dogs/1.ppm': 2 })).toEqual({ added: 1, renamed: 1 });
  expect(await unpack({ 'dogs/1.ppm': 2 })).toEqual({ unchanged: 1 });
  expect(await unpack({ 'dogs/1.ppm': 3 }, '&replace=true')).toEqual({ replaced: 1 });
});

test('only a key that may browse the server is shown its paths', async () => {
  const collection = await TestCollection.create(server, 'paths', { 'a.ppm': 1 });
  await rm(collection.getPath('photos/a.ppm'));
  expect((await collection.runImport()).error.message).toContain(collection.root);
  const query = `{ jobs(collection: "paths") { nodes { title error { message } } }
    collection(name: "paths") { sources { path } } }`;
  const keys = [
    await server.createKey('curator', 'curator'),
    await server.createKey('owner', 'admin', ['paths']),
  ];
  for (const headers of keys) {
    const text = await (await server.post(query, {}, headers)).text();
    expect(text).toMatch(/"Import photos".*offline.*photos \(source \d+\)/);
    expect(text).not.toContain(server.store.folder);
  }
  const { sources } = await server.ask('{ collection(name: "paths") { sources { path } } }', {}, keys[1]);
  const removal = `mutation { removeSource(collection: "paths", path: "${sources[0].path}") }`;
  expect(await server.ask(removal, {}, keys[1])).toBe(1);
});

test('a directory whose name ends in a space is preferred to the trimmed path', async () => {
  const collection = await TestCollection.create(server, 'spaces', { 'a.ppm': 1 });
  expect(await getCounts(await collection.runImport('photos '))).toEqual({ unchanged: 1 });
  await writeFiles(collection.getPath('photos '), { 'b.ppm': 2 });
  expect(await getCounts(await collection.runImport('photos '))).toEqual({ added: 1 });
});

test.each(['import', 'zip'])('the counts of an interrupted %s cover all its attempts', async (kind) => {
  const firstSeed = kind === 'zip' ? 2000 : 1000;
  const collection = await TestCollection.create(server, kind, colours(2, firstSeed));
  const files = { ...colours(140, firstSeed), 'broken.jpg': 'text' };
  const directory = await writeFiles(collection.getPath('photos'), files);
  await server.holdLastBatch();
  const job =
    kind === 'zip' ? await uploadZip(kind, files) : { id: await server.startImport(kind, directory) };
  expect((await server.job(job.id, ({ done }) => done >= 128)).state).toBe('RUNNING');
  if (kind === 'import') await server.ask(`mutation { cancelJob(id: ${job.id}) { id } }`);
  await server.crash();
  await server.start();
  if (kind === 'import') await server.ask(`mutation { retryJob(id: ${job.id}) { id } }`);
  expect(await getCounts(job)).toEqual({ added: 138, unchanged: 2, skipped: 1 });
});
