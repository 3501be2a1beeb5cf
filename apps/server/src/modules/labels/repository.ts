import type { Image as ImageRow, Label } from '../../generated/prisma/client.js';
import { intArray } from '../../platform/database/bulk.js';
import { sql, type Database } from '../../platform/database/database.js';
import { TRUE_LABELS } from '../history/annotation-repository.js';
import type { EditTransaction } from '../history/edit-repository.js';

/** Removes from each image every label except the listed ones. */
export async function keepOnlyLabels(
  edit: EditTransaction,
  images: readonly { id: number; labels: readonly string[] }[],
): Promise<number> {
  if (images.length === 0) return 0;
  const retained = JSON.stringify(Object.fromEntries(images.map(({ id, labels }) => [id, labels])));
  return edit.write(
    'LABEL',
    sql`SELECT l."imageId", l."labelId", NULL::jsonb FROM ${TRUE_LABELS}
      WHERE l."imageId" = ANY (${intArray(images.map(({ id }) => id))})
        AND NOT ${retained}::jsonb -> l."imageId"::text @> to_jsonb(l.name)`,
  );
}

export function readLabels(db: Database, collectionIds: readonly number[]): Promise<Label[]> {
  return db.rows(
    sql`SELECT * FROM "Label" WHERE "collectionId" = ANY (${collectionIds}) ORDER BY name COLLATE "C"`,
  );
}

/** For each label, the number of images that have it from an accepted suggestion. */
export async function countSuggested(db: Database, ids: readonly number[]): Promise<number[]> {
  const rows = await db.rows<{ count: number }>(sql`
    SELECT (SELECT count(*)::int FROM "ImageLabel" WHERE "labelId" = id AND origin = 'SUGGESTED')
    FROM unnest(${ids}::int[]) WITH ORDINALITY AS r(id, position) ORDER BY position`);
  return rows.map(({ count }) => count);
}

export function readLabelsByKey(
  db: Database,
  collectionId: number,
): Promise<{ key: string; labels: string[] }[]> {
  return db.rows(sql`
    SELECT key, to_json(ARRAY(SELECT name FROM ${TRUE_LABELS} WHERE l."imageId" = i.id)) AS labels
    FROM "Image" i WHERE "collectionId" = ${collectionId}`);
}

export type ExportedImage = Pick<
  ImageRow,
  'key' | 'hash' | 'path' | 'stamp' | 'format' | 'byteSize' | 'width' | 'height'
> & {
  labels: string[];
  split: string | null;
};

export async function hasMetadataField(db: Database, collectionId: number, field: string): Promise<boolean> {
  const rows = await db.rows(sql`
    SELECT 1 AS found FROM "Image" WHERE "collectionId" = ${collectionId} AND metadata ->> ${field}::text IS NOT NULL LIMIT 1`);
  return rows.length > 0;
}

export const IMAGES_PER_STATEMENT = 1000;

export function readExportPage(
  db: Database,
  collectionId: number,
  after: string,
  splitField?: string,
): Promise<ExportedImage[]> {
  return db.rows(sql`
      SELECT key, hash, path, stamp, format, "byteSize", width, height, metadata ->> ${splitField ?? null}::text AS split,
        ARRAY(SELECT name FROM ${TRUE_LABELS} WHERE l."imageId" = i.id ORDER BY name COLLATE "C") AS labels
      FROM "Image" i WHERE "collectionId" = ${collectionId} AND key > ${after} ORDER BY key LIMIT ${IMAGES_PER_STATEMENT}`);
}
