import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, test } from '@jest/globals';
import { connect } from '../src/platform/database/database.js';
import { lockSweeps } from '../src/platform/storage/sweep-lock.js';
import { base64 } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { POSTGRES } from './support/store.js';

let server: TestServer;
afterAll(() => server.dispose());

test('a database starts only with its own uploads, wherever they have been moved', async () => {
  server = await TestServer.on(await TestServer.newStore()).start();
  const [{ image }] = await server.putImages(await server.createCollection('kept'), [
    { key: 'a', base64: base64(0) },
  ]);
  await server.stop();

  const { dataDir, folder } = server.store;
  await cp(join(dataDir, 'uploads'), join(folder, 'aside'), { recursive: true });
  for (const name of ['uploads', 'owner']) await rm(join(dataDir, name), { recursive: true });
  await expect(server.start()).rejects.toMatchObject({ code: 'UPLOADS_MISSING' });
  await cp(join(folder, 'aside'), join(dataDir, 'uploads'), { recursive: true });
  await server.start();
  expect((await fetch(server.url + image.thumbnailUrl)).status).toBe(200);

  // As a new database on the old data directory would find it.
  await server.sql('DELETE FROM "Image"');
  await server.sql(`DELETE FROM "Secret" WHERE name = 'storage'`);
  await server.stop();
  await expect(server.start()).rejects.toMatchObject({ code: 'UPLOADS_TAKEN' });
  await server.start({}, { KOLMO_CLAIM_UPLOADS: 'true' });
});

(POSTGRES ? test : test.skip)('a backup on one machine keeps the sweeps of all away', async () => {
  const connection = await connect(server.store);
  const lock = (dataDir: string, shared: boolean) =>
    lockSweeps({ pool: connection.pool, embedded: false, dataDir }, { shared });
  const backups = [await lock('one', true), await lock('two', true)];
  expect(await lock('three', false)).toBeUndefined();
  for (const unlock of backups) await unlock!();
  const sweep = await lock('three', false);
  expect(await lock('one', true)).toBeUndefined();
  await sweep!();
  await connection.close();
});
