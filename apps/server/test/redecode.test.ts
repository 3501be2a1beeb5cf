import { readFile } from 'node:fs/promises';
import { expect, test } from '@jest/globals';
import sharp from 'sharp';
import { TestCollection } from './support/lifecycle.js';
import { colours, picture } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();
const MIGRATION = new URL(
  '../../../prisma/migrations/20270109224500_redecode_stacks/migration.sql',
  import.meta.url,
);

test('the upgrade replaces the signatures of TIFF files, and decodes no other file', async () => {
  const raw = { width: 24, height: 24, channels: 3 } as const;
  const tiff = await sharp(picture(30).subarray(-24 * 24 * 3), { raw })
    .tiff({ compression: 'lzw' })
    .toBuffer();
  const collection = await TestCollection.create(server, 'scans', { ...colours(9), 'red.tif': tiff });
  const search = async () => (await server.similar('scans', { key: 'red.tif' })).nodes;
  const expected = await search();
  const selectHash = (key: string) => `(SELECT hash FROM "Image" WHERE key = '${key}')`;
  await server.sql(`UPDATE "Feature" f SET bytes = (SELECT bytes FROM "Feature"
    WHERE key = f.key AND hash = ${selectHash('blue/2.ppm')}) WHERE hash = ${selectHash('red.tif')}`);

  await server.sql(await readFile(MIGRATION, 'utf8'), null!);
  const { activeJobs } = await collection.query('activeJobs { id kind }');
  expect(activeJobs).toMatchObject([{ kind: 'rebuild' }]);
  expect((await server.cost(() => server.job(activeJobs[0].id))).decoded).toBe(1);
  expect(await search()).toEqual(expected);
});
