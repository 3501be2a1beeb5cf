/** The ids and hashes of a collection's images, from which an index is built. */
import type { Entry } from '@kolmo/search';
import { sql, type Database } from '../../platform/database/database.js';

/** The ids above `afterId` and up to `lastId`. */
export interface IdRange {
  readonly afterId: number;
  readonly lastId: number;
}

/** Every image, for an index that the log cannot bring up to date. */
export function readEntries(db: Database, collectionId: number): Promise<Entry[]> {
  return readEntryRange(db, collectionId, { afterId: 0, lastId: 2 ** 31 - 1 });
}

export function readEntryRange(
  db: Database,
  collectionId: number,
  { afterId, lastId }: IdRange,
): Promise<Entry[]> {
  return db.rows(sql`SELECT id, left(hash, 16) AS hash FROM "Image"
    WHERE "collectionId" = ${collectionId} AND id > ${afterId} AND id <= ${lastId} ORDER BY id`);
}

/** The first `count` images in hash order that differ in content. */
export function readSampleEntries(db: Database, collectionId: number, count: number): Promise<Entry[]> {
  return db.rows(sql`SELECT DISTINCT ON (hash) id, hash FROM "Image"
    WHERE "collectionId" = ${collectionId} ORDER BY hash, id LIMIT ${count}`);
}

/** Consecutive ranges that cover the present images, with up to `size` in each. */
export async function listIdRanges(db: Database, collectionId: number, size: number): Promise<IdRange[]> {
  const rows = await db.rows<{ id: number }>(sql`SELECT id FROM (
      SELECT id, row_number() OVER ascending AS position, lead(id) OVER ascending AS "nextId"
      FROM "Image" WHERE "collectionId" = ${collectionId} WINDOW ascending AS (ORDER BY id)) images
    WHERE position % ${size} = 0 OR "nextId" IS NULL ORDER BY id`);
  return rows.map(({ id }, index) => ({ afterId: rows[index - 1]?.id ?? 0, lastId: id }));
}
