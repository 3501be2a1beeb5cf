/** Pages of query groups and judgements. Each starts after a name or key, and has at most `limit` rows. */
import type { QueryGroup } from '../../generated/prisma/client.js';
import { sql, type Database } from '../../platform/database/database.js';

export type CountedGroup = QueryGroup & { queryCount: number; coverId: number | null };

export interface JudgedQuery {
  id: number;
  key: string;
  judgedCount: number;
  relevantCount: number;
}

export interface GradedKey {
  key: string;
  grade: number;
}

export function readGroupPage(
  db: Database,
  collectionId: number,
  after: string,
  limit: number,
): Promise<CountedGroup[]> {
  return db.rows(sql`
          SELECT * FROM (SELECT * FROM "QueryGroup" WHERE "collectionId" = ${collectionId} AND name > ${after}
            ORDER BY name LIMIT ${limit}) g,
          LATERAL (SELECT count(*) FILTER (WHERE "isQuery")::int AS "queryCount", min("imageId") AS "coverId"
            FROM "GroupMember" WHERE "groupId" = g.id) members ORDER BY name`);
}

export function readJudgementPage(
  db: Database,
  queryId: number,
  after: string,
  limit: number,
): Promise<GradedKey[]> {
  return db.rows(sql`
          SELECT i.key, j.grade FROM "Judgement" j JOIN "Image" i ON i.id = j."imageId"
          WHERE j."queryId" = ${queryId} AND i.key > ${after}
          ORDER BY i.key LIMIT ${limit}`);
}

export function readJudgedQueryPage(
  db: Database,
  collectionId: number,
  after: string,
  limit: number,
): Promise<JudgedQuery[]> {
  return db.rows(sql`
          SELECT * FROM (SELECT id, key FROM "Image" i WHERE "collectionId" = ${collectionId} AND key > ${after}
            AND EXISTS (SELECT FROM "Judgement" WHERE "queryId" = i.id) ORDER BY key LIMIT ${limit}) q,
          LATERAL (SELECT count(*)::int AS "judgedCount", count(*) FILTER (WHERE grade > 0)::int AS "relevantCount"
            FROM "Judgement" WHERE "queryId" = q.id) counts ORDER BY key`);
}

export async function findNextQueryKey(
  db: Database,
  collectionId: number,
  group: string,
  after: string,
): Promise<string | undefined> {
  const rows = await db.rows<{ key: string }>(sql`
        SELECT i.key FROM "QueryGroup" g JOIN "GroupMember" m ON m."groupId" = g.id JOIN "Image" i ON i.id = m."imageId"
        WHERE g."collectionId" = ${collectionId} AND g.name = ${group} AND m."isQuery"
        ORDER BY i.key <= ${after}, i.key LIMIT 1`);
  return rows.at(0)?.key;
}
