/**
 * Ground truth as facts. A fact belongs to an image and one other thing (a label, a group or a query), and has a
 * value, which is null while the fact does not hold. Every write goes through `writeAnnotations`, in one statement
 * whatever the number of images.
 */
import { Prisma, type FactKind } from '../../generated/prisma/client.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { sql, type Sql, type Transaction } from '../../platform/database/database.js';

/** Batch size for annotations with individual values. It bounds how long the event loop is blocked. */
export const ROWS_PER_STATEMENT = 20_000;

interface AnnotationTable {
  /** The stored value of the annotation that row `w` identifies. */
  read: Sql;
  /** Parts of a WITH clause that store the rows of `changed`. */
  write: Sql;
  /** Whether the label, group or image that row `w` refers to still exists. */
  otherExists: Sql;
  /** Selects imageId, otherId and value of the facts that refer to an image in the array `imageIds`. */
  selectByImages: (imageIds: Sql) => Sql;
}

/** A table with one row per annotation, whose other columns are the value. */
function defineRowTable(
  table: string,
  other: string,
  owner: string,
  columns: readonly string[],
): AnnotationTable {
  const each = (write: (column: string) => string): string => columns.map(write).join(', ');
  const [keyColumn, keyValue] =
    table === 'ImageLabel'
      ? [', "imageKey"', ', (SELECT key FROM "Image" WHERE id = c."imageId")']
      : ['', ''];
  const recount = `, recounted AS (
    UPDATE "${owner}" o SET "imageCount" = "imageCount" + gained FROM (
      SELECT "otherId", count(value) - count(before) AS gained FROM changed GROUP BY "otherId") c
    WHERE o.id = c."otherId")`;
  const value = `jsonb_build_object(${each((name) => `'${name}', t."${name}"`)})`;
  const select = Prisma.raw(`SELECT "imageId", "${other}" AS "otherId", ${value} AS value FROM "${table}" t`);
  return {
    selectByImages: (imageIds) => sql`${select} WHERE "imageId" = ANY (${imageIds})
      ${owner === 'Image' ? sql`OR "queryId" = ANY (${imageIds})` : Prisma.empty}`,
    read: Prisma.raw(`(SELECT ${value} FROM "${table}" t
      WHERE t."imageId" = w."imageId" AND t."${other}" = w."otherId")`),
    write: Prisma.raw(`
      removed AS (DELETE FROM "${table}" t USING changed c
        WHERE c.value IS NULL AND t."imageId" = c."imageId" AND t."${other}" = c."otherId"),
      stored AS (INSERT INTO "${table}" ("imageId", "${other}", ${each((name) => `"${name}"`)}${keyColumn})
        SELECT c."imageId", c."otherId", ${each((name) => `v."${name}"`)}${keyValue}
        FROM changed c, jsonb_populate_record(NULL::"${table}", c.value) v WHERE c.value IS NOT NULL
        ON CONFLICT ("imageId", "${other}") DO UPDATE SET ${each((name) => `"${name}" = excluded."${name}"`)})
      ${owner === 'Image' ? '' : recount}`),
    otherExists: Prisma.raw(`EXISTS (SELECT FROM "${owner}" WHERE id = w."otherId")`),
  };
}

const LABELS = defineRowTable('ImageLabel', 'labelId', 'Label', ['origin']);

/** `label_counts` has each changed image's label count before and after: a statement sees the tables' previous state. */
const RECOUNT_LABELLED = sql`label_counts AS MATERIALIZED (
    SELECT had, had + net AS has
    FROM (SELECT "imageId", count(value) - count(before) AS net FROM changed GROUP BY "imageId") c,
      LATERAL (SELECT count(*) AS had FROM "ImageLabel" WHERE "imageId" = c."imageId") own),
  tallied AS (UPDATE "Collection" o SET "labelledCount" = "labelledCount" + gained
    FROM (SELECT count(*) FILTER (WHERE had = 0) - count(*) FILTER (WHERE has = 0) AS gained FROM label_counts) t
    WHERE gained <> 0 AND o.id = (SELECT "collectionId" FROM "Label" WHERE id = (SELECT "otherId" FROM changed LIMIT 1)))`;

