import { createHash } from 'node:crypto';
import { KolmoError } from '@kolmo/core';
import type pg from 'pg';
import { migrations } from '../../generated/migrations.js';
import { explainMissingPrivilege, requireUtf8 } from './schema.js';

export interface Migration {
  name: string;
  checksum: string;
}

/** Prisma's own table, so that its command line can take over at any time. */
const HISTORY = `CREATE TABLE IF NOT EXISTS _prisma_migrations (
  id varchar(36) PRIMARY KEY, checksum varchar(64) NOT NULL, finished_at timestamptz,
  migration_name varchar(255) NOT NULL, logs text, rolled_back_at timestamptz,
  started_at timestamptz NOT NULL DEFAULT now(), applied_steps_count integer NOT NULL DEFAULT 0)`;

const KNOWN = migrations.map(({ name, sql }) => ({
  name,
  sql,
  checksum: createHash('sha256').update(sql).digest('hex'),
}));

const createNameList = (list: readonly Migration[], { name, checksum }: Migration): boolean =>
  list.some((other) => other.name === name && other.checksum === checksum);

export function findUnknownMigration(list: readonly Migration[]): Migration | undefined {
  return list.find((migration) => !createNameList(KNOWN, migration));
}

/** Whether a migration creates this table or type. The database may hold other programs' too. */
export function isKolmoObject(name: string): boolean {
  return KNOWN.some(({ sql }) => ['TABLE', 'TYPE'].some((kind) => sql.includes(`CREATE ${kind} "${name}"`)));
}

/** The migrations that have been applied. Throws if this version does not know one of them. */
export async function readAppliedMigrations(client: pg.ClientBase): Promise<Migration[]> {
  const history = await client.query("SELECT WHERE to_regclass('_prisma_migrations') IS NOT NULL");
  if (history.rowCount === 0) return [];
  const { rows } = await client.query<Migration>(
    'SELECT migration_name AS name, checksum FROM _prisma_migrations WHERE finished_at IS NOT NULL ORDER BY 1',
  );
  const foreign = findUnknownMigration(rows);
  if (!foreign) return rows;
  throw new KolmoError(
    'STORE_TOO_NEW',
    `A newer Kolmo, or another program, wrote this database: this version does not know its migration "${foreign.name}". Nothing was changed. Upgrade Kolmo, or use another database.`,
  );
}

/** Applies the `requested` migrations that are still pending. */
export async function applyMigrations(
  client: pg.ClientBase,
  requested: readonly Migration[] = KNOWN,
): Promise<void> {
  const applied = await readAppliedMigrations(client);
  await client.query(HISTORY);
  for (const migration of KNOWN.filter(
    (known) => createNameList(requested, known) && !createNameList(applied, known),
  )) {
    await client.query(migration.sql);
    await client.query(
      `INSERT INTO _prisma_migrations (id, checksum, migration_name, finished_at, applied_steps_count)
       VALUES (gen_random_uuid(), $1, $2, now(), 1)`,
      [migration.checksum, migration.name],
    );
  }
}

/** Runs DDL in one transaction, under a cross-process lock. */
export async function changeSchema(
  pool: pg.Pool,
  work: (client: pg.ClientBase) => Promise<void>,
): Promise<void> {
  const client = await pool.connect();
  try {
    await client.query("BEGIN; SELECT pg_advisory_xact_lock(hashtext('kolmo migrations'))");
    await requireUtf8(client);
    await work(client).catch(explainMissingPrivilege);
    await client.query('COMMIT');
  } finally {
    // Ending the connection rolls back whatever did not commit.
    client.release(true);
  }
}
