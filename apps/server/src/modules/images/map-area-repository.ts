/** The condition `mapArea` of a filter. */
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { sql, type Sql } from '../../platform/database/database.js';

export interface MapArea {
  layoutId: number;
  polygon: { x: number; y: number }[];
}

/** A condition on `"Image" i`. A polygon that crosses itself is filled by the nonzero rule. */
export function isInMapArea({ layoutId, polygon }: MapArea): Sql {
  checkLimit(polygon.length, LIMITS.polygonVertices, 'vertices in a polygon');
  if (polygon.length < 3 || polygon.some(({ x, y }) => Math.max(Math.abs(x), Math.abs(y)) > 1000))
    throw invalidInput('Expected three or more vertices from -1,000 to 1,000 for "polygon".');
  const vertices = polygon.map(({ x, y }) => `(${x.toFixed(9)},${y.toFixed(9)})`).join();
  return sql`EXISTS (SELECT FROM "MapPoint" p WHERE p."imageId" = i.id AND p."layoutId" = ${layoutId} AND p.hash = i.hash
    AND point(p.x, p.y) <@ box(${vertices}::text::polygon) AND point(p.x, p.y) <@ ${vertices}::text::polygon)`;
}
