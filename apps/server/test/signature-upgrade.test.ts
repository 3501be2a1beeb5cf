import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, expect, jest, test } from '@jest/globals';
import { LUMA_GRID } from '@kolmo/distance';
import { base64, colours, writeFiles } from './support/pictures.js';
import { TestServer } from './support/server.js';

jest.setTimeout(120_000);

let server: TestServer;
afterAll(() => server.dispose());

/** The `signature/2` that a packed signature starts with. A header byte gives the lengths of each run of 16 values. */
function truncateSignature(bytes: Uint8Array): Uint8Array {
  let length = 0;
  for (let run = 0; run < LUMA_GRID.offset / 16; run++)
    length += 1 + (bytes[length] & 15) + (bytes[length] >> 4);
  return bytes.subarray(0, length);
}

test('a collection with earlier signatures answers before, during and after its rebuild, with files offline', async () => {
  server = await TestServer.on(await TestServer.newStore()).start();
  const keys = Object.keys(colours(12));
  const directory = await writeFiles(join(server.store.folder, 'photos'), colours(12));
  await server.importFolder(await server.createCollection('photos'), directory);
  for (const { hash, bytes } of await server.sql(
    `SELECT hash, bytes FROM "Feature" WHERE key = 'signature/3'`,
  )) {
    await server.sql(
      `UPDATE "Feature" SET key = 'signature/2', bytes = decode($2, 'hex') WHERE hash = $1 AND key = 'signature/3'`,
      [hash, Buffer.from(truncateSignature(Buffer.from(bytes))).toString('hex')],
    );
  }
  await server.sql(`UPDATE "Collection" SET "signatureKey" = 'signature/2'`);
  await server.sql('DELETE FROM "IndexPart"');
  const restart = async () => {
    await server.stop();
    await server.start();
    return (await server.ask('{ jobs(first: 1) { nodes { id } } }')).nodes[0].id;
  };
  const expectFound = async (index: number) => {
    const { nodes } = await server.ask(
      'query ($base64: String!) { similar(collection: "photos", to: { base64: $base64 }) { nodes { distance image { key } } } }',
      { base64: base64(index) },
    );
    expect(nodes.length).toBeGreaterThanOrEqual(keys.length);
    expect(nodes[0]).toEqual({ distance: 0, image: { key: keys[index] } });
  };

  await rename(directory, `${directory} offline`);
  let jobId = await restart();
  await expectFound(0);
  expect(await server.job(jobId)).toMatchObject({ state: 'FAILED' });
  await server.putImages('photos', [{ key: 'new', base64: base64(100) }]);
  expect((await server.similar('photos', { base64: base64(100) })).keys[0]).toBe('new');
  await expectFound(1);

  await rename(`${directory} offline`, directory);
  await rm(join(directory, keys[2]));
  jobId = await restart();
  await expectFound(2);
  expect(await server.job(jobId)).toMatchObject({ state: 'SUCCEEDED' });
  expect(await server.sql('SELECT "signatureKey" FROM "Collection"')).toEqual([
    { signatureKey: 'signature/3' },
  ]);
  await expectFound(2);
  await expectFound(3);
});
