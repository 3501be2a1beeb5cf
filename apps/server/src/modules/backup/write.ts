/**
 * Reads a store as of one instant. Each table gets a cursor in one snapshot. The embedded database has a single
 * connection, so there the cursors are filled at once and outlive the transaction, and requests go on between
 * fetches however slowly the backup is read.
 */
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { constants, gzip } from 'node:zlib';
import { KolmoError } from '@kolmo/core';
import pg from 'pg';
import { readAppliedMigrations } from '../../platform/database/migrate.js';
import type { BlobStore } from '../../platform/files/blob-store.js';
import type { Unlock } from '../../platform/files/lock.js';
import type { Storage } from '../../platform/storage/storage.js';
import { lockSweeps } from '../../platform/storage/sweep-lock.js';
import { readTables, type TableSchema } from './catalogue.js';
import {
  FORMAT_VERSION,
  MANIFEST,
  packEntries,
  TEXT_FORMAT_SETTINGS,
  UPLOAD,
  type BackupEntry,
  type Manifest,
} from './format.js';

const { escapeIdentifier: quoted } = pg;

export interface OpenStore {
  pool: pg.Pool;
  embedded: boolean;
  dataDir: string;
  storage: Storage;
}

type Session = pg.Pool | pg.PoolClient;
/** Returns up to `count` more rows, each as a line of JSON. */
type Fetch = (count: number) => Promise<{ line: string }[]>;

const PART = { bytes: 2 ** 21, rows: 2000 };
/** The bulk of a store. Its rows never change and only a sweep deletes them, so it needs no snapshot. */
const FEATURES = 'Feature';
const LOCK_RETRY_MS = 200;

export function createNoStoreError(where: string): KolmoError {
  return new KolmoError(
    'NO_STORE',
    `There is no Kolmo store in ${where}. Give the server's --data-dir or DATABASE_URL, or its --url.`,
  );
}

/** The bytes of a backup. */
export function writeBackup(store: OpenStore): AsyncIterable<Uint8Array> {
  return packEntries(generateEntries(store));
}

async function* generateEntries(store: OpenStore): AsyncGenerator<BackupEntry> {
  const { pool, embedded, storage } = store;
  const resumeSweeps = await pauseSweeps(store);
  const id = randomUUID().slice(0, 8);
  const cursors: string[] = [];
  let client: pg.PoolClient | undefined;
  try {
    client = await pool.connect();
    await client.query(`${TEXT_FORMAT_SETTINGS}; BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY`);
    const tables = await readTables(client);
    const description = await createManifest(client, tables);
    const declared = async (select: string): Promise<Fetch> => {
      const cursor = `backup_${id}_${cursors.length}`;
      await client!.query(`DECLARE ${cursor} NO SCROLL CURSOR ${embedded ? 'WITH HOLD' : ''} FOR ${select}`);
      cursors.push(cursor);
      return async (count) => (await session.query<{ line: string }>(`FETCH ${count} FROM ${cursor}`)).rows;
    };
    const session: Session = embedded ? pool : client;
    const fetches: Fetch[] = [];
    for (const table of tables) {
      const select = `SELECT ${selectJsonLine(table)} FROM ${quoted(table.name)}`;
      fetches.push(table.name === FEATURES ? fetchFeatures(session, table) : await declared(select));
    }
    const fetchNeeded = await declared('SELECT DISTINCT hash AS line FROM "Image" WHERE path IS NULL');
    if (embedded) {
      await client.query('COMMIT');
      client.release();
      client = undefined;
    }

    const { uploads } = storage;
    const names = await listUploadNames(uploads);
    const lostUploads = await countLost(fetchNeeded, names, storage);
    const manifest: Manifest = { ...description, lostUploads };
    yield { name: MANIFEST, bytes: Buffer.from(JSON.stringify(manifest, null, 2)) };
    for (const [index, { name }] of tables.entries()) yield* generateParts(name, fetches[index]);
    for (const name of names) yield { name: `uploads/${name}`, bytes: (await uploads.get(name))! };
  } finally {
    // Ending the connection ends its transaction and the cursors in it.
    client?.release(true);
    if (embedded) for (const cursor of cursors) await pool.query(`CLOSE ${cursor}`).catch(() => {});
    await resumeSweeps();
  }
}

