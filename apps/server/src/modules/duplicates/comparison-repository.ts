/** Stores the comparison of a collection with an archive, and resolves it to the images that both have now. */
import { splitIntoBatches } from '@kolmo/core';
import type { ComparedContent } from '../../generated/prisma/client.js';
import { records } from '../../platform/database/bulk.js';
import { sql, type Database, type Sql, type Transaction } from '../../platform/database/database.js';
import { INSERT_BATCH_SIZE } from './variant-repository.js';

export type ComparedCollections = Pick<ComparedContent, 'collectionId' | 'archiveId'>;

export interface ComparedImageRow extends Pick<ComparedContent, 'distance' | 'isBetter'> {
  id: number;
  key: string;
  /** Null if the image is new, or its source has since left the archive or gone missing. */
  sourceId: number | null;
  /** Whether the two collections import this one file. */
  isSameFile: boolean;
}

export async function replaceComparison(
  tx: Transaction,
  { collectionId, archiveId }: ComparedCollections,
  contents: readonly Omit<ComparedContent, keyof ComparedCollections>[],
): Promise<void> {
  await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('comparison'), ${collectionId}::int)`;
  await tx.comparedContent.deleteMany({ where: { collectionId, archiveId } });
  for (const batch of splitIntoBatches(contents, INSERT_BATCH_SIZE)) {
    await tx.$executeRaw`INSERT INTO "ComparedContent" ("collectionId", "archiveId", hash, "sourceHash", distance, "isBetter")
      SELECT ${collectionId}, ${archiveId}, r.*
      FROM ${records(batch, 'hash text, "sourceHash" text, distance float8, "isBetter" boolean')}`;
  }
}

function selectComparedImages({ collectionId, archiveId }: ComparedCollections): Sql {
  return sql`SELECT i.id, i.key, s.id AS "sourceId", c.distance, c."isBetter", (s.path = i.path) IS TRUE AS "isSameFile"
    FROM "Image" i
    JOIN "ComparedContent" c ON c."collectionId" = i."collectionId" AND c."archiveId" = ${archiveId} AND c.hash = i.hash
    LEFT JOIN LATERAL (
      SELECT id, path FROM "Image" WHERE "collectionId" = c."archiveId" AND hash = c."sourceHash" AND "missingSince" IS NULL
      ORDER BY (path = i.path) IS NOT TRUE, length(key), key LIMIT 1) s ON true
    WHERE i."collectionId" = ${collectionId}`;
}

export interface ComparisonRange {
  /** Both kinds if undefined. */
  readonly isNew?: boolean;
  readonly afterKey?: string;
  readonly limit?: number;
}

/** In the order of their keys. */
export function readComparedImages(
  db: Database,
  collections: ComparedCollections,
  { isNew, afterKey = '', limit }: ComparisonRange = {},
): Promise<ComparedImageRow[]> {
  return db.rows(sql`${selectComparedImages(collections)} AND i.key > ${afterKey}
    AND ${isNew === undefined ? sql`true` : sql`(s.id IS NULL) = ${isNew}`} ORDER BY i.key LIMIT ${limit ?? null}`);
}

export interface ComparisonCounts {
  matchCount: number;
  newCount: number;
}

export async function countComparedImages(
  db: Database,
  collections: ComparedCollections,
): Promise<ComparisonCounts> {
  const [counts] = await db.rows<ComparisonCounts>(sql`
    SELECT count("sourceId")::int AS "matchCount", (count(*) - count("sourceId"))::int AS "newCount"
    FROM (${selectComparedImages(collections)}) r`);
  return counts;
}
