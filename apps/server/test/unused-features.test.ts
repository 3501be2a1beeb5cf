import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { expect, test } from '@jest/globals';
import { parseMeasure } from '@kolmo/distance';
import { loadMeasureFiles } from '@kolmo/distance/measure-files';
import { createCollection } from '../src/modules/collections/repository.js';
import { createOutdatedKeyTest } from '../src/modules/maintenance/outdated-keys.js';
import { removeUnusedFeatures } from '../src/modules/maintenance/repository.js';
import { putImages } from '../src/modules/uploads/put.js';
import { base64, picture, toReceivedFile } from './support/pictures.js';
import { sharedServer } from './support/server.js';
import { useServices } from './support/services.js';

const server = sharedServer();
const services = useServices();

test('the features of an old view go, unless another collection or a job may need them', async () => {
  const sweep = async () => {
    await removeUnusedFeatures(
      { rows: ({ text, values }) => server.sql(text, values) },
      new AbortController().signal,
    );
    return (await server.sql(`SELECT view FROM "Feature" WHERE key LIKE 'signature/%' ORDER BY view`)).map(
      ({ view }) => view,
    );
  };
  const [shared, own] = [0, 1].map((at) => ({ key: `${at}`, base64: base64(at) }));
  for (const [name, images] of Object.entries({ changed: [shared, own], unchanged: [shared] })) {
    await server.createCollection(name);
    await server.putImages(name, images);
  }
  const { id } = await server.ask('mutation { setView(collection: "changed", view: { size: 64 }) { id } }');
  await server.job(id);

  const setState = (state: string) => server.sql(`UPDATE "Job" SET state = '${state}' WHERE id = ${id}`);
  await server.setQueuesPaused(true);
  await setState('RUNNING');
  expect(await sweep()).toEqual(['', '', 's64', 's64']);
  await setState('SUCCEEDED');
  await server.setQueuesPaused(false);
  expect(await sweep()).toEqual(['', 's64', 's64']);
});

test('features under an outdated key go, unless an index or an image without a signature depends on them', async () => {
  // No server, whose index maintenance would react to these rows.
  const { db } = services;
  const query = async (text: string, values?: unknown[]) => (await db.pool.query(text, values)).rows;
  const collections = ['current', 'not rebuilt', 'offline'];
  for (const [index, name] of collections.entries()) {
    const options = { replace: false, labelsFromFolders: false, author: 'test' };
    await putImages(
      services,
      await createCollection(services, name),
      [{ key: name, file: toReceivedFile(picture(10 + index)) }],
      options,
    );
  }
  const signatureKey = parseMeasure('auto').feature.key;
  await query(
    `INSERT INTO "Feature" SELECT hash, feature, '', '' FROM "Image", unnest($1::text[]) AS feature`,
    [['signature/1', 'pixels/0/64/grey/h', 'rgb/1', 'rgb/99']],
  );
  await query(`UPDATE "Collection" SET "signatureKey" = 'signature/1' WHERE name = 'not rebuilt'`);
  await query(`UPDATE "Collection" SET view = '{"size": 64}' WHERE name = 'offline'`);
  await removeUnusedFeatures(db, new AbortController().signal);
  const rows = await query(`SELECT array_agg(f.key ORDER BY f.key) AS keys
    FROM "Feature" f JOIN "Image" i USING (hash) WHERE f.key <> 'inspection/2' GROUP BY i.key ORDER BY i.key`);
  expect(rows.map(({ keys }) => keys)).toEqual([
    ['rgb/1', 'rgb/99', signatureKey],
    ['rgb/1', 'rgb/99', 'signature/1', signatureKey],
    ['pixels/0/64/grey/h', 'rgb/1', 'rgb/99', 'signature/1', signatureKey],
  ]);
});

test("a key of a user's measure is outdated only if another revision of that measure is loaded", async () => {
  const file = join(server.store.folder, 'mine.mjs');
  await writeFile(
    file,
    `export default (kolmo) => ({ name: 'mine', summary: '', options: kolmo.metricOptions,
      create: (options) => kolmo.vectorDistance('mine', kolmo.floatsFeature('rgb/0', () => [0]), 1, options) });`,
  );
  await loadMeasureFiles([file]);
  const { key } = parseMeasure('mine:metric=mp').feature;
  const earlierKey = key.replace(/\w+$/, '0'.repeat(12));
  const keys = [key, earlierKey, earlierKey.replace('mine', 'unloaded')];
  expect(keys.map(createOutdatedKeyTest())).toEqual([false, true, false]);
});
