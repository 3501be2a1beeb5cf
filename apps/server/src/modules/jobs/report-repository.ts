import type { FileReportKind } from '../../generated/prisma/client.js';
import { records } from '../../platform/database/bulk.js';
import { sql, type Database, type Transaction } from '../../platform/database/database.js';

/** A job's note about one file. */
export interface FileReport {
  path: string;
  reason: string;
}

const MAX_PATH_LENGTH = 600;

/** Each file has one row of a kind. A further reason is appended to it, unless it is a repetition after a crash. */
export async function writeReports(
  tx: Transaction,
  jobId: number,
  kind: FileReportKind,
  reports: readonly FileReport[],
): Promise<void> {
  if (reports.length === 0) return;
  // Paths and decoder messages may contain characters that PostgreSQL rejects.
  const storable = (text: string): string => text.replace(/[\0\p{Surrogate}]/gu, '\uFFFD');
  const rows = reports.map(({ path, reason }) => ({ path: storable(path), reason: storable(reason) }));
  await tx.$executeRaw`
    INSERT INTO "FileReport" AS old ("jobId", kind, path, reason)
    SELECT DISTINCT ON (3) ${jobId}::int, ${kind}::"FileReportKind", right(path, ${MAX_PATH_LENGTH}), reason
    FROM ${records(rows, 'path text, reason text')}
    ON CONFLICT ("jobId", kind, path) DO UPDATE SET reason = old.reason || ' ' || excluded.reason
    WHERE strpos(old.reason, excluded.reason) = 0`;
}

export interface ReportQuery {
  jobId: number;
  kind: FileReportKind;
  after: string;
  limit: number;
}

/** Answers any number of queries with one statement. */
export function readReports(
  db: Database,
  queries: readonly ReportQuery[],
): Promise<{ rows: FileReport[]; totalCount: number }[]> {
  const request = queries.map((query, position) => ({ ...query, position }));
  const matching = sql`"FileReport" f WHERE f."jobId" = r."jobId" AND f.kind = r.kind`;
  return db.rows(sql`
    SELECT (SELECT count(*)::int FROM ${matching}) AS "totalCount",
      (SELECT coalesce(json_agg(page ORDER BY path), '[]') FROM
        (SELECT path, reason FROM ${matching} AND path > r.after ORDER BY path LIMIT r."limit") page) AS rows
    FROM ${records(request, '"jobId" int, kind "FileReportKind", after text, "limit" int, position int')}
    ORDER BY position`);
}

/** The path, kind and reason of each report of a job. */
export function readReportRows(db: Database, jobId: number): Promise<{ cells: string[] }[]> {
  return db.rows(sql`
    SELECT json_build_array(path, lower(kind::text), reason) AS cells FROM "FileReport"
    WHERE "jobId" = ${jobId} ORDER BY kind, path COLLATE "C"`);
}
