import { existsSync } from 'node:fs';
import { readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { gunzipSync, gzipSync } from 'node:zlib';
import { afterAll, beforeAll, expect, jest, test } from '@jest/globals';
import * as fc from 'fast-check';
import { MANIFEST, packEntries, readBackup, type BackupEntry } from '../src/modules/backup/format.js';
import { writeBackup } from '../src/modules/backup/write.js';
import { connect } from '../src/platform/database/database.js';
import { kolmo } from './support/cli.js';
import { openStorage } from '../src/platform/storage/storage.js';
import { base64 } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { POSTGRES } from './support/store.js';
import { doWork, readWork } from './support/work.js';

jest.setTimeout(300_000);

const servers: TestServer[] = [];
const newServer = async (embedded: boolean) =>
  servers[servers.push(TestServer.on(await TestServer.newStore(embedded))) - 1];
afterAll(() => Promise.all(servers.map((server) => server.dispose())));

let first: TestServer;
let readerKey: string;
let file: string;
let expected: Awaited<ReturnType<typeof everything>>;

/** Every row of every table, by a way of its own, and what the API makes of them. */
async function everything(server: TestServer) {
  const rankings = [];
  for (const [collection, key] of [
    ['folder', 'red/0.ppm'],
    ['uploads', 'red/102.ppm'],
  ]) {
    for (const measure of ['auto', 'context', 'vector', 'tuned'].slice(0, collection === 'folder' ? 2 : 4))
      rankings.push((await server.similar(collection, { key }, { measure })).nodes);
  }
  const rows: Record<string, string[]> = {};
  const tables = await server.sql(
    `SELECT tablename FROM pg_tables WHERE schemaname = 'public' AND tablename ~ '^[A-Z]'`,
  );
  for (const { tablename } of tables) {
    // A refit may rewrite the saved index at any moment. The rankings speak for it.
    if (tablename === 'IndexPart') continue;
    const all = await server.sql(`SELECT to_jsonb(t) - 'revision' AS row FROM "${tablename}" t`);
    // A database gets a new mark with each new place for its files.
    const kept = all.filter(({ row }) => tablename !== 'Secret' || row.name !== 'storage');
    rows[tablename] = kept.map(({ row }) => JSON.stringify(row)).sort();
  }
  return { rankings, rows, work: await readWork(server, readerKey) };
}

beforeAll(async () => {
  first = await (await newServer(true)).start();
  readerKey = await doWork(first);
  file = join(first.store.folder, 'backup.tar');
});

test('a backup made while serving moves everything to another database and back, with no folder at hand', async () => {
  expected = await everything(first);
  await rm(join(first.store.folder, 'folder'), { recursive: true });
  expect(await kolmo('backup', file, first.store)).toMatch(/^0 Backed up 3 collections with 40 images/);

  const second = await newServer(!POSTGRES);
  expect(await kolmo('restore', file, second.store)).toMatch(/^0 Restored 3 collections with 40 images/);
  expect(await everything(await second.start())).toEqual(expected);
  // A server's Postgres can be read beside it, and so can an embedded database that no server holds.
  if (!POSTGRES) await second.stop();
  const again = join(second.store.folder, 'again.tar');
  expect(await kolmo('backup', again, second.store)).toMatch(/^0 /);

  if (POSTGRES) {
    expect(
      await kolmo('backup', again, { ...second.store, dataDir: join(second.store.folder, 'wrong') }),
    ).toContain('UPLOADS_MISSING');
    expect(await kolmo('restore', again, second.store)).toContain('STORE_IN_USE');
    await second.stop();
  }
  expect(await kolmo('restore', file, second.store)).toMatch(/^1 .*STORE_NOT_EMPTY/);

  const third = await newServer(true);
  // The last rows are broken, so all before them must be taken back.
  const broken = await rewrite((entries) => [
    ...entries,
    { name: 'tables/Image/9.jsonl.gz', bytes: gzipSync('["x"]\n') },
  ]);
  expect(await kolmo('restore', broken, third.store)).toMatch(/^1 /);
  expect(await kolmo('restore', again, third.store)).toMatch(/^0 /);
  expect(await everything(await third.start())).toEqual(expected);

  // New rows get new ids, and a new feature comes from the restored uploads.
  await third.putImages(await third.createCollection('new'), [
    { key: 'a', base64: base64(1), labels: ['a'] },
  ]);
  expect(
    (await third.similar('uploads', { key: 'red/102.ppm' }, { measure: 'gzip', first: 99 })).keys,
  ).toHaveLength(30);
  expect(servers.map(({ log }) => log).join('')).toBe('');
});

test('a backup is of one instant, and a slow reader holds up no write', async () => {
  const { store } = servers[1];
  const connection = await connect(store);
  const { pool } = connection;
  const source = {
    pool,
    embedded: !store.databaseUrl,
    dataDir: store.dataDir,
    storage: await openStorage(store.dataDir),
  };
  const chunks: Uint8Array[] = [];
  try {
    // One that its reader abandons leaves nothing open either.
    for await (const chunk of writeBackup(source)) if (chunk) break;
    for await (const chunk of writeBackup(source)) {
      if (chunks.push(chunk) === 1) await pool.query('DELETE FROM "Vector"');
    }
    expect((await pool.query("SELECT name FROM pg_cursors WHERE name <> ''")).rows).toEqual([]);
  } finally {
    await connection.close();
  }
  let vectors = '';
  await writeFile(`${file}.slow`, chunks);
  await readBackup(`${file}.slow`, async ({ name, bytes }) => {
    if (name.startsWith('tables/Vector/')) vectors += gunzipSync(bytes);
  });
  expect(vectors.match(/\n/g)).toHaveLength(30);
});

/** A copy of the backup with other entries, and a checksum that fits them. */
async function rewrite(
  change: (entries: BackupEntry[]) => BackupEntry[],
  manifestChange = {},
): Promise<string> {
  const entries: BackupEntry[] = [];
  const manifest = await readBackup(file, async (entry) => void entries.push(entry));
  async function* all() {
    yield { name: MANIFEST, bytes: Buffer.from(JSON.stringify({ ...manifest, ...manifestChange })) };
    yield* change(entries);
  }
  await writeFile(`${file}.changed`, await buffer(packEntries(all())));
  return `${file}.changed`;
}

test('a newer, damaged or missing backup is refused before a store is touched', async () => {
  const nowhere = { ...first.store, dataDir: join(first.store.folder, 'nowhere') };
  const restore = (path: string) => kolmo('restore', path, nowhere);
  const later = { migrations: [{ name: '9999_later', checksum: 'x' }] };
  expect(await restore(await rewrite((same) => same, later))).toMatch(/^1 .*9999_later.*BACKUP_TOO_NEW/);
  await expect(readBackup(await rewrite((same) => same, { format: 2 }))).rejects.toMatchObject({
    code: 'BACKUP_TOO_NEW',
  });
  await expect(readBackup(`${file}.absent`)).rejects.toMatchObject({ code: 'UNREADABLE_FILE' });
  await writeFile(`${file}.cut`, (await readFile(file)).subarray(0, -2000));
  expect(await restore(`${file}.cut`)).toMatch(/^1 .*INVALID_BACKUP/);

  const before = await readFile(file);
  expect(await kolmo('backup', file, nowhere)).toMatch(/^1 .*NO_STORE/);
  expect((await readFile(file)).equals(before)).toBe(true);
  expect(existsSync(nowhere.dataDir)).toBe(false);
  expect((await readdir(first.store.folder)).filter((name) => name.endsWith('.partial'))).toEqual([]);
});

test('a spoilt backup gives its own entries or a refusal, and nothing else', async () => {
  const whole = await readFile(await rewrite((entries) => entries.slice(0, 3)));
  const read = async (bytes: Uint8Array) => {
    await writeFile(`${file}.spoilt`, bytes);
    const entries: string[] = [];
    const take = async ({ name, bytes }: BackupEntry) =>
      void entries.push(name + Buffer.from(bytes).toString('hex'));
    return readBackup(`${file}.spoilt`, take).then(
      (manifest) => JSON.stringify([manifest, entries]),
      ({ code }) => code,
    );
  };
  const allowed = [await read(whole), 'INVALID_BACKUP', 'BACKUP_TOO_NEW'];
  const place = fc.noBias(fc.nat(whole.length - 1));
  await fc.assert(
    fc.property(place, fc.option(fc.nat(255), { freq: 3 }), async (at, byte) => {
      const spoilt = byte === null ? whole.subarray(0, at) : Buffer.from(whole).fill(byte, at, at + 1);
      expect(allowed).toContain(await read(spoilt));
    }),
    { seed: 1, numRuns: Number(process.env.KOLMO_TEST_RUNS || 150) },
  );
});
