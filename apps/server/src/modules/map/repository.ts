import type { MapPoints } from '@kolmo/analysis/map';
import type { MapLayout } from '../../generated/prisma/client.js';
import { intArray, records } from '../../platform/database/bulk.js';
import { sql, type Database, type Sql } from '../../platform/database/database.js';
import { selectFacetValues, type FacetKey } from '../gallery/repository.js';
import { CURRENT_INSPECTION } from '../images/attribute-repository.js';
import { buildFilterSql, unpackIds, type ImageFilter } from '../images/filter-repository.js';

export interface Position {
  x: number;
  y: number;
}

/** The images of a layout that pass a filter. */
export interface MapScope {
  layout: MapLayout;
  filter?: ImageFilter | null;
}

/** Joins `"Image" i` with its point `p`. */
function joinPoints(layout: MapLayout): Sql {
  return sql`"Image" i JOIN "MapPoint" p ON p."imageId" = i.id AND p."layoutId" = ${layout.id} AND p.hash = i.hash`;
}

/** The layout that serves. */
export function findLayout(db: Database, collectionId: number): Promise<MapLayout | null> {
  return db.prisma.mapLayout.findFirst({
    where: { collectionId, revision: { not: null } },
    orderBy: { id: 'desc' },
  });
}

/** The images without a current point, of `candidateIds` or else of the whole collection. */
export async function findUnplacedIds(
  db: Database,
  layout: MapLayout,
  candidateIds?: readonly number[],
): Promise<Int32Array> {
  const isCandidate = candidateIds ? sql`id = ANY (${intArray(candidateIds)})` : sql`true`;
  const [{ ids }] = await db.rows<{ ids: Buffer | null }>(sql`
    SELECT string_agg(int4send(id), '') AS ids FROM "Image" i WHERE "collectionId" = ${layout.collectionId} AND ${isCandidate}
      AND NOT EXISTS (SELECT FROM "MapPoint" WHERE "imageId" = i.id AND "layoutId" = ${layout.id} AND hash = i.hash)`);
  return unpackIds(ids);
}

/** An image or a layout that has been deleted meanwhile is skipped. A current point is never moved. */
export async function writePoints(
  db: Database,
  layout: MapLayout,
  { ids, points }: MapPoints,
): Promise<void> {
  const rows = Array.from(ids, (id, index) => ({ id, x: points[2 * index], y: points[2 * index + 1] }));
  await db.rows(sql`
    INSERT INTO "MapPoint" AS p ("imageId", "layoutId", hash, x, y)
    SELECT r.id, ${layout.id}, i.hash, x, y FROM ${records(rows, 'id int, x float4, y float4')},
      LATERAL (SELECT hash FROM "Image" WHERE id = r.id FOR KEY SHARE) i
    WHERE EXISTS (SELECT FROM "MapLayout" WHERE id = ${layout.id} FOR KEY SHARE)
    ON CONFLICT ("imageId", "layoutId") DO UPDATE SET (hash, x, y) = (excluded.hash, excluded.x, excluded.y)
      WHERE p.hash <> excluded.hash`);
}

/** Makes `layout` the one that serves, and deletes the earlier ones. */
export async function commitLayout(db: Database, layout: MapLayout, revision: number): Promise<void> {
  const { id, collectionId } = layout;
  await db.prisma.mapLayout.updateMany({ where: { id }, data: { revision } });
  await db.prisma.mapLayout.deleteMany({ where: { collectionId, id: { lt: id } } });
}

/** With `limit`, the first in hash order. */
export async function readPoints(
  db: Database,
  { layout, filter }: MapScope,
  limit?: number,
): Promise<MapPoints> {
  const [packed] = await db.rows<Record<'ids' | 'points', Buffer | null>>(sql`
    SELECT string_agg(int4send(id), '') AS ids, string_agg(float4send(x) || float4send(y), '') AS points
    FROM (SELECT i.id, x, y FROM ${joinPoints(layout)} WHERE ${buildFilterSql(layout.collectionId, filter)}
      ${limit ? sql`ORDER BY i.hash COLLATE "C" LIMIT ${limit}` : sql``}) selected`);
  const [ids, points] = [packed.ids, packed.points].map((bytes) => unpackIds(bytes).buffer);
  return { ids: new Uint32Array(ids), points: new Float32Array(points) };
}

export async function readPositions(
  db: Database,
  layout: MapLayout,
  ids: readonly number[],
): Promise<Map<number, Position>> {
  const rows = await db.rows<Position & { id: number }>(
    sql`SELECT i.id, x, y FROM ${joinPoints(layout)} WHERE i.id = ANY (${ids}::int[])`,
  );
  return new Map(rows.map((row) => [row.id, row]));
}

/** The ids that have each of a facet's `limit` most frequent values. */
export async function readFacetMembers(
  db: Database,
  { layout, filter }: MapScope,
  { by, path, limit }: { by: FacetKey; path?: string[] | null; limit: number },
): Promise<{ value: string; ids: ArrayLike<number> }[]> {
  const rows = await db.rows<{ value: string; ids: Buffer }>(sql`
    SELECT value, string_agg(int4send(i.id), '') AS ids
    FROM "Image" i LEFT JOIN ${CURRENT_INSPECTION}, LATERAL (${selectFacetValues(by, path)}) AS facet(value)
    WHERE ${buildFilterSql(layout.collectionId, filter)} AND value IS NOT NULL
    GROUP BY value ORDER BY count(*) DESC, value COLLATE "C" LIMIT ${limit}`);
  return rows.map(({ value, ids }) => ({ value, ids: unpackIds(ids) }));
}

/** The grid's cells are squares of `cellSize`, counted from the map's origin. */
export interface CellRange {
  cellSize: number;
  column: number;
  row: number;
  columnCount: number;
  rowCount: number;
}

/** For each cell that has images, the one nearest to its centre. */
export function readCellSamples(
  db: Database,
  { layout, filter }: MapScope,
  { cellSize, column, row, columnCount, rowCount }: CellRange,
): Promise<(Position & { id: number })[]> {
  const [left, right, top, bottom] = [column, column + columnCount, row, row + rowCount].map(
    (index) => sql`${index * cellSize}::float8`,
  );
  return db.rows(sql`
    SELECT DISTINCT ON (floor(v), floor(u)) i.id, x, y
    FROM ${joinPoints(layout)}, LATERAL (SELECT x / ${cellSize}::float8 AS u, y / ${cellSize}::float8 AS v) cell
    WHERE ${buildFilterSql(layout.collectionId, filter)} AND x >= ${left} AND x < ${right} AND y >= ${top} AND y < ${bottom}
    ORDER BY floor(v), floor(u), (u - floor(u) - 0.5) ^ 2 + (v - floor(v) - 0.5) ^ 2, i.id`);
}
