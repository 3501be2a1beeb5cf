/** An S3 prefix as a source, on a SeaweedFS that the test starts. */
import { execFile } from 'node:child_process';
import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { startBucket, WEED } from './support/bucket.js';
import { CLI } from './support/cli.js';
import { base64, colours, createEditedImage, picture, writeFiles } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { until } from './support/until.js';

const ROOT = 's3://kolmo/archive';
const PHOTOS = `${ROOT}/photos`;
const FILES: Record<string, number | string> = {
  ...colours(40),
  'red/a b+c%20#é.ppm': 100,
  'red/no-extension': 101,
  'red/broken.jpg': 'broken',
  'red/drawing.svg': '<svg/>',
  'red/.hidden.ppm': 102,
  'notes.txt': 'text',
};

(WEED ? describe : describe.skip)('an S3 prefix as a source, if KOLMO_TEST_WEED is set', () => {
  let bucket: Awaited<ReturnType<typeof startBucket>>;
  let server: TestServer;

  const putObject = (key: string, content: number | string | Buffer) =>
    bucket.s3.putObject({
      Bucket: 'kolmo',
      Key: key,
      Body: typeof content === 'number' ? picture(content) : content,
    });
  const deleteObject = (key: string) => bucket.s3.deleteObject({ Bucket: 'kolmo', Key: key });
  const readSources = async () =>
    (await server.ask('{ collection(name: "bucket") { sources { path online missingCount } } }')).sources;

  beforeAll(async () => {
    let store;
    [bucket, store] = await Promise.all([startBucket(), TestServer.newStore()]);
    for (const [name, content] of Object.entries(FILES)) await putObject(`archive/photos/${name}`, content);
    await putObject('archive/photos-old/1.ppm', 200);
    await putObject('archive-secret/1.ppm', 201);
    const env = { ...bucket.env, KOLMO_S3_BUCKET: '', KOLMO_RESCAN_SECONDS: '1' };
    server = await TestServer.on(store).start({ allowImport: [`${ROOT}/`, store.folder] }, env);
    await server.createCollection('bucket');
  });

  afterAll(() => Promise.all([server?.dispose(), bucket?.stop()]));

  test('it gives the keys, labels, reports and results of a directory with the same files', async () => {
    const directory = await writeFiles(join(server.store.folder, 'photos'), FILES);
    const expected = await server.importFolder(await server.createCollection('directory'), directory);
    // Otherwise the import would reuse the directory's signatures.
    await server.sql('DELETE FROM "Feature"');
    const job = await server.importFolder('bucket', `${PHOTOS}/`);
    expect(job).toEqual({ ...expected, id: job.id, state: 'SUCCEEDED', total: 43 });
    expect(await server.labels('bucket')).toEqual(await server.labels('directory'));
    for (const measure of ['lbp', 'auto']) {
      const search = (collection: string) =>
        server.similar(collection, { key: 'red/no-extension' }, { measure });
      expect((await search('bucket')).nodes).toEqual((await search('directory')).nodes);
    }
    await server.ask('mutation { deleteCollection(name: "directory") { id } }');
    expect(await readSources()).toEqual([{ path: PHOTOS, online: true, missingCount: 0 }]);
  });

  test('previews and exports read the objects, and leave no copy', async () => {
    await putObject('archive/photos/red/new.ppm', 300);
    await server.importFolder('bucket', PHOTOS);
    const { image } = await server.ask(
      '{ collection(name: "bucket") { image(key: "red/new.ppm") { previewUrl } } }',
    );
    expect((await fetch(server.url + image.previewUrl)).headers.get('content-type')).toBe('image/webp');
    const headers = { authorization: `Bearer ${server.adminKey}` };
    const response = await fetch(`${server.url}/files/class-folders?collection=bucket`, { headers });
    expect(Buffer.from(await response.arrayBuffer()).includes(picture(300))).toBe(true);
    expect(await readdir(join(server.store.dataDir, 'archives'))).toEqual([]);
  });

  test('a second import reads only what has changed, and follows moves, edits and deletions', async () => {
    // Only the broken file is tried again.
    expect((await server.cost(() => server.importFolder('bucket', PHOTOS))).decoded).toBe(1);
    await server.ask(
      'mutation { labelImages(collection: "bucket", images: { keys: ["red/0.ppm", "red/3.ppm"] }, add: ["mine"]) { id } }',
    );
    await putObject('archive/photos/red/moved.ppm', 0);
    await putObject('archive/photos/red/3.ppm', createEditedImage(3));
    for (const name of ['red/0.ppm', 'red/6.ppm']) await deleteObject(`archive/photos/${name}`);
    await server.importFolder('bucket', PHOTOS);
    expect(await server.labels('bucket')).toMatchObject({
      'red/moved.ppm': ['mine', 'red'],
      'red/3.ppm': ['mine', 'red'],
    });
    expect(await readSources()).toMatchObject([{ missingCount: 1 }]);
  });

  test('only the allowed prefix can be imported or browsed', async () => {
    const refusals = {
      's3://kolmo': 'FORBIDDEN',
      's3://kolmo/archive-secret': 'FORBIDDEN',
      's3://other/archive': 'FORBIDDEN',
      [`${ROOT}/../archive-secret`]: 'BAD_USER_INPUT',
      [`${ROOT}/phot`]: 'UNREADABLE_FOLDER',
    };
    for (const [path, code] of Object.entries(refusals))
      await expect(server.startImport('bucket', path)).rejects.toMatchObject({ code });
    const browse = (path: string) => server.ask(`{ folders(path: "${path}") { parent folders { path } } }`);
    expect(await browse(ROOT)).toEqual({
      parent: null,
      folders: [{ path: PHOTOS }, { path: `${PHOTOS}-old` }],
    });
    expect((await browse(PHOTOS)).parent).toBe(ROOT);
  });

  test('a source moves from a directory to a prefix, and keeps its images', async () => {
    const directory = await writeFiles(join(server.store.folder, 'old'), { '1.ppm': 200 });
    await server.importFolder(await server.createCollection('moved'), directory);
    const mutation =
      'mutation ($path: String!, $to: String!) { relocateSource(collection: "moved", path: $path, to: $to) { id } }';
    await server.job((await server.ask(mutation, { path: directory, to: `${PHOTOS}-old` })).id);
    expect(await server.sql(`SELECT path, "missingSince" FROM "Image" WHERE key = '1.ppm'`)).toEqual([
      { path: `${PHOTOS}-old/1.ppm`, missingSince: null },
    ]);
  });

  test('kolmo import takes a prefix', async () => {
    const args = [CLI, 'import', `${PHOTOS}-old`, '--collection', 'cli', '--url', server.url];
    const { stdout } = await promisify(execFile)(process.execPath, args, {
      env: { KOLMO_ADMIN_KEY: server.adminKey },
    });
    expect(stdout).toContain('"cli" now holds 1 image');
  });

  test('a watched prefix is listed again for new objects', async () => {
    await server.ask(`mutation { watchSource(collection: "bucket", path: "${PHOTOS}") { watched } }`);
    // The first is found by a full import, and the second by an import of its path.
    for (const seed of [400, 401]) {
      await putObject(`archive/photos/red/${seed}.ppm`, seed);
      await until(async () => `red/${seed}.ppm` in (await server.labels('bucket')));
    }
    await server.ask(
      `mutation { watchSource(collection: "bucket", path: "${PHOTOS}", watched: false) { watched } }`,
    );
  });

  test('while the store is down, an import is refused and no image is blamed', async () => {
    await bucket.stop();
    await expect(server.startImport('bucket', PHOTOS)).rejects.toMatchObject({ code: 'STORAGE_UNAVAILABLE' });
    expect(await readSources()).toEqual([{ path: PHOTOS, online: false, missingCount: 1 }]);
    expect((await server.similar('bucket', { base64: base64(400) })).keys[0]).toBe('red/400.ppm');
  });
});
