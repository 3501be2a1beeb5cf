import { Prisma } from '../../generated/prisma/client.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { normaliseName } from '../../platform/common/text.js';
import { intArray } from '../../platform/database/bulk.js';
import { sql, type Database, type Sql } from '../../platform/database/database.js';
import { buildAttributeConditions, type AttributeFilter } from './attribute-repository.js';
import { isInMapArea, type MapArea } from './map-area-repository.js';

export interface MetadataRange {
  path: string[];
  min?: number | null;
  max?: number | null;
}

export interface MetadataValues {
  path: string[];
  anyOf: string[];
  negated?: boolean | null;
}

export interface ImageFilter extends AttributeFilter {
  labels?: string[] | null;
  allLabels?: string[] | null;
  withoutLabels?: string[] | null;
  unlabelled?: boolean | null;
  suggested?: boolean | null;
  missing?: boolean | null;
  group?: string | null;
  keys?: string[] | null;
  keyPrefix?: string | null;
  mapArea?: MapArea | null;
  metadata?: unknown;
  metadataValues?: MetadataValues[] | null;
  metadataRanges?: MetadataRange[] | null;
}

function inRange({ path, min, max }: MetadataRange): Sql {
  const value = sql`i.metadata #> ${path}::text[]`;
  return sql`CASE WHEN jsonb_typeof(${value}) = 'number'
    THEN (${value})::float8 BETWEEN ${min ?? '-Infinity'}::float8 AND ${max ?? 'Infinity'}::float8 ELSE false END`;
}

const JSON_SCALAR = /^(-?(0|[1-9]\d{0,99})(\.\d{1,100})?|true|false|null)$/;

/** As containment tests, which the index on metadata serves. */
function hasAnyValue({ path, anyOf, negated }: MetadataValues): Sql {
  checkLimit(path.length, LIMITS.inputDepth, 'levels in a metadata path');
  const documents = anyOf
    .flatMap((text) => [JSON.stringify(text), ...(JSON_SCALAR.test(text) ? [text] : [])])
    .flatMap((json) => [json, `[${json}]`])
    .map((json) => path.reduceRight((inner, name) => `{${JSON.stringify(name)}:${inner}}`, json));
  const matches = sql`i.metadata @> ANY (${documents}::text[]::jsonb[])`;
  return negated ? sql`(${matches}) IS NOT TRUE` : matches;
}

/** The one place where a filter becomes SQL. An empty text or list of labels is no condition. */
function buildConditions(collectionId: number, filter: ImageFilter): Sql[] {
  const { labels, allLabels, withoutLabels, unlabelled, suggested, group, keys, keyPrefix, metadata } =
    filter;
  const ranges = filter.metadataRanges ?? [];
  checkLimit(ranges.length, LIMITS.rangesPerFilter, 'ranges in a filter');
  const valueConditions = filter.metadataValues ?? [];
  const valueCount = valueConditions.reduce((sum, { anyOf }) => sum + Math.max(1, anyOf.length), 0);
  checkLimit(valueCount, LIMITS.metadataValuesPerFilter, 'metadata values in a filter');
  const own = sql`FROM "ImageLabel" il WHERE il."imageId" = i.id`;
  const named = (names: string[]): Sql => sql`${own} AND il."labelId" = ANY (ARRAY(
    SELECT id FROM "Label" WHERE "collectionId" = ${collectionId} AND name = ANY (${names.map(normaliseName)}::text[])))`;
  const whether = (holds: boolean, rows: Sql): Sql =>
    holds ? sql`EXISTS (SELECT ${rows})` : sql`NOT EXISTS (SELECT ${rows})`;
  const contained = JSON.stringify(metadata ?? null);
  const all = [
    labels?.length && whether(true, named(labels)),
    allLabels?.length &&
      sql`${whether(true, named(allLabels.slice(0, 1)))}
        AND (SELECT count(*) ${named(allLabels)}) = ${new Set(allLabels.map(normaliseName)).size}`,
    withoutLabels?.length && whether(false, named(withoutLabels)),
    typeof unlabelled === 'boolean' && whether(!unlabelled, own),
    typeof suggested === 'boolean' && whether(suggested, sql`${own} AND il.origin = 'SUGGESTED'`),
    typeof filter.missing === 'boolean' &&
      (filter.missing ? sql`i."missingSince" IS NOT NULL` : sql`i."missingSince" IS NULL`),
    group &&
      sql`i.id IN (SELECT "imageId" FROM "GroupMember" WHERE "groupId" =
        (SELECT id FROM "QueryGroup" WHERE "collectionId" = ${collectionId} AND name = ${normaliseName(group)}))`,
    keys && sql`i.key = ANY (${keys.map((key) => key.normalize())}::text[])`,
    keyPrefix && sql`starts_with(i.key, ${keyPrefix.normalize()})`,
    !['null', '{}'].includes(contained) && sql`i.metadata @> ${contained}::jsonb`,
    filter.mapArea && isInMapArea(filter.mapArea),
    ...valueConditions.map(hasAnyValue),
    ...ranges.map(inRange),
    ...buildAttributeConditions(collectionId, filter),
  ];
  return all.flatMap((condition) => condition || []);
}

/** A condition on `"Image" i`. */
export function buildFilterSql(collectionId: number, filter?: ImageFilter | null): Sql {
  return Prisma.join(
    [sql`i."collectionId" = ${collectionId}`, ...buildConditions(collectionId, filter ?? {})],
    ' AND ',
  );
}

export function isEmptyFilter(filter?: ImageFilter | null): boolean {
  return buildConditions(0, filter ?? {}).length === 0;
}

/** The label name, if the filter consists of that one condition. */
export function getSoleLabel(filter?: ImageFilter | null): string | undefined {
  return filter?.labels?.length === 1 && isEmptyFilter({ ...filter, labels: null })
    ? normaliseName(filter.labels[0])
    : undefined;
}

/** Selects `ids` for `unpackIds`. One value of bytes costs the driver far less than a row an image. */
export function buildIdsStatement(
  collectionId: number,
  filter?: ImageFilter | null,
  amongIds?: ArrayLike<number>,
): Sql {
  const isAmong = amongIds ? sql`i.id = ANY (${intArray(amongIds)})` : sql`true`;
  return sql`SELECT string_agg(int4send(i.id), '') AS ids FROM "Image" i WHERE ${buildFilterSql(collectionId, filter)} AND ${isAmong}`;
}

export function unpackIds(bytes: Uint8Array | null): Int32Array {
  if (!bytes) return new Int32Array();
  const view = new DataView(bytes.buffer, bytes.byteOffset);
  return Int32Array.from({ length: bytes.length / 4 }, (_, index) => view.getInt32(4 * index));
}

export async function readMatchingIds(
  db: Database,
  collectionId: number,
  filter?: ImageFilter | null,
  amongIds?: ArrayLike<number>,
): Promise<Int32Array> {
  const [{ ids }] = await db.rows<{ ids: Buffer | null }>(buildIdsStatement(collectionId, filter, amongIds));
  return unpackIds(ids);
}