export const ANNOTATION_TABLES: Record<FactKind, AnnotationTable> = {
  LABEL: { ...LABELS, write: sql`${LABELS.write}, ${RECOUNT_LABELLED}` },
  MEMBER: defineRowTable('GroupMember', 'groupId', 'QueryGroup', ['isQuery', 'origin']),
  JUDGEMENT: defineRowTable('Judgement', 'queryId', 'Image', ['grade', 'origin']),
  METADATA: {
    read: sql`(SELECT metadata FROM "Image" WHERE id = w."imageId")`,
    write: sql`stored AS (UPDATE "Image" i SET metadata = c.value FROM changed c WHERE i.id = c."imageId")`,
    otherExists: sql`true`,
    selectByImages: (imageIds) => sql`SELECT id AS "imageId", 0 AS "otherId", metadata AS value FROM "Image"
      WHERE id = ANY (${imageIds}) AND metadata IS NOT NULL`,
  },
};

export interface AnnotationWrite {
  /** The edit under which previous values are recorded. Without it, the write cannot be undone. */
  editId?: number;
  /** Also records an unchanged annotation if another edit set it, so that undoing that edit preserves it. */
  confirms?: boolean;
  /** Preserves an annotation's origin if nothing else changes, unless it is being confirmed. */
  keepsOrigin?: boolean;
}

/**
 * Gives facts their values. `wanted` selects imageId, otherId and value, with each fact at most once. The caller
 * holds the collection's lock.
 */
export async function writeAnnotations(
  tx: Transaction,
  kind: FactKind,
  requested: Sql,
  { editId, confirms = false, keepsOrigin = false }: AnnotationWrite = {},
): Promise<{ changed: number }> {
  const { read, write } = ANNOTATION_TABLES[kind];
  const differs = keepsOrigin
    ? sql`(before - 'origin' IS DISTINCT FROM value - 'origin' OR (value ->> 'origin' = 'CONFIRMED' AND before <> value))`
    : sql`before IS DISTINCT FROM value`;
  const isNoted = sql`EXISTS (SELECT FROM "EditedFact" f
    WHERE f."imageId" = seen."imageId" AND f."otherId" = seen."otherId" AND f.kind = ${kind}::"FactKind")`;
  const note = sql`, noted AS (INSERT INTO "EditedFact" ("imageId", "otherId", kind, "editId", before)
    SELECT "imageId", "otherId", ${kind}::"FactKind", ${editId}, before FROM touched ON CONFLICT DO NOTHING)`;
  // An undo or an import of a directory is never refused.
  const labels =
    kind === 'LABEL' && editId !== undefined
      ? sql`(SELECT max(has)::int FROM label_counts WHERE has > had)`
      : sql`0`;
  const [counts] = await tx.$queryRaw<{ changed: number; labels: number | null }[]>`
    WITH seen AS MATERIALIZED (SELECT w.*, ${read} AS before FROM (${requested}) w("imageId", "otherId", value)),
      touched AS MATERIALIZED (SELECT * FROM seen WHERE ${differs} OR ${confirms ? isNoted : sql`false`}),
      changed AS MATERIALIZED (SELECT * FROM touched WHERE ${differs}),
      ${write} ${editId === undefined ? Prisma.empty : note}
    SELECT (SELECT count(*)::int FROM changed) AS changed, ${labels} AS labels`;
  checkLimit(counts.labels ?? 0, LIMITS.labelsPerImage, 'labels on an image');
  return counts;
}

/** Subtracts images that are about to be deleted from the counts of their labels, groups and collection. */
export async function decrementCounts(tx: Transaction, collectionId: number, imageIds: Sql): Promise<void> {
  const lower = (owner: string, table: string, other: string): Sql => sql`
    UPDATE ${Prisma.raw(`"${owner}"`)} o SET "imageCount" = "imageCount" - lost FROM (
      SELECT ${Prisma.raw(`"${other}" AS id, count(*) AS lost FROM "${table}"`)}
      WHERE "imageId" = ANY (ARRAY(${imageIds})) GROUP BY 1) c WHERE o.id = c.id`;
  await tx.$executeRaw`WITH labels AS (${lower('Label', 'ImageLabel', 'labelId')}),
      groups AS (${lower('QueryGroup', 'GroupMember', 'groupId')})
    UPDATE "Collection" SET "labelledCount" = "labelledCount" -
      (SELECT count(DISTINCT "imageId") FROM "ImageLabel" WHERE "imageId" = ANY (ARRAY(${imageIds})))
    WHERE id = ${collectionId}`;
}

/** Each image's ground truth, as a table `l` of imageId, labelId, origin and name. */
export const TRUE_LABELS = sql`(SELECT il."imageId", il."labelId", il.origin, label.name
  FROM "ImageLabel" il JOIN "Label" label ON label.id = il."labelId") AS l`;
