/** Finds the PostgreSQL schema of Kolmo's tables. Prisma qualifies table names and raw SQL does not, so both need it. */
import { KolmoError } from '@kolmo/core';
import pg from 'pg';

export const DEFAULT_SCHEMA = 'public';

/** A table that every version of Kolmo has. */
const MARKER_TABLE = '"IndexPart"';
/** pg-boss and Prisma put the name into SQL unescaped, and pg-boss takes 50 bytes. */
const SCHEMA_NAME = /^[\w@-]{1,50}$/;

function createSchemaError(message: string): KolmoError {
  return new KolmoError('DATABASE_UNSUITABLE', message);
}

/** The schema in which a table name resolves. */
async function findTableSchema(client: pg.ClientBase, table: string): Promise<string | undefined> {
  const { rows } = await client.query<{ name: string }>(
    'SELECT nspname AS name FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE c.oid = to_regclass($1)',
    [table],
  );
  return rows[0]?.name;
}

/**
 * Returns `requestedSchema`, which is created if it is absent. Without one, returns the schema on the search path
 * that has Kolmo's tables, or else the first on that path.
 */
export async function resolveSchema(client: pg.ClientBase, requestedSchema?: string): Promise<string> {
  const existingSchema = await findTableSchema(client, MARKER_TABLE);
  const { rows } = await client.query<{ name: string | null; exists: boolean }>(
    'SELECT coalesce($1, current_schema()::text) AS name, EXISTS (SELECT FROM pg_namespace WHERE nspname = $1)',
    [requestedSchema ?? existingSchema],
  );
  const [{ name, exists }] = rows;
  if (name === null) {
    throw createSchemaError(
      "No schema on the database user's search_path exists and is usable by it. Create one, or add ?schema=NAME to DATABASE_URL.",
    );
  }
  if (!SCHEMA_NAME.test(name)) {
    throw createSchemaError(
      `The schema name "${name}" must be at most 50 ASCII letters, digits, "_", "-" or "@". Add ?schema=NAME to DATABASE_URL.`,
    );
  }
  if (requestedSchema && !exists) {
    if (existingSchema) {
      throw createSchemaError(
        `The schema "${name}" in DATABASE_URL does not exist, and Kolmo's tables are in "${existingSchema}". Remove ?schema= to use those, or create "${name}" for a new store.`,
      );
    }
    // The lock serialises replicas that start together.
    await client.query(
      `SELECT pg_advisory_xact_lock(hashtext('kolmo schema')); CREATE SCHEMA IF NOT EXISTS ${pg.escapeIdentifier(name)}`,
    );
  }
  return name;
}

/** Rethrows PostgreSQL's `insufficient_privilege` and `invalid_schema_name` as errors that say what to grant. */
export function explainMissingPrivilege(error: unknown): never {
  if (!(error instanceof pg.DatabaseError && ['42501', '3F000'].includes(error.code ?? ''))) throw error;
  throw createSchemaError(
    `The user in DATABASE_URL cannot create Kolmo's tables (${error.message}). Make it the owner of the database, or of a schema that ?schema=NAME selects.`,
  );
}

/** In another encoding some labels and keys cannot be stored, or are compared byte by byte. */
export async function requireUtf8(client: pg.ClientBase): Promise<void> {
  const { rows } = await client.query<{ server_encoding: string }>('SHOW server_encoding');
  const [{ server_encoding: encoding }] = rows;
  if (encoding === 'UTF8') return;
  throw createSchemaError(
    `The database in DATABASE_URL has the encoding ${encoding}, but Kolmo needs UTF8. Create one with "createdb --encoding=UTF8 --template=template0". If this one holds Kolmo's data, move it with "kolmo backup" and "kolmo restore".`,
  );
}
