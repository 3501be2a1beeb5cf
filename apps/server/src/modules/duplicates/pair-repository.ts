/** Rows of `Feature` that hold text, each under a key of its own. */
import { records } from '../../platform/database/bulk.js';
import { sql, type Database } from '../../platform/database/database.js';

interface FeatureName {
  readonly hash: string;
  readonly key: string;
}

export async function readPairFeatures(
  db: Database,
  view: string,
  names: readonly FeatureName[],
): Promise<(string | null)[]> {
  const rows = await db.rows<{ text: string | null }>(sql`
    SELECT (SELECT convert_from(bytes, 'UTF8') FROM "Feature" f
      WHERE f.hash = r.hash AND f.key = r.key AND f.view = ${view}) AS text
    FROM ${records(
      names.map((name, rank) => ({ ...name, rank })),
      'hash text, key text, rank int',
    )} ORDER BY r.rank`);
  return rows.map(({ text }) => text);
}

export async function writePairFeatures(
  db: Database,
  view: string,
  rows: readonly (FeatureName & { text: string })[],
): Promise<void> {
  // In one order, so that two writers of the same rows cannot deadlock.
  await db.rows(sql`INSERT INTO "Feature" (hash, key, view, bytes)
    SELECT hash, key, ${view}, convert_to(r.text, 'UTF8') FROM ${records(rows, 'hash text, key text, text text')}
    ORDER BY hash, key ON CONFLICT DO NOTHING`);
}
