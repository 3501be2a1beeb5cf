/** Sorted pages and facets. Both read every image that passes the filter. */
import { invalidInput } from '../../platform/common/errors.js';
import { sql, type Database, type Sql } from '../../platform/database/database.js';
import { CURRENT_INSPECTION, isInspected, NUMERIC_ATTRIBUTES } from '../images/attribute-repository.js';
import { buildFilterSql, type ImageFilter } from '../images/filter-repository.js';

const ATTRIBUTE_SORTS = {
  KEY: sql`i.key`,
  NAME: sql`lower(substring(i.key FROM '[^/]*$'))`,
  CAPTURED_AT: sql`n."capturedAt"`,
  ADDED_AT: sql`i.id`,
  ...NUMERIC_ATTRIBUTES,
};
export const SORT_KEYS = [
  ...(Object.keys(ATTRIBUTE_SORTS) as (keyof typeof ATTRIBUTE_SORTS)[]),
  'METADATA',
] as const;

export interface ImageSort {
  by: (typeof SORT_KEYS)[number];
  descending?: boolean | null;
  path?: string[] | null;
}

/** Each gives the values of one image as rows. */
const ATTRIBUTE_FACETS = {
  LABEL: sql`SELECT name FROM "ImageLabel" JOIN "Label" ON id = "labelId" WHERE "imageId" = i.id`,
  FORMAT: sql`SELECT i.format`,
  ISSUE: sql`SELECT unnest(n.issues)`,
  CAMERA: sql`SELECT n.camera`,
  CAPTURE_MONTH: sql`SELECT left(n."capturedAt", 7)`,
};
export const FACET_KEYS = [
  ...(Object.keys(ATTRIBUTE_FACETS) as (keyof typeof ATTRIBUTE_FACETS)[]),
  'METADATA_FIELD',
  'METADATA',
] as const;
export type FacetKey = (typeof FACET_KEYS)[number];

export interface FacetValue {
  value: string;
  count: number;
}

export function sortsByInspection({ by }: ImageSort): boolean {
  return by !== 'METADATA' && isInspected(ATTRIBUTE_SORTS[by]);
}

export function facetsByInspection(by: FacetKey): boolean {
  return ['ISSUE', 'CAMERA', 'CAPTURE_MONTH'].includes(by);
}

function selectMetadata(path: string[] | null | undefined): Sql {
  if (!path?.length) throw invalidInput('With METADATA, give the "path" of a field, such as ["site"].');
  return sql`nullif(i.metadata #> ${path}::text[], 'null')`;
}

/** Images without the value come last, and ties are in the order of their keys. */
export async function readSortedIds(
  db: Database,
  collectionId: number,
  {
    sort,
    filter,
    limit,
    offset,
  }: { sort: ImageSort; filter?: ImageFilter | null; limit: number; offset: number },
): Promise<number[]> {
  const value = sort.by === 'METADATA' ? selectMetadata(sort.path) : ATTRIBUTE_SORTS[sort.by];
  const rows = await db.rows<{ id: number }>(sql`
    SELECT i.id FROM "Image" i LEFT JOIN ${CURRENT_INSPECTION} WHERE ${buildFilterSql(collectionId, filter)}
    ORDER BY ${value} ${sort.descending ? sql`DESC` : sql`ASC`} NULLS LAST, i.key LIMIT ${limit} OFFSET ${offset}`);
  return rows.map(({ id }) => id);
}

export function selectFacetValues(by: FacetKey, path?: string[] | null): Sql {
  if (by === 'METADATA_FIELD')
    return sql`SELECT jsonb_object_keys(i.metadata) WHERE jsonb_typeof(i.metadata) = 'object'`;
  if (by !== 'METADATA') return ATTRIBUTE_FACETS[by];
  // In lax mode, the path yields the elements of a list and any other value itself.
  return sql`SELECT DISTINCT item #>> '{}' FROM jsonb_path_query(${selectMetadata(path)}, 'lax $[*]') item
    WHERE jsonb_typeof(item) NOT IN ('object', 'array')`;
}

/** The most frequent first. */
export function countFacetValues(
  db: Database,
  collectionId: number,
  {
    by,
    path,
    filter,
    limit,
  }: { by: FacetKey; path?: string[] | null; filter?: ImageFilter | null; limit: number },
): Promise<FacetValue[]> {
  return db.rows(sql`
    SELECT value, count(*)::int FROM "Image" i LEFT JOIN ${CURRENT_INSPECTION}, LATERAL (${selectFacetValues(by, path)}) AS facet(value)
    WHERE ${buildFilterSql(collectionId, filter)} AND value IS NOT NULL
    GROUP BY value ORDER BY count(*) DESC, value COLLATE "C" LIMIT ${limit}`);
}
