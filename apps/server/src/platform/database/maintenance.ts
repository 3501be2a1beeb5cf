import { sql, type Database } from './database.js';

const CHECKPOINT_BYTES = 64 * 2 ** 20;

/**
 * What PostgreSQL's background processes do, which the embedded database lacks: a checkpoint once the log has
 * grown, and a vacuum of each table that has changed by a tenth.
 */
export async function maintainEmbedded(db: Database): Promise<void> {
  if (!db.embedded) return;
  await db.pool.query('SELECT pg_stat_force_next_flush()');
  const changed = await db.rows<{ name: string }>(sql`
    SELECT relid::regclass::text AS name FROM pg_stat_user_tables s JOIN pg_class c ON c.oid = s.relid
    WHERE c.relkind = 'r' AND greatest(n_mod_since_analyze, n_dead_tup) > 50 + 0.1 * c.reltuples`);
  for (const { name } of changed) await db.pool.query(`VACUUM ANALYZE ${name}`);
  const [{ due }] = await db.rows<{ due: boolean }>(sql`
    SELECT pg_current_wal_lsn() - redo_lsn > ${CHECKPOINT_BYTES} AS due FROM pg_control_checkpoint()`);
  if (due) await db.pool.query('CHECKPOINT');
}
