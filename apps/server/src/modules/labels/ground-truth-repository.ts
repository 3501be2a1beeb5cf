import type { EvaluationImage, Judgement, QueryGroup } from '@kolmo/evaluation';
import type { LabelOrigin } from '../../generated/prisma/client.js';
import { sql, type Database, type Sql } from '../../platform/database/database.js';

type Origins = Partial<Record<Lowercase<LabelOrigin>, number>>;

export interface CollectionTruth {
  /** Every image, in the order of the keys, which are the names. `group` is the first of its query groups. */
  images: EvaluationImage[];
  groups: Required<QueryGroup>[];
  judgements: Judgement[];
  /** Counts by origin, as in `{ typed: 120, suggested: 30 }`. */
  origins: Record<'labels' | 'groups' | 'judgements', Origins>;
}

function buildStatements(collectionId: number): Record<keyof CollectionTruth, Sql> {
  const ofCollection = sql`JOIN "Image" i ON i.id = t."imageId" WHERE i."collectionId" = ${collectionId}`;
  const origins = (table: Sql): Sql => sql`(
    SELECT coalesce(json_object_agg(lower(origin::text), count), '{}')
    FROM (SELECT origin, count(*) FROM ${table} t ${ofCollection} GROUP BY origin ORDER BY origin) counts)`;
  return {
    images: sql`SELECT id, key AS name, hash, coalesce(own.labels, '[]') AS labels, grouped.name AS "group"
      FROM "Image" i LEFT JOIN (
        SELECT t."imageId" AS id, json_agg(l.name ORDER BY l.name COLLATE "C") AS labels
        FROM "Label" l JOIN "ImageLabel" t ON t."labelId" = l.id
        WHERE l."collectionId" = ${collectionId} GROUP BY 1) own USING (id)
      LEFT JOIN (
        SELECT t."imageId" AS id, min(g.name COLLATE "C") AS name
        FROM "QueryGroup" g JOIN "GroupMember" t ON t."groupId" = g.id
        WHERE g."collectionId" = ${collectionId} GROUP BY 1) grouped USING (id)
      WHERE i."collectionId" = ${collectionId} ORDER BY key`,
    groups: sql`SELECT g.name, json_agg(i.id ORDER BY i.key) AS members,
        coalesce(json_agg(i.id ORDER BY i.key) FILTER (WHERE t."isQuery"), '[]') AS queries
      FROM "QueryGroup" g JOIN "GroupMember" t ON t."groupId" = g.id ${ofCollection}
      GROUP BY g.id ORDER BY g.name COLLATE "C"`,
    judgements: sql`SELECT t."queryId" AS query, i.id AS image, t.grade FROM "Judgement" t ${ofCollection}
      ORDER BY (SELECT key FROM "Image" WHERE id = t."queryId"), i.key`,
    origins: sql`SELECT ${origins(sql`"ImageLabel"`)} AS labels, ${origins(sql`"GroupMember"`)} AS groups,
      ${origins(sql`"Judgement"`)} AS judgements`,
  };
}

/** A snapshot of a collection's ground truth. It is read in pages, since it can exceed the size of one value. */
export async function readGroundTruth(db: Database, collectionId: number): Promise<CollectionTruth> {
  const select = buildStatements(collectionId);
  const client = await db.pool.connect();
  const rows = async <Row extends object>({ text, values }: Sql): Promise<Row[]> =>
    (await client.query<Row>(text, values)).rows;
  try {
    await client.query('BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY');
    return {
      images: await rows(select.images),
      groups: await rows(select.groups),
      judgements: await rows(select.judgements),
      origins: (await rows<CollectionTruth['origins']>(select.origins))[0],
    };
  } finally {
    await client.query('ROLLBACK').finally(() => client.release());
  }
}
