import type { SplitImage } from '@kolmo/analysis/splits';
import { KolmoError } from '@kolmo/core';
import { intArray } from '../../platform/database/bulk.js';
import { sql, type Database } from '../../platform/database/database.js';
import { TRUE_LABELS } from '../history/annotation-repository.js';
import type { EditTransaction } from '../history/edit-repository.js';

export interface StoredSplitImage extends SplitImage {
  key: string;
  /** The text of the metadata field that was asked for. */
  split: string | null;
}

export function readSplitImages(
  db: Database,
  collectionId: number,
  field: string,
): Promise<StoredSplitImage[]> {
  return db.rows(sql`SELECT id, key, hash, metadata ->> ${field}::text AS split,
      to_json(ARRAY(SELECT name FROM ${TRUE_LABELS} WHERE l."imageId" = i.id ORDER BY name COLLATE "C")) AS labels
    FROM "Image" i WHERE "collectionId" = ${collectionId} ORDER BY key`);
}

/** The copies and the variants of the latest scan, whatever was decided about them, and the query groups. */
export async function readRelatedIds(db: Database, collectionId: number): Promise<number[][]> {
  const rows = await db.rows<{ ids: number[] }>(sql`
    SELECT json_agg(id) AS ids FROM "Image" JOIN "Duplicate" USING ("collectionId", hash) WHERE "collectionId" = ${collectionId} GROUP BY keeper
    UNION ALL SELECT json_agg(id) FROM "Image" JOIN "Variant" USING ("collectionId", hash) WHERE "collectionId" = ${collectionId} GROUP BY "setIndex"
    UNION ALL SELECT json_agg("imageId") FROM "GroupMember" JOIN "QueryGroup" ON id = "groupId" WHERE "collectionId" = ${collectionId} GROUP BY id`);
  return rows.map(({ ids }) => ids);
}

/** Sets `field` in the metadata of each split's images to its name. */
export async function writeSplits(
  edit: EditTransaction,
  field: string,
  splits: ReadonlyMap<string, readonly number[]>,
): Promise<void> {
  const [blocked] = await edit.tx.$queryRaw<{ key: string }[]>`
    SELECT key FROM "Image" WHERE "collectionId" = ${edit.collectionId} AND jsonb_typeof(metadata) <> 'object' LIMIT 1`;
  if (blocked)
    throw new KolmoError(
      'BAD_USER_INPUT',
      `The metadata of "${blocked.key}" is not an object, so it cannot take the field "${field}". Nothing was changed.`,
    );
  for (const [name, ids] of splits) {
    await edit.write(
      'METADATA',
      sql`SELECT id, 0, coalesce(metadata, '{}') || jsonb_build_object(${field}::text, ${name}::text)
      FROM "Image" WHERE id = ANY (${intArray(ids)})`,
    );
  }
}
