/** Moves and copies an image's annotations: its labels, group memberships, judgements, metadata and vectors. */
import { FactKind } from '../../generated/prisma/client.js';
import { records } from '../../platform/database/bulk.js';
import { sql, type Sql } from '../../platform/database/database.js';
import { insertVectors } from '../features/vector-repository.js';
import { ANNOTATION_TABLES, writeAnnotations } from '../history/annotation-repository.js';
import { readLabelMerges } from '../history/name-repository.js';
import type { Change } from '../images/change.js';

const ANNOTATION_KINDS = Object.values(FactKind);

/** A condition on `"DeletedFact"`: the fact refers to one of `imageIds`. */
export function refersToImages(imageIds: Sql): Sql {
  return sql`("imageId" = ANY (${imageIds}) OR (kind = 'JUDGEMENT' AND "otherId" = ANY (${imageIds})))`;
}

/** Copies the annotations of images to the trash. Their `DeletedImage` rows must exist. */
export async function archiveAnnotations({ tx, collection }: Change, imageIds: Sql): Promise<void> {
  for (const kind of ANNOTATION_KINDS) {
    await tx.$executeRaw`INSERT INTO "DeletedFact" ("imageId", "otherId", value, kind, "collectionId")
      SELECT *, ${kind}::"FactKind", ${collection.id} FROM (${ANNOTATION_TABLES[kind].selectByImages(imageIds)}) fact`;
  }
  await tx.$executeRaw`INSERT INTO "DeletedVector" ("imageId", "setId", bytes)
    SELECT "imageId", "setId", bytes FROM "Vector" WHERE "imageId" = ANY (${imageIds})`;
}

/** Moves the annotations of images that are back in `Image` out of the trash, and deletes their trash rows. */
export async function restoreAnnotations(change: Change, imageIds: Sql): Promise<void> {
  const { tx, collection } = change;
  const merges = records(await readLabelMerges(tx, collection.id), '"fromId" int, "toId" int');
  for (const kind of ANNOTATION_KINDS) {
    const annotations = sql`SELECT DISTINCT ON (1, 2) "imageId", coalesce(r."toId", "otherId") AS "otherId", value
      FROM "DeletedFact" LEFT JOIN ${merges} ON kind = 'LABEL' AND r."fromId" = "otherId"
      WHERE kind = ${kind}::"FactKind" AND ${refersToImages(imageIds)}`;
    const exists = sql`EXISTS (SELECT FROM "Image" WHERE id = w."imageId") AND ${ANNOTATION_TABLES[kind].otherExists}`;
    await writeAnnotations(tx, kind, sql`SELECT * FROM (${annotations}) w WHERE ${exists}`);
  }
  await insertVectors(
    change,
    sql`SELECT "imageId", "setId", bytes FROM "DeletedVector" WHERE "imageId" = ANY (${imageIds})`,
  );
  await tx.$executeRaw`DELETE FROM "DeletedImage" WHERE id = ANY (${imageIds})`;
  // A judgement stays in the trash while its other image does.
  await tx.$executeRaw`DELETE FROM "DeletedFact" f WHERE ${refersToImages(imageIds)}
    AND NOT EXISTS (SELECT FROM "DeletedImage" WHERE id = f."imageId")
    AND NOT (kind = 'JUDGEMENT' AND EXISTS (SELECT FROM "DeletedImage" WHERE id = f."otherId"))`;
  change.featuresChanged = true;
}

export interface AnnotationCopy {
  fromId: number;
  toId: number;
  /** The label that the first image got from its directory. It is copied only to an image without labels. */
  directoryLabel?: string;
}

const COPY_COLUMNS = '"fromId" int, "toId" int, "directoryLabel" text';

function selectCopiedAnnotations(kind: FactKind, copies: Sql): Sql {
  const annotations = ANNOTATION_TABLES[kind].selectByImages(sql`ARRAY(SELECT "fromId" FROM ${copies})`);
  if (kind === 'JUDGEMENT') {
    return sql`SELECT coalesce(result."toId", "imageId"), coalesce(query."toId", "otherId"), value FROM (${annotations}) fact
      LEFT JOIN (SELECT * FROM ${copies}) result ON result."fromId" = "imageId"
      LEFT JOIN (SELECT * FROM ${copies}) query ON query."fromId" = "otherId"
      WHERE coalesce(result."toId", "imageId") <> coalesce(query."toId", "otherId")`;
  }
  const isDirectoryLabel = sql`value ->> 'origin' = 'IMPORTED'
    AND EXISTS (SELECT FROM "Label" WHERE id = fact."otherId" AND name = r."directoryLabel")
    AND EXISTS (SELECT FROM "ImageLabel" WHERE "imageId" = r."toId")`;
  return sql`SELECT r."toId", "otherId", value FROM (${annotations}) fact JOIN ${copies} ON r."fromId" = "imageId"
    WHERE NOT (${kind === 'LABEL' ? isDirectoryLabel : sql`false`})`;
}

/**
 * Adds the annotations of each `fromId` to its `toId`. Where both have a value, that of `toId` stays. An encoder's
 * vectors are copied only between equal contents.
 */
export async function copyAnnotations(change: Change, pairs: readonly AnnotationCopy[]): Promise<void> {
  const { tx } = change;
  if (pairs.length === 0) return;
  const copies = records(pairs, COPY_COLUMNS);
  for (const kind of ANNOTATION_KINDS) {
    await writeAnnotations(
      tx,
      kind,
      sql`SELECT DISTINCT ON (1, 2) "imageId", "otherId", CASE
          WHEN jsonb_typeof(value) = 'object' AND jsonb_typeof(own) = 'object' THEN value || own
          ELSE coalesce(own, value) END
        FROM (SELECT w.*, ${ANNOTATION_TABLES[kind].read} AS own
          FROM (${selectCopiedAnnotations(kind, copies)}) w("imageId", "otherId", value)) copied`,
    );
  }
  await insertVectors(
    change,
    sql`SELECT r."toId", "setId", bytes FROM "Vector" JOIN ${copies} ON r."fromId" = "imageId"
      WHERE (SELECT encoder FROM "VectorSet" WHERE id = "setId") IS NULL
        OR (SELECT count(DISTINCT hash) FROM "Image" WHERE id IN (r."fromId", r."toId")) = 1`,
  );
}
