import { createHash, randomUUID } from 'node:crypto';
import { readdir, readFile, utimes } from 'node:fs/promises';
import { join, relative } from 'node:path';
import { afterEach, expect, test } from '@jest/globals';
import {
  checkDatabaseDirectory,
  EMBEDDED_MAJOR_VERSION,
} from '../src/platform/database/embedded-directory.js';
import { isKolmoObject } from '../src/platform/database/migrate.js';
import { base64, picture, writeFiles } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { blankStore } from './support/store.js';
import { until } from './support/until.js';

let server: TestServer;
afterEach(() => server?.dispose());

const computeHash = (seed: number) => createHash('sha256').update(picture(seed)).digest('hex');
const getBlobPath = (store: string, name: string) => `${store}/${name.slice(0, 2)}/${name}`;

async function listFiles(dataDir: string) {
  const entries = await readdir(dataDir, { recursive: true, withFileTypes: true });
  return entries
    .filter((entry) => entry.isFile())
    .map((entry) => relative(dataDir, join(entry.parentPath, entry.name)))
    .filter((path) => /^(uploads|thumbnails|archives|database\.new)\//.test(path))
    .sort();
}

test('the sweep deletes the files that Kolmo wrote and no others', async () => {
  server = TestServer.on(await TestServer.newStore());
  const { dataDir } = server.store;
  const foreignFiles = {
    'archives/taxes-2025.zip': 'taxes',
    [`archives/${randomUUID()}.zip`]: 'export',
    'archives/2024/letter.txt': 'letter',
    'database.new/dump.sql': 'dump',
    'uploads/in/invoice-2026.pdf': 'invoice',
    'uploads/ab/about.txt': 'about',
    [getBlobPath('uploads', computeHash(1))]: 1,
    // Kolmo receives this content as an upload too.
    [getBlobPath('uploads', computeHash(2))]: 2,
    [getBlobPath('uploads', `${computeHash(0)}.json`)]: 'sidecar',
    [getBlobPath('thumbnails', `${computeHash(1)}_320.webp`)]: 'thumbnail',
    'thumbnails/ho/holiday.jpg': 'holiday',
  };
  await writeFiles(dataDir, foreignFiles);
  await server.start();
  const images = [0, 2].map((seed) => ({ key: `${seed}`, base64: base64(seed) }));
  const [{ image }] = await server.putImages(await server.createCollection('expired'), images);
  expect((await fetch(server.url + image.thumbnailUrl)).status).toBe(200);
  await server.putImages(await server.createCollection('live'), [{ key: '3', base64: base64(3) }]);

  const formatOneArchive = `${randomUUID()}.zip`;
  await server.sql(
    `INSERT INTO "Job" ("collectionId", kind, title, input, state)
     SELECT id, 'unzip', '', json_build_object('archive', $1::text), 'FAILED' FROM "Collection" WHERE name = 'live'`,
    [formatOneArchive],
  );
  await writeFiles(dataDir, {
    [`archives/${formatOneArchive}`]: 'failed',
    [`archives/${randomUUID()}.kolmo-upload.zip`]: 'interrupted',
    [getBlobPath('uploads', `${computeHash(0)}.123456`)]: 'interrupted',
  });
  for (const path of await listFiles(dataDir)) await utimes(join(dataDir, path), 0, 0);
  await server.sql(`UPDATE "StoredFile" SET "recordedAt" = 'epoch'`);
  await server.sql(`UPDATE "Collection" SET "deletedAt" = 'epoch' WHERE name = 'expired'`);
  await server.stop();

  // The purge of the expired collection starts a sweep, whose last step deletes features.
  await server.start();
  await until(async () => (await server.sql('SELECT DISTINCT hash FROM "Feature"')).length === 1);
  const liveUpload = getBlobPath('uploads', computeHash(3));
  expect(await listFiles(dataDir)).toEqual([...Object.keys(foreignFiles), liveUpload].sort());
  expect(await server.sql('SELECT hash FROM "StoredFile"')).toEqual([{ hash: computeHash(3) }]);
  expect(server.log).toBe('');
});

test.each([
  ['server-url', 'my notes', 'DATA_DIR_CONFLICT', /server-url was not written by Kolmo/],
  ['database/customers.csv', 'id,name', 'DATA_DIR_CONFLICT', /database was not written by Kolmo/],
  ['database/PG_VERSION', '16\n', 'DATABASE_VERSION_MISMATCH', /PostgreSQL 16.*kolmo backup.*kolmo restore/],
])('a data directory with a foreign %s is refused and unchanged', async (path, content, code, message) => {
  server = TestServer.on(await blankStore({ embedded: true }));
  const { dataDir } = server.store;
  await writeFiles(dataDir, { [path]: content });
  await expect(server.start()).rejects.toMatchObject({ code, message: expect.stringMatching(message) });
  expect(await readFile(join(dataDir, path), 'utf8')).toBe(content);
});

test('the expected major version is that of a new embedded database', async () => {
  server = await TestServer.on(await TestServer.newStore(true)).start();
  const [{ server_version: version }] = await server.sql('SHOW server_version');
  expect(`${parseInt(version)}`).toBe(EMBEDDED_MAJOR_VERSION);
  await checkDatabaseDirectory(join(server.store.dataDir, 'database'));
});

test("a restore does not take a table that is named like a column for Kolmo's", () => {
  expect(['Image', 'JobState', 'metadata', 'state'].filter(isKolmoObject)).toEqual(['Image', 'JobState']);
});
