/**
 * Fills an unused store from a backup, in one transaction: build the tables as the backup's migrations left them,
 * load the rows, and run the migrations that came later.
 */
import { promisify } from 'node:util';
import { gunzip } from 'node:zlib';
import { KolmoError } from '@kolmo/core';
import pg from 'pg';
import { connect, type StoreOptions } from '../../platform/database/database.js';
import { APPLICATION_NAME } from '../../platform/database/external.js';
import {
  applyMigrations,
  changeSchema,
  findUnknownMigration,
  readAppliedMigrations,
} from '../../platform/database/migrate.js';
import type { BlobStore } from '../../platform/files/blob-store.js';
import { prepareDataDir } from '../../platform/files/data-dir.js';
import { readBucketSettings } from '../../platform/storage/bucket-settings.js';
import { restoreInto } from '../../platform/storage/ownership.js';
import { openStorage } from '../../platform/storage/storage.js';
import { readEnums, readTables, type TableSchema } from './catalogue.js';
import {
  createBackupTooNewError,
  createDamagedBackupError,
  readBackup,
  ROWS,
  TEXT_FORMAT_SETTINGS,
  UPLOAD,
  type Manifest,
} from './format.js';

const { escapeIdentifier: quoted } = pg;

/** Tables that a server fills at startup. A row in any other table is user data. */
const STARTUP_TABLES = ['Secret', 'Session', 'StoredFile'];
const WRITE_CONCURRENCY = { files: 16, bytes: 2 ** 26 };

export async function restoreBackup(path: string, store: StoreOptions): Promise<Manifest> {
  const manifest = await readBackup(path);
  const unknown = findUnknownMigration(manifest.migrations);
  if (unknown) throw createBackupTooNewError(`its migration "${unknown.name}"`);

  await prepareDataDir(store.dataDir);
  const storage = await openStorage(store.dataDir, readBucketSettings());
  const connection = await connect(store);
  try {
    await changeSchema(connection.pool, async (client) => {
      await client.query(TEXT_FORMAT_SETTINGS);
      if (store.databaseUrl) await requireNoServer(client);
      await clearUnused(client);
      await applyMigrations(client, manifest.migrations);
      await restoreInto(client, storage, () => loadBackup(client, storage.uploads, path, manifest));
      await applyMigrations(client);
      // The tables on the shards have later writes, and may still serve the original. Kolmo builds new ones.
      await client.query('DELETE FROM "ShardTable"; UPDATE "Collection" SET "shardTable" = NULL');
    });
  } finally {
    await connection.close();
  }
  return manifest;
}

async function requireNoServer(client: pg.ClientBase): Promise<void> {
  const { rowCount } = await client.query(
    'SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name = $1 AND pid <> pg_backend_pid()',
    [APPLICATION_NAME],
  );
  if (rowCount === 0) return;
  throw new KolmoError('STORE_IN_USE', 'Another Kolmo is using this database. Stop it, and restore again.');
}

async function clearUnused(client: pg.ClientBase): Promise<void> {
  if ((await readAppliedMigrations(client)).length === 0) return;
  const names = (await readTables(client)).map(({ name }) => name);
  const all = names.map(quoted).join(', ');
  await client.query(`LOCK TABLE ${all}`);
  for (const name of names.filter((name) => !STARTUP_TABLES.includes(name))) {
    if ((await client.query(`SELECT FROM ${quoted(name)} LIMIT 1`)).rowCount === 0) continue;
    throw new KolmoError(
      'STORE_NOT_EMPTY',
      'This store holds work, which a restore never overwrites. Restore into a new --data-dir or an empty database.',
    );
  }
  await client.query(`DROP TABLE ${all}, _prisma_migrations`);
  for (const name of await readEnums(client)) await client.query(`DROP TYPE ${quoted(name)}`);
}

async function loadBackup(
  client: pg.ClientBase,
  uploads: BlobStore,
  path: string,
  manifest: Manifest,
): Promise<void> {
  const tables = await readTables(client);
  const foreignKeys = tables.flatMap((table) =>
    table.foreignKeys.map((key) => ({ ...key, table: table.name })),
  );
  // Without them rows may come in any order, cycles included. Adding them again checks every row.
  for (const { table, name } of foreignKeys)
    await client.query(`ALTER TABLE ${quoted(table)} DROP CONSTRAINT ${quoted(name)}`);

  // If the transaction fails, these files stay, and the next restore writes them again.
  const files = new Map<string, Uint8Array>();
  let cached = 0;
  const writeFiles = async (): Promise<void> => {
    await Promise.all([...files].map(([hash, bytes]) => uploads.put(hash, bytes)));
    files.clear();
    cached = 0;
  };
  await readBackup(path, async ({ name, bytes }) => {
    const hash = UPLOAD.exec(name)?.[1];
    const table = tables.find((table) => table.name === ROWS.exec(name)?.[1]);
    if (table) return insertRows(client, table, manifest.tables[table.name], bytes);
    if (!hash) throw createDamagedBackupError(`it holds "${name}"`);
    files.set(hash, bytes);
    cached += bytes.length;
    if (files.size >= WRITE_CONCURRENCY.files || cached >= WRITE_CONCURRENCY.bytes) await writeFiles();
  });
  await writeFiles();

  for (const { name } of tables) await client.query(`ANALYZE ${quoted(name)}`);
  for (const { table, name, definition } of foreignKeys)
    await client.query(`ALTER TABLE ${quoted(table)} ADD CONSTRAINT ${quoted(name)} ${definition}`);
  for (const [name, last] of Object.entries(manifest.sequences))
    await client.query('SELECT setval(quote_ident($1)::regclass, $2)', [name, last]);
}

async function insertRows(
  client: pg.ClientBase,
  table: TableSchema,
  columns: string[],
  part: Uint8Array,
): Promise<void> {
  const lines = (await promisify(gunzip)(part)).toString().trimEnd();
  const values = columns.map((column, index) => `(row ->> ${index})::${table.columns[column]}`);
  await client.query(
    `INSERT INTO ${quoted(table.name)} (${columns.map(quoted).join(', ')}) OVERRIDING SYSTEM VALUE
     SELECT ${values.join(', ')} FROM jsonb_array_elements($1::jsonb) AS rows (row)`,
    [`[${lines.replaceAll('\n', ',')}]`],
  );
}