async function pauseSweeps(store: OpenStore): Promise<Unlock> {
  for (;;) {
    const unlock = await lockSweeps(store, { shared: true });
    if (unlock) return unlock;
    await sleep(LOCK_RETRY_MS);
  }
}

async function createManifest(
  client: pg.ClientBase,
  tables: TableSchema[],
): Promise<Omit<Manifest, 'lostUploads'>> {
  const migrations = await readAppliedMigrations(client);
  if (migrations.length === 0) throw createNoStoreError('this database');
  const { rows } = await client.query<Pick<Manifest, 'sequences' | 'collections' | 'images'>>(
    `SELECT count(*)::int AS collections, coalesce(sum("imageCount"), 0)::float8 AS images,
      (SELECT json_strip_nulls(coalesce(json_object_agg(name, pg_sequence_last_value(quote_ident(name)::regclass)::text), '{}'))
        FROM unnest($1::text[]) AS name) AS sequences
    FROM "Collection"`,
    [tables.flatMap(({ sequences }) => sequences)],
  );
  return {
    format: FORMAT_VERSION,
    createdAt: new Date().toISOString(),
    migrations,
    tables: Object.fromEntries(tables.map(({ name, columns }) => [name, Object.keys(columns)])),
    ...rows[0],
  };
}

function selectJsonLine({ columns }: TableSchema): string {
  const values = Object.keys(columns).map((column) => `${quoted(column)}::text COLLATE "C"`);
  return `to_json(ARRAY[${values.join(', ')}])::text AS line`;
}

function fetchFeatures(session: Session, table: TableSchema): Fetch {
  let after = ['', '', ''];
  return async (count) => {
    const { rows } = await session.query<{ line: string; id: string[] }>(
      `SELECT ${selectJsonLine(table)}, json_build_array(hash, key, view) AS id FROM "Feature"
       WHERE (hash, key, view) > ($1, $2, $3) ORDER BY hash, key, view LIMIT ${count}`,
      after,
    );
    after = rows.at(-1)?.id ?? after;
    return rows;
  };
}

/** Row sizes range from bytes to megabytes, so each part's size determines the next part's row count. */
async function* generateParts(table: string, fetch: Fetch): AsyncGenerator<BackupEntry> {
  for (let part = 1, count = 1; ; part++) {
    const rows = await fetch(count);
    if (rows.length === 0) return;
    const text = rows.map(({ line }) => `${line}\n`).join('');
    const bytes = await promisify(gzip)(text, { level: constants.Z_BEST_SPEED });
    yield { name: `tables/${table}/${part}.jsonl.gz`, bytes };
    count = Math.min(PART.rows, 8 * count, Math.ceil((PART.bytes * rows.length) / text.length));
  }
}

/** Listed after the snapshot. A file is stored before its row, so this covers all that the snapshot refers to. */
async function listUploadNames(uploads: BlobStore): Promise<Set<string>> {
  const names = new Set<string>();
  for await (const batch of uploads.list()) {
    for (const name of batch) if (UPLOAD.test(`uploads/${name}`)) names.add(name);
  }
  return names;
}

async function countLost(fetchNeeded: Fetch, present: Set<string>, { location }: Storage): Promise<number> {
  let [needed, lost] = [0, 0];
  for (let rows; (rows = await fetchNeeded(PART.rows)).length > 0; needed += rows.length) {
    lost += rows.filter(({ line: hash }) => !present.has(hash)).length;
  }
  if (lost === 0 || lost < needed) return lost;
  throw new KolmoError(
    'UPLOADS_MISSING',
    `None of this database's uploaded files is in ${location}. Give the --data-dir or KOLMO_S3_BUCKET that its server uses.`,
  );
}
