import { existsSync } from 'node:fs';
import { utimes } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { base64, colours, writeFiles } from './support/pictures.js';
import { sharedServer, TestServer } from './support/server.js';
import { POSTGRES } from './support/store.js';
import { until } from './support/until.js';

const server = sharedServer();
const ranking = async (name: string, from = server) => (await from.similar(name, { key: 'red/0.ppm' })).nodes;
const lastJob = async () => (await server.ask('{ jobs(first: 1) { nodes { id } } }')).nodes[0].id;

test('an import that is killed resumes, counts each file once, and ranks like an undisturbed one', async () => {
  const folder = await writeFiles(join(server.store.folder, 'photos'), {
    ...colours(140),
    'a.jpg': 'broken',
  });
  await server.holdLastBatch();
  const id = await server.startImport(await server.createCollection('photos'), folder);
  const { done } = await server.job(id, (job) => job.done > 0);
  expect(done).toBeLessThan(141);
  const [{ image }] = await server.putImages(await server.createCollection('uploads'), [
    { key: 'acknowledged', base64: base64(500), labels: ['typed'] },
  ]);
  await server.crash();

  await server.start({ importDirs: [folder] });
  const job = await server.job(id);
  expect(job).toMatchObject({
    state: 'SUCCEEDED',
    done: 141,
    total: 141,
    skipped: { nodes: [{ path: 'a.jpg' }] },
  });
  expect(await lastJob()).toBe(id);
  // The broken file is tried again.
  expect((await server.costSinceLast()).decoded).toBe(141 - done + 1);
  expect(await server.labels('uploads')).toEqual({ acknowledged: ['typed'] });
  expect((await fetch(server.url + image.thumbnailUrl)).status).toBe(200);
  await server.importFolder(await server.createCollection('undisturbed'), folder);
  expect(await ranking('photos')).toEqual(await ranking('undisturbed'));
});

test('a restart decodes nothing, makes collections of new folders, purges, and rebuilds old signatures', async () => {
  const before = await ranking('photos');
  const { dataDir, folder } = server.store;
  const [{ image }] = await server.putImages(await server.createCollection('expired'), [
    { key: 'x', base64: base64(501) },
  ]);
  const upload = join(dataDir, 'uploads', image.hash.slice(0, 2), image.hash);
  const [{ hash }] = await server.sql(`SELECT hash FROM "Image" WHERE key = 'acknowledged'`);
  const keptUpload = join(dataDir, 'uploads', hash.slice(0, 2), hash);
  for (const file of [upload, keptUpload]) await utimes(file, 0, 0);
  await server.sql(`UPDATE "Collection" SET "deletedAt" = now() - interval '8 days' WHERE name = 'expired'`);
  await server.sql(`UPDATE "Collection" SET "signatureKey" = 'older/0' WHERE name = 'undisturbed'`);
  await server.sql(`UPDATE "Collection" SET revision = revision + 1`);
  expect(await ranking('undisturbed')).toEqual(before);
  await server.stop();

  const importDirs = [await writeFiles(join(folder, 'other/photos'), colours(2))];
  await server.start({ importDirs, allowImport: [], adminKey: 'a key that was given' });
  for (const { id } of (await server.ask('{ jobs(first: 2) { nodes { id } } }')).nodes) {
    expect((await server.job(id)).state).toBe('SUCCEEDED');
  }
  expect(server.adminKey).toBe('a key that was given');
  expect(await ranking('photos')).toEqual(before);
  expect(await ranking('undisturbed')).toEqual(before);
  expect(Object.keys(await server.labels('photos 2'))).toHaveLength(2);
  expect((await server.costSinceLast()).decoded).toBe(0);

  await until(
    async () => (await server.sql('SELECT FROM "Feature" WHERE hash = $1', [image.hash])).length === 0,
  );
  expect([existsSync(upload), existsSync(keptUpload)]).toEqual([false, true]);
  expect(await server.sql(`SELECT FROM "Collection" WHERE name = 'expired'`)).toEqual([]);
  expect(await ranking('photos')).toEqual(before);
});

test('a second server shares a Postgres, and is kept out of an embedded database', async () => {
  const second = TestServer.on(server.store);
  if (!POSTGRES) return expect(second.start()).rejects.toMatchObject({ code: 'DATA_DIR_IN_USE' });
  try {
    await ranking('photos', await second.start());
    await server.putImages('photos', [{ key: 'copy', base64: base64(0) }]);
    expect((await ranking('photos', second))[0].image.key).toBe('copy');
  } finally {
    await second.kill();
  }
});

test('a store that a newer version wrote is refused', async () => {
  await server.sql(
    `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at) VALUES ('x', 'x', '9999_later', now())`,
  );
  await server.stop();
  await expect(server.start()).rejects.toMatchObject({
    code: 'STORE_TOO_NEW',
    message: expect.stringContaining('9999_later'),
  });
});
