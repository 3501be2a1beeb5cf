/** Reads the tables and enums from PostgreSQL's catalogue, so that a new table needs no change here. */
import type pg from 'pg';
import { isKolmoObject } from '../../platform/database/migrate.js';

export interface TableSchema {
  name: string;
  /** The type of each writable column, by column name. */
  columns: Record<string, string>;
  sequences: string[];
  foreignKeys: { name: string; definition: string }[];
}

export async function readTables(client: pg.ClientBase): Promise<TableSchema[]> {
  const { rows } = await client.query<TableSchema>(`
    SELECT relname AS name,
      (SELECT json_object_agg(attname, format_type(atttypid, atttypmod) ORDER BY attnum) FROM pg_attribute
        WHERE attrelid = t.oid AND attnum > 0 AND NOT attisdropped AND attgenerated = '') AS columns,
      (SELECT coalesce(json_agg(s.relname), '[]') FROM pg_depend JOIN pg_class s ON s.oid = objid
        WHERE classid = 'pg_class'::regclass AND refobjid = t.oid AND s.relkind = 'S') AS sequences,
      (SELECT coalesce(json_agg(json_build_object('name', conname, 'definition', pg_get_constraintdef(oid))), '[]')
        FROM pg_constraint WHERE conrelid = t.oid AND contype = 'f') AS "foreignKeys"
    FROM pg_class t WHERE relkind = 'r' AND pg_table_is_visible(oid) ORDER BY relname`);
  return rows.filter(({ name }) => isKolmoObject(name));
}

export async function readEnums(client: pg.ClientBase): Promise<string[]> {
  const { rows } = await client.query<{ name: string }>(
    "SELECT typname AS name FROM pg_type WHERE typtype = 'e' AND pg_type_is_visible(oid)",
  );
  return rows.map(({ name }) => name).filter(isKolmoObject);
}
