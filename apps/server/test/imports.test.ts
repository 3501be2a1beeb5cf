import { mkdir, rename, rm, stat, symlink, utimes } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { expect, test } from '@jest/globals';
import { base64, colours, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();
const paths = ({ nodes }: any) => nodes.map(({ path }: any) => path);
const createTestDirectory = (name: string, files: Record<string, number | string>) =>
  writeFiles(join(server.store.folder, name), files);

async function imported(name: string, files: Record<string, number | string>) {
  const directory = await createTestDirectory(name, files);
  const job = await server.importFolder(await server.createCollection(name), directory);
  return { folder: directory, job, again: (more?: string) => server.importFolder(name, directory, more) };
}

test('what cannot be read is listed, the rest imports, and equal bytes are decoded once', async () => {
  await server.costSinceLast();
  const files = {
    'a/1.ppm': 1,
    'b/1.ppm': 1,
    'cafe\u0301.ppm': 2,
    'broken.jpg': 'text',
    'notes.txt': 'text',
  };
  const { job } = await imported('messy', files);
  expect(job).toMatchObject({ state: 'SUCCEEDED', done: 4, total: 4 });
  expect(job.skipped.nodes).toEqual([{ path: 'broken.jpg', reason: expect.stringMatching(/\w/) }]);
  expect((await server.costSinceLast()).decoded).toBe(3);
  expect(await server.labels('messy')).toEqual({ 'a/1.ppm': ['a'], 'b/1.ppm': ['b'], 'caf\u00e9.ppm': [] });
  const { image } = await server.ask(
    '{ collection(name: "messy") { image(key: "cafe\u0301.ppm") { previewUrl } } }',
  );
  expect((await fetch(server.url + image.previewUrl)).status).toBe(200);
});

test('a second import reads only what changed, also when an edit kept its time', async () => {
  const { folder, again } = await imported('edits', colours(4, 12));
  expect((await server.cost(again)).decoded).toBe(0);
  const file = join(folder, 'red/12.ppm');
  const { atime, mtime } = await stat(file);
  await writeFiles(folder, { 'red/12.ppm': 19 });
  await utimes(file, atime, mtime);
  expect((await server.cost(again)).decoded).toBe(1);
  expect((await server.similar('edits', { key: 'green/13.ppm' })).keys[0]).toBe('red/12.ppm');
});

test('a changed file gives no feature and no thumbnail for the image it once was', async () => {
  const { folder } = await imported('stale', { 'a.ppm': 21, 'b.ppm': 22, 'c.ppm': 23 });
  await writeFiles(folder, { 'b.ppm': 24 });
  expect((await server.similar('stale', { key: 'a.ppm' }, { measure: 'gzip' })).keys).toEqual(['c.ppm']);
  const { image } = await server.ask(
    '{ collection(name: "stale") { image(key: "b.ppm") { hash thumbnailUrl } } }',
  );
  expect(await server.sql('SELECT key FROM "Feature" WHERE hash = $1 ORDER BY key', [image.hash])).toEqual([
    { key: 'inspection/2' },
    { key: 'miniature/1' },
    { key: 'signature/3' },
  ]);
  expect((await fetch(server.url + image.thumbnailUrl)).status).toBe(404);
});

test('labels follow files that are moved, swapped or overwritten, and a renamed folder', async () => {
  const { folder, again } = await imported('moves', {
    'a/1': 31,
    'b/2': 32,
    'c/3': 33,
    'd/4': 34,
    'e/5': 35,
  });
  const move = (from: string, to: string) => rename(join(folder, from), join(folder, to));
  await move('a/1', 'one');
  await move('b/2', 'spare');
  await move('c/3', 'b/2');
  await move('spare', 'c/3');
  await move('d/4', 'e/5');
  expect((await server.cost(again)).decoded).toBe(0);
  const labels = await server.labels('moves');
  expect(Object.entries(labels)).toEqual([
    ['b/2', ['c']],
    ['c/3', ['b']],
    ['e/5', ['d']],
    [expect.stringContaining('e/5 (replaced'), ['e']],
    ['one', ['a']],
  ]);

  await again('removeMissing: true');
  await rename(folder, `${folder}-renamed`);
  expect((await server.cost(() => server.importFolder('moves', `${folder}-renamed`))).decoded).toBe(0);
  expect(await server.labels('moves')).toEqual({ 'b/2': ['c'], 'c/3': ['b'], 'e/5': ['d'], one: ['a'] });
  expect((await server.ask('{ collection(name: "moves") { sources { path } } }')).sources).toEqual([
    { path: `${folder}-renamed` },
  ]);
});

test('nothing is deleted for a missing file unless asked, and never for an offline share', async () => {
  const { folder, again } = await imported('share', colours(3, 42));
  const count = async () => Object.keys(await server.labels('share')).length;
  await rename(folder, `${folder}-away`);
  await expect(again()).rejects.toMatchObject({ code: 'UNREADABLE_FOLDER' });
  await mkdir(folder);
  const offline = await again('removeMissing: true');
  expect(offline).toMatchObject({ state: 'FAILED', error: { code: 'UNREADABLE_FOLDER' } });
  const rebuild = await server.ask('mutation { setView(collection: "share", view: { size: 32 }) { id } }');
  expect((await server.job(rebuild.id)).error.code).toBe('UNREADABLE_FOLDER');

  await rename(`${folder}-away`, folder);
  await server.ask(`mutation { retryJob(id: ${offline.id}) { id } }`);
  expect(await server.job(offline.id)).toMatchObject({ state: 'SUCCEEDED', error: null });
  await rm(join(folder, 'red'), { recursive: true });
  expect(paths((await again()).notes)).toEqual(['red/42.ppm']);
  expect(await count()).toBe(3);
  await again('removeMissing: true');
  expect(await count()).toBe(2);
});

test("a second source never takes the first one's keys, nor an upload's", async () => {
  await imported('first', { 'x/1.ppm': 51 });
  await server.putImages('first', [{ key: 'up.ppm', base64: base64(52) }]);
  const second = await createTestDirectory('second', { 'x/1.ppm': 53, 'up.ppm': 54 });
  expect(paths((await server.importFolder('first', second)).skipped)).toEqual(['up.ppm', 'x/1.ppm']);
  await server.importFolder('first', second, 'keyPrefix: "2/", labelsFromFolders: false');
  expect(await server.labels('first')).toEqual({
    '2/up.ppm': [],
    '2/x/1.ppm': [],
    'up.ppm': [],
    'x/1.ppm': ['x'],
  });
  await server.importFolder('first', second);
  expect((await server.labels('first'))['2/x/1.ppm']).toEqual(['x']);
});

test('only allowed folders are read or listed, and the data directory is left out', async () => {
  const { folder: root } = server.store;
  const links = await createTestDirectory('links', { 'inner/1.ppm': 61 });
  await symlink(dirname(root), join(links, 'out'));
  await symlink(new URL('.', import.meta.url), join(links, 'tests'));
  await server.createCollection('roots');
  for (const path of [
    dirname(root),
    `${root}-beside`,
    `${root}/..`,
    join(links, 'out'),
    join(links, 'out/absent'),
  ]) {
    await expect(server.startImport('roots', path)).rejects.toMatchObject({ code: 'FORBIDDEN' });
    await expect(
      server.ask('query ($path: String) { folders(path: $path) { path } }', { path }),
    ).rejects.toMatchObject({ code: 'FORBIDDEN' });
  }
  const browse = (path?: string) =>
    server.ask('query ($path: String) { folders(path: $path) { parent folders { name } } }', { path });
  expect(await browse()).toEqual({ parent: null, folders: [{ name: root }] });
  expect(await browse(links)).toEqual({ parent: root, folders: [{ name: 'inner' }] });

  await server.putImages('roots', [{ key: 'upload', base64: base64(62) }]);
  expect(paths((await server.importFolder('roots', root)).skipped)).toContain('links/tests');
  const keys = Object.keys(await server.labels('roots'));
  expect(keys).toContain('links/inner/1.ppm');
  expect(keys.filter((key) => key.startsWith('kolmo-data'))).toEqual([]);
});

test('a cancelled import stops, and a retry finishes it', async () => {
  await server.holdJobs();
  const id = await server.startImport(
    await server.createCollection('cancel'),
    await createTestDirectory('cancel', colours(3, 72)),
  );
  await server.job(id, ({ total }) => total === 3);
  await expect(server.ask(`mutation { retryJob(id: ${id}) { id } }`)).rejects.toMatchObject({
    code: 'WRONG_JOB_STATE',
  });
  expect(await server.ask(`mutation { cancelJob(id: ${id}) { state } }`)).toEqual({ state: 'CANCELLED' });
  await server.releaseJobs();
  // Imports take turns, so the cancelled one has ended once this one has.
  await imported('after', { '1.ppm': 1 });
  expect(await server.labels('cancel')).toEqual({});
  await server.ask(`mutation { retryJob(id: ${id}) { id } }`);
  expect(await server.job(id)).toMatchObject({ state: 'SUCCEEDED', done: 3 });
});

test('a new view serves only once it is whole, with the writes that came meanwhile', async () => {
  const search = async (name: string) =>
    (await server.similar(name, { base64: base64(90) }, { measure: 'context' })).nodes;
  const setView = async (name: string) =>
    (await server.ask(`mutation { setView(collection: "${name}", view: { size: 32 }) { id } }`)).id;
  const late = [{ key: 'late', base64: base64(89) }];
  const { folder } = await imported('view', colours(4, 81));
  const before = await search('view');
  await server.holdJobs();
  const id = await setView('view');
  await server.job(id, ({ total }) => total === 4);
  expect(await search('view')).toEqual(before);
  await server.putImages('view', late);
  await server.releaseJobs();
  expect((await server.job(id)).state).toBe('SUCCEEDED');
  const after = await search('view');

  await server.job(await setView(await server.createCollection('born so')));
  await server.importFolder('born so', folder);
  await server.putImages('born so', late);
  expect(after).toEqual(await search('born so'));
  expect(after).not.toContainEqual(before[0]);
});
