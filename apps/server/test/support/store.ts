import { createHash, randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import { cp, mkdtemp, realpath, rename, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { migrations } from '../../src/generated/migrations.js';
import { connect } from '../../dist/platform/database/database.js';

/** Where a server keeps its data. `folder` is for the test's own files, and is allowed for imports. */
export interface Store {
  dataDir: string;
  folder: string;
  databaseUrl?: string;
  remove(): Promise<void>;
}

export const POSTGRES = process.env.KOLMO_TEST_DATABASE_URL || undefined;

async function administer(statement: string) {
  const client = new pg.Client(POSTGRES);
  await client.connect();
  await client.query(statement).finally(() => client.end());
}

/** Runs a statement on a store that no server holds, or on any PostgreSQL store. It runs no migration. */
export async function queryStore(store: Store, text: string, values: unknown[] = []) {
  const connection = await connect(store);
  return (await connection.pool.query(text, values).finally(() => connection.close())).rows;
}

/** Does at once what pg-boss does 10 seconds after the last heartbeat of a message. */
export async function expireLeases(store: Store, condition = 'true') {
  if (store.databaseUrl)
    await queryStore(store, `UPDATE pgboss.job SET state = 'retry' WHERE state = 'active' AND ${condition}`);
}

/** A store that no server has opened: a database in KOLMO_TEST_DATABASE_URL, or else room for an embedded one. */
export async function blankStore({ embedded = !POSTGRES } = {}): Promise<Store> {
  const folder = await realpath(await mkdtemp(join(tmpdir(), 'kolmo-test-')));
  const removeFolder = () => rm(folder, { recursive: true, force: true });
  const dataDir = join(folder, 'kolmo-data');
  if (embedded) return { folder, dataDir, remove: removeFolder };
  const name = `kolmo_test_${randomUUID().replaceAll('-', '')}`;
  await administer(`CREATE DATABASE ${name}`);
  return {
    folder,
    dataDir,
    databaseUrl: Object.assign(new URL(POSTGRES!), { pathname: `/${name}` }).href,
    remove: () => administer(`DROP DATABASE ${name} WITH (FORCE)`).finally(removeFolder),
  };
}

/** Like `blankStore`, but an embedded database is copied from one that `initialise` set up for all tests. */
export async function quickStore(
  initialise: (store: Store) => Promise<void>,
  embedded = !POSTGRES,
): Promise<Store> {
  const store = await blankStore({ embedded });
  if (!embedded) return store;
  const version = createHash('sha256').update(JSON.stringify(migrations)).digest('hex').slice(0, 16);
  const template = new URL(`../../../../node_modules/.cache/kolmo/database-${version}`, import.meta.url);
  const database = join(store.dataDir, 'database');
  if (existsSync(template)) {
    await cp(template, database, { recursive: true });
  } else {
    await initialise(store);
    const draft = new URL(`${template}-${randomUUID()}`);
    await cp(database, draft, { recursive: true });
    // Another test file may have been quicker.
    await rename(draft, template).catch(() => rm(draft, { recursive: true }));
  }
  return store;
}
