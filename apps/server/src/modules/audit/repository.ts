import { IMAGE_ISSUES, MIN_OUTLIER_SCORE, type AuditedImage, type ImageIssue } from '@kolmo/analysis/audit';
import type { Inspection as Inspected } from '@kolmo/imaging';
import type { Inspection } from '../../generated/prisma/client.js';
import { intArray, records } from '../../platform/database/bulk.js';
import { sql, type Database } from '../../platform/database/database.js';
import { CURRENT_INSPECTION } from '../images/attribute-repository.js';

const SCORE_COLUMNS =
  'sharpness float8, brightness float8, "shadowLevel" float8, "highlightLevel" float8, "clippedShare" float8, information float8';

export function findUninspectedImages(
  db: Database,
  collectionId: number,
): Promise<{ id: number; hash: string }[]> {
  return db.rows(sql`SELECT id, hash FROM "Image" i WHERE "collectionId" = ${collectionId}
    AND NOT EXISTS (SELECT FROM "Inspection" WHERE "imageId" = i.id AND hash = i.hash) ORDER BY id`);
}

/** An image that has been deleted meanwhile is skipped. */
export async function writeInspections(
  db: Database,
  rows: readonly (Inspected & { id: number; hash: string })[],
): Promise<void> {
  const columns = sql`sharpness, brightness, "shadowLevel", "highlightLevel", "clippedShare", information, "capturedAt", camera, latitude, longitude`;
  await db.rows(sql`
    INSERT INTO "Inspection" ("imageId", issues, hash, ${columns}) SELECT id, '{}', hash, ${columns}
    FROM ${records(rows, `id int, hash text, ${SCORE_COLUMNS}, "capturedAt" text, camera text, latitude float8, longitude float8`)}
    WHERE EXISTS (SELECT FROM "Image" WHERE id = r.id FOR KEY SHARE)
    ON CONFLICT ("imageId") DO UPDATE SET ("outlierScore", hash, ${columns}) = (SELECT NULL::float8, hash, ${columns} FROM (SELECT excluded.*) latest)`);
}

/** The images that have an inspection. With `isUnjudged`, only those whose findings have not been written. */
export function readAuditedImages(
  db: Database,
  collectionId: number,
  { isUnjudged }: { isUnjudged: boolean },
): Promise<(AuditedImage & { id: number })[]> {
  return db.rows(sql`SELECT id, width, height, sharpness, "shadowLevel", "highlightLevel", "clippedShare", information
    FROM "Image" i JOIN ${CURRENT_INSPECTION}
    WHERE "collectionId" = ${collectionId} AND (NOT ${isUnjudged} OR "outlierScore" IS NULL) ORDER BY id`);
}

export async function writeFindings(
  db: Database,
  rows: readonly { id: number; issues: ImageIssue[]; outlierScore: number }[],
): Promise<void> {
  await db.rows(sql`UPDATE "Inspection" SET issues = r.issues, "outlierScore" = r."outlierScore"
    FROM ${records(rows, 'id int, issues text[], "outlierScore" float8')} WHERE "imageId" = r.id`);
}

export async function readInspections(
  db: Database,
  ids: readonly number[],
): Promise<Map<number, Inspection>> {
  const rows = await db.rows<Inspection>(sql`SELECT n.* FROM "Image" i JOIN ${CURRENT_INSPECTION}
    WHERE n."imageId" = ANY (${intArray(ids)}) AND "outlierScore" IS NOT NULL`);
  return new Map(rows.map((row) => [row.imageId, row]));
}

export interface AuditCounts {
  auditedCount: number;
  outlierCount: number;
  issues: { issue: ImageIssue; count: number }[];
}

export async function countFindings(db: Database, collectionId: number): Promise<AuditCounts> {
  const rows = await db.rows<{ issues: ImageIssue[]; count: number; outlierCount: number }>(sql`
    SELECT issues, count(*)::int, count(*) FILTER (WHERE "outlierScore" >= ${MIN_OUTLIER_SCORE})::int AS "outlierCount"
    FROM "Image" i JOIN ${CURRENT_INSPECTION}
    WHERE i."collectionId" = ${collectionId} AND "outlierScore" IS NOT NULL GROUP BY issues`);
  const sum = (getCount: (row: (typeof rows)[number]) => number): number =>
    rows.reduce((total, row) => total + getCount(row), 0);
  return {
    auditedCount: sum(({ count }) => count),
    outlierCount: sum(({ outlierCount }) => outlierCount),
    issues: IMAGE_ISSUES.map((issue) => ({
      issue,
      count: sum(({ issues, count }) => (issues.includes(issue) ? count : 0)),
    })),
  };
}
