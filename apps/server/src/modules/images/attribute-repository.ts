/** The attributes of an image that lists sort and filter by, as SQL on `"Image" i`. */
import { MIN_OUTLIER_SCORE } from '@kolmo/analysis/audit';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { sql, type Sql } from '../../platform/database/database.js';

export const NUMERIC_ATTRIBUTES = {
  BYTE_SIZE: sql`i."byteSize"`,
  WIDTH: sql`i.width`,
  HEIGHT: sql`i.height`,
  PIXELS: sql`i.width::bigint * i.height`,
  SHARPNESS: sql`n.sharpness`,
  BRIGHTNESS: sql`n.brightness`,
  INFORMATION: sql`n.information`,
  OUTLIER_SCORE: sql`n."outlierScore"`,
};

export type NumericAttribute = keyof typeof NUMERIC_ATTRIBUTES;

/** The expressions on `n` need this join. */
export const CURRENT_INSPECTION = sql`"Inspection" n ON n."imageId" = i.id AND n.hash = i.hash`;

export function isInspected(expression: Sql): boolean {
  return expression.sql.startsWith('n.');
}

export interface DateRange {
  from?: string | null;
  to?: string | null;
}

export interface AttributeFilter {
  nameContains?: string | null;
  formats?: string[] | null;
  cameras?: string[] | null;
  issues?: string[] | null;
  outlier?: boolean | null;
  conflictingLabels?: boolean | null;
  ranges?: { attribute: NumericAttribute; min?: number | null; max?: number | null }[] | null;
  capturedAt?: DateRange | null;
  addedAt?: DateRange | null;
  metadataDates?: (DateRange & { path: string[] })[] | null;
}

const DATE_PREFIX = /^\d{4}(-(0[1-9]|1[0-2])(-(0[1-9]|[12]\d|3[01])(T\d\d(:\d\d(:\d\d)?)?)?)?)?$/;

/** `date` is text in ISO 8601. A bound may be a prefix, so "2024-05" to "2024-05" is all of that month. */
function isInDateRange(date: Sql, { from, to }: DateRange): Sql {
  const [first, last] = [from, to].map((bound) => {
    const text =
      bound
        ?.trim()
        .replace(' ', 'T')
        .replace(/(\.\d+)?Z$/, '') ?? '';
    if (text === '' || DATE_PREFIX.test(text)) return text;
    throw invalidInput(
      `Expected a date such as "2024-05-31" or "2024-05-31T14:30" in a date range, but received "${bound}".`,
    );
  });
  return sql`(${date}) COLLATE "C" >= ${first} AND left(${date}, ${last.length}::int) COLLATE "C" <= ${last}`;
}

/** The images that have a copy with other labels. Copies have equal bytes, or one group in the latest scan. */
function selectConflicts(collectionId: number): Sql {
  return sql`SELECT unnest(array_agg(id)) FROM (
      SELECT c.id, coalesce(d.keeper, c.hash) AS keeper, array_agg(l."labelId" ORDER BY l."labelId") AS labels
      FROM "Image" c JOIN "ImageLabel" l ON l."imageId" = c.id
        LEFT JOIN "Duplicate" d ON d."collectionId" = ${collectionId} AND d.hash = c.hash AND d.state <> 'DISMISSED'
      WHERE c."collectionId" = ${collectionId} GROUP BY c.id, d.keeper) labelled
    GROUP BY keeper HAVING min(labels) <> max(labels)`;
}

/** Whether the filter reads inspections, which must then be up to date. */
export function filtersByInspection({
  cameras,
  issues,
  outlier,
  capturedAt,
  ranges,
}: AttributeFilter): boolean {
  const hasScoreRange = ranges?.some(({ attribute }) => isInspected(NUMERIC_ATTRIBUTES[attribute]));
  return Boolean(
    cameras?.length || issues?.length || typeof outlier === 'boolean' || capturedAt || hasScoreRange,
  );
}

export function buildAttributeConditions(collectionId: number, filter: AttributeFilter): Sql[] {
  const { nameContains, formats, cameras, issues, outlier, conflictingLabels, capturedAt, addedAt } = filter;
  const [ranges, metadataDates] = [filter.ranges ?? [], filter.metadataDates ?? []];
  checkLimit(ranges.length + metadataDates.length, LIMITS.rangesPerFilter, 'ranges in a filter');
  const inspect = (condition: Sql): Sql =>
    sql`EXISTS (SELECT FROM "Inspection" n WHERE n."imageId" = i.id AND n.hash = i.hash AND ${condition})`;
  const conditions = [
    // The collation "C" of keys has no case outside ASCII.
    nameContains && sql`strpos(lower(i.key COLLATE "default"), lower(${nameContains.normalize()})) > 0`,
    formats?.length && sql`i.format = ANY (${formats.map((format) => format.toLowerCase())}::text[])`,
    cameras?.length && inspect(sql`n.camera = ANY (${cameras}::text[])`),
    issues?.length && inspect(sql`n.issues && ${issues}::text[]`),
    typeof outlier === 'boolean' && inspect(sql`(n."outlierScore" >= ${MIN_OUTLIER_SCORE}) = ${outlier}`),
    typeof conflictingLabels === 'boolean' &&
      sql`${conflictingLabels ? sql`` : sql`NOT`} i.id IN (${selectConflicts(collectionId)})`,
    capturedAt && inspect(isInDateRange(sql`n."capturedAt"`, capturedAt)),
    addedAt &&
      isInDateRange(sql`to_char(i."createdAt" AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS')`, addedAt),
    ...metadataDates.map(({ path, ...range }) => {
      const text = sql`i.metadata #>> ${path}::text[]`;
      return sql`${text} ~ '^[0-9]{4}-[0-9]{2}' AND ${isInDateRange(sql`replace(${text}, ' ', 'T')`, range)}`;
    }),
    ...ranges.map(({ attribute, min, max }) => {
      const condition = sql`${NUMERIC_ATTRIBUTES[attribute]} BETWEEN ${min ?? '-Infinity'}::float8 AND ${max ?? 'Infinity'}::float8`;
      return isInspected(condition) ? inspect(condition) : condition;
    }),
  ];
  return conditions.flatMap((condition) => condition || []);
}
