/**
 * Opens what the first format version wrote. Those fixtures must never be made again once they have been released:
 * `npm run fixtures -w apps/server` is for a new format version, whose folder it fills.
 */
import { execFileSync } from 'node:child_process';
import { mkdir, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { brotliCompressSync, brotliDecompressSync, constants } from 'node:zlib';
import { afterEach, expect, jest, test } from '@jest/globals';
import { FORMAT_VERSION } from '../src/modules/backup/format.js';
import { kolmo } from './support/cli.js';
import { base64 } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { blankStore, queryStore } from './support/store.js';
import { doWork, readWork } from './support/work.js';

const FIXTURES = fileURLToPath(new URL('fixtures', import.meta.url));

jest.setTimeout(300_000);

let server: TestServer;
afterEach(() => server.dispose());

if (process.env.KOLMO_WRITE_FIXTURES) {
  test('the fixtures of this format version are written', async () => {
    const folder = join(FIXTURES, `format-${FORMAT_VERSION}`);
    await mkdir(folder, { recursive: true });
    server = await TestServer.on(await blankStore({ embedded: true })).start({
      adminKey: 'a key that is not stored',
    });
    const readerKey = await doWork(server);
    const work = await readWork(server, readerKey);
    await writeFile(join(folder, 'work.json'), JSON.stringify({ readerKey, work }));
    // The log of the first start is half of a new store's bytes, and after a checkpoint nothing needs it.
    await server.sql('SELECT pg_switch_wal()');
    await server.sql('CHECKPOINT');
    const [{ segment }] = await server.sql('SELECT redo_wal_file AS segment FROM pg_control_checkpoint()');
    await server.stop();
    const log = join(server.store.dataDir, 'database', 'pg_wal');
    for (const name of await readdir(log))
      if (/^\d/.test(name) && name !== segment) await rm(join(log, name));
    expect(await kolmo('backup', join(folder, 'backup.tar'), server.store)).toMatch(/^0 /);
    const store = execFileSync('tar', ['-cf', '-', 'database', 'uploads'], {
      cwd: server.store.dataDir,
      maxBuffer: Infinity,
    });
    // A window this wide finds Postgres's three copies of its catalogue.
    const params = { [constants.BROTLI_PARAM_QUALITY]: 9, [constants.BROTLI_PARAM_LGWIN]: 24 };
    await writeFile(join(folder, 'store.tar.br'), brotliCompressSync(store, { params }));
  });
}

/** An interrupted run is scored again if `auto` has changed since, which may change its answers. */
function countRunAnswers(work: object): object {
  return JSON.parse(JSON.stringify(work), (name, value) =>
    name === 'answers' ? value.map(({ results }: { results: object[] }) => results.length) : value,
  );
}

async function expectWork(folder: string): Promise<void> {
  const { readerKey, work } = JSON.parse(await readFile(join(folder, 'work.json'), 'utf8'));
  // Jobs that were active when the store was closed or backed up. No queue message refers to them.
  const activeJobs = await queryStore(
    server.store,
    `UPDATE "Job" SET "finishedAt" = NULL, state = (CASE kind WHEN 'evaluation' THEN 'RUNNING' ELSE 'QUEUED' END)::"JobState"
     WHERE kind IN ('evaluation', 'duplicates') RETURNING id, state`,
  );
  expect(activeJobs.map(({ state }) => state).sort()).toEqual(['QUEUED', 'RUNNING']);
  await server.start();
  for (const { id } of activeJobs) expect(await server.job(id)).toMatchObject({ state: 'SUCCEEDED' });
  // Signatures of an older version are rebuilt first.
  for (const { id } of (await server.ask('{ jobs { nodes { id } } }')).nodes) await server.job(id);
  expect(countRunAnswers(await readWork(server, readerKey))).toEqual(countRunAnswers(work));
  await server.putImages('uploads', [{ key: 'new', base64: base64(103) }]);
  expect((await server.similar('uploads', { key: 'new' })).keys[0]).toBe('green/103.ppm');
  expect(server.log).toBe('');
}

const versions = process.env.KOLMO_WRITE_FIXTURES ? [`format-${FORMAT_VERSION}`] : await readdir(FIXTURES);

test.each(versions)('a store of %s opens with all its work', async (version) => {
  server = TestServer.on(await blankStore({ embedded: true }));
  const input = brotliDecompressSync(await readFile(join(FIXTURES, version, 'store.tar.br')));
  await mkdir(server.store.dataDir);
  execFileSync('tar', ['-xf', '-', '--no-same-owner'], { cwd: server.store.dataDir, input });
  await expectWork(join(FIXTURES, version));
});

test.each(versions)('a backup of %s restores with all its work', async (version) => {
  server = TestServer.on(await TestServer.newStore());
  expect(await kolmo('restore', join(FIXTURES, version, 'backup.tar'), server.store)).toMatch(/^0 /);
  // A finished run keeps its exact results.
  const { readerKey, work } = JSON.parse(await readFile(join(FIXTURES, version, 'work.json'), 'utf8'));
  expect(await readWork(await server.start(), readerKey)).toEqual(work);
  await server.stop();
  await expectWork(join(FIXTURES, version));
});
