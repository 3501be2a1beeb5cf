/** Stores the sets of variants of the latest scan, and resolves them to the images that now have their contents. */
import { splitIntoBatches } from '@kolmo/core';
import { records } from '../../platform/database/bulk.js';
import { sql, type Database, type Sql, type Transaction } from '../../platform/database/database.js';

export const INSERT_BATCH_SIZE = 5000;

export interface VariantSetRow {
  collectionId: number;
  setIndex: number;
  imageCount: number;
}

/** Each of `sets` lists content hashes. */
export async function replaceVariants(
  tx: Transaction,
  collectionId: number,
  sets: readonly string[][],
): Promise<void> {
  const rows = sets.flatMap((hashes, setIndex) =>
    hashes.map((hash, memberIndex) => ({ hash, setIndex, memberIndex })),
  );
  await tx.variant.deleteMany({ where: { collectionId } });
  for (const batch of splitIntoBatches(rows, INSERT_BATCH_SIZE)) {
    await tx.$executeRaw`INSERT INTO "Variant" ("collectionId", hash, "setIndex", "memberIndex")
      SELECT ${collectionId}, r.* FROM ${records(batch, 'hash text, "setIndex" int, "memberIndex" int')}`;
  }
}

/** The contents `v` that still have an image, each with the one `i` that has the shortest key. */
const PRESENT_VARIANTS = sql`"Variant" v, LATERAL (
  SELECT id FROM "Image" WHERE "collectionId" = v."collectionId" AND hash = v.hash
  ORDER BY "missingSince" IS NOT NULL, length(key), key LIMIT 1) i`;

function selectSets(collectionId: number, afterIndex: number): Sql {
  return sql`SELECT v."collectionId", v."setIndex", count(*)::int AS "imageCount" FROM ${PRESENT_VARIANTS}
    WHERE v."collectionId" = ${collectionId} AND v."setIndex" > ${afterIndex} GROUP BY 1, 2 HAVING count(*) > 1`;
}

export function readVariantSets(
  db: Database,
  collectionId: number,
  afterIndex: number,
  limit: number,
): Promise<VariantSetRow[]> {
  return db.rows(sql`${selectSets(collectionId, afterIndex)} ORDER BY 1, 2 LIMIT ${limit}`);
}

export async function countVariantSets(db: Database, collectionId: number): Promise<number> {
  const [{ count }] = await db.rows<{ count: number }>(
    sql`SELECT count(*)::int FROM (${selectSets(collectionId, -1)}) s`,
  );
  return count;
}

export interface VariantRange extends Omit<VariantSetRow, 'imageCount'> {
  first: number;
  offset: number;
}

/** The image ids of each range. */
export async function readVariantIds(db: Database, ranges: readonly VariantRange[]): Promise<number[][]> {
  const rows = await db.rows<{ ids: number[] }>(sql`
    SELECT ARRAY(SELECT i.id FROM ${PRESENT_VARIANTS} WHERE v."collectionId" = r."collectionId" AND v."setIndex" = r."setIndex"
      ORDER BY v."memberIndex" LIMIT r.first OFFSET r.offset) AS ids
    FROM ${records(
      ranges.map((range, rank) => ({ ...range, rank })),
      '"collectionId" int, "setIndex" int, first int, "offset" int, rank int',
    )}
    ORDER BY r.rank`);
  return rows.map(({ ids }) => ids);
}
