/** The revision log, from which an index replays the writes of any process. */
import type { Update, VectorWrite } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import { intArray } from '../../platform/database/bulk.js';
import { sql, type Database, type Transaction } from '../../platform/database/database.js';

export const INDEX_JOB_NAME = 'index';
export const REBUILD_JOB_NAME = 'rebuild';

/** The combined changes of one or more revisions. */
export interface Delta extends Required<Update> {
  /** Set when vector sets were created, changed or deleted, or files have moved or come back. */
  readonly featuresChanged: boolean;
}

export function getChangedIds({ put, removed }: Delta): number[] {
  return [...put.map(({ id }) => id), ...removed];
}

export const EMPTY_DELTA: Delta = { put: [], removed: [], vectorWrites: [], featuresChanged: false };

/** Logs the locked `collection`'s new revision, and adds `countDelta` to its image count. */
export async function logRevision(
  tx: Transaction,
  { id, revision }: Collection,
  delta: Delta,
  countDelta: number,
): Promise<void> {
  const vectorWrites = delta.vectorWrites.length > 0 ? JSON.stringify(delta.vectorWrites) : null;
  await tx.$executeRaw`
    WITH counted AS (UPDATE "Collection" SET "imageCount" = "imageCount" + ${countDelta} WHERE id = ${id} AND ${countDelta} <> 0)
    INSERT INTO "Revision" ("collectionId", number, "imageIds", "featuresChanged", "vectorWrites")
    VALUES (${id}, ${revision}, ${intArray(getChangedIds(delta))}, ${delta.featuresChanged}, ${vectorWrites}::text::jsonb)`;
}

/**
 * The changes after `baseRevision` and up to the collection's revision, or undefined if the log lacks one of them.
 * Images are read in their current state, which may be newer. That is safe, since the later revisions list them again.
 */
export async function readDelta(
  db: Database,
  { id, revision }: Collection,
  baseRevision: number,
): Promise<Delta | undefined> {
  const [log] = await db.rows<{
    count: number;
    featuresChanged: boolean;
    vectorWrites: VectorWrite[][] | null;
    images: [number, string | null][];
  }>(
    sql`WITH log AS (SELECT * FROM "Revision" WHERE "collectionId" = ${id} AND number > ${baseRevision} AND number <= ${revision})
      SELECT count(*)::int, coalesce(bool_or("featuresChanged"), false) AS "featuresChanged",
        json_agg("vectorWrites") FILTER (WHERE "vectorWrites" IS NOT NULL) AS "vectorWrites",
        (SELECT coalesce(json_agg(json_build_array(t.id, (SELECT left(hash, 16) FROM "Image" WHERE id = t.id))), '[]')
          FROM (SELECT DISTINCT unnest("imageIds") AS id FROM log ORDER BY 1) t) AS images
      FROM log`,
  );
  if (log.count !== revision - baseRevision) return undefined;
  return {
    put: log.images.flatMap(([id, hash]) => (hash === null ? [] : { id, hash })),
    removed: log.images.flatMap(([id, hash]) => (hash === null ? id : [])),
    vectorWrites: log.vectorWrites?.flat() ?? [],
    featuresChanged: log.featuresChanged,
  };
}

/** The last revision, up to the collection's, such that those after `baseRevision` name at most `maxIdCount` images. At least one. */
export async function findSliceEnd(
  db: Database,
  { id, revision }: Collection,
  baseRevision: number,
  maxIdCount: number,
): Promise<number> {
  const [{ number }] = await db.rows<{ number: number | null }>(sql`SELECT max(number) AS number FROM (
      SELECT number, sum(cardinality("imageIds")) OVER (ORDER BY number) AS total FROM "Revision"
      WHERE "collectionId" = ${id} AND number > ${baseRevision} AND number <= ${Math.min(revision, baseRevision + maxIdCount)}) log
    WHERE total <= ${maxIdCount}`);
  return number ?? baseRevision + 1;
}

/** Deletes the revisions up to `lastRevision`, unless a job is building an index, which will replay them. */
export async function pruneLog(tx: Transaction, collectionId: number, lastRevision: number): Promise<void> {
  await tx.$executeRaw`DELETE FROM "Revision" WHERE "collectionId" = ${collectionId} AND number <= ${lastRevision}
    AND NOT EXISTS (SELECT FROM "Job" WHERE "collectionId" = ${collectionId} AND state = 'RUNNING'
      AND kind IN (${INDEX_JOB_NAME}, ${REBUILD_JOB_NAME}))`;
}
