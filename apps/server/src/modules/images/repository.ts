import { KolmoError } from '@kolmo/core';
import type { Collection, Image as ImageColumns } from '../../generated/prisma/client.js';
import { sql, type Database, type Sql } from '../../platform/database/database.js';
import { toPage, type Page } from '../../platform/graphql/paging.js';
import { TRUE_LABELS } from '../history/annotation-repository.js';
import type { Change } from './change.js';
import { buildFilterSql, getSoleLabel, isEmptyFilter, type ImageFilter } from './filter-repository.js';

/** An image with all the columns that a page needs. `view` is its collection's. */
export type Image = Pick<
  ImageColumns,
  'id' | 'collectionId' | 'key' | 'hash' | 'width' | 'height' | 'byteSize' | 'format'
> &
  Pick<Collection, 'view'> & {
    labels: string[];
    suggestedLabels: string[];
    isMissing: boolean;
    metadataJson: string | null;
  };

/** Reads the images that `chosen` selects from `"Image" i`, in one statement and in the order of their keys. */
function readImages(db: Database, chosen: Sql, name?: string): Promise<Image[]> {
  return db.rows(
    sql`
    SELECT i.id, i."collectionId", i.key, i.hash, i.width, i.height, i."byteSize", i.format, i.metadata::text AS "metadataJson",
      i."missingSince" IS NOT NULL AS "isMissing",
      (SELECT view FROM "Collection" WHERE id = i."collectionId") AS view,
      coalesce(own.labels, '{}') AS labels, coalesce(own.suggested, '{}') AS "suggestedLabels"
    FROM (${chosen}) i, LATERAL (
      SELECT array_agg(l.name ORDER BY l.name COLLATE "C") AS labels,
        array_agg(l.name ORDER BY l.name COLLATE "C") FILTER (WHERE l.origin = 'SUGGESTED') AS suggested
      FROM ${TRUE_LABELS} WHERE l."imageId" = i.id) own
    ORDER BY i.key`,
    name,
  );
}

/** The images of `ids` that still exist. */
export async function readImagesById(db: Database, ids: readonly number[]): Promise<Map<number, Image>> {
  const images = await readImages(
    db,
    sql`SELECT * FROM "Image" WHERE id = ANY (${ids}::int[])`,
    'images by id',
  );
  return new Map(images.map((image) => [image.id, image]));
}

/** Attaches each row's image. A row whose image has been deleted is omitted. */
export function joinImages<Row extends { id: number }>(
  rows: readonly Row[],
  images: ReadonlyMap<number, Image>,
): (Row & { image: Image })[] {
  return rows.flatMap((row) => {
    const image = images.get(row.id);
    return image ? { ...row, image } : [];
  });
}

/** `joinImages`, with the images read in one statement. */
export async function withImages<Row extends { id: number }>(
  db: Database,
  rows: readonly Row[],
): Promise<(Row & { image: Image })[]> {
  const ids = rows.map(({ id }) => id);
  return joinImages(rows, await readImagesById(db, ids));
}

function withKey(collectionId: number, key: string): Sql {
  return sql`"Image" WHERE "collectionId" = ${collectionId} AND key = ${key.normalize()}`;
}

export async function findImageByKey(
  db: Database,
  collectionId: number,
  key: string,
): Promise<Image | undefined> {
  return (await readImages(db, sql`SELECT * FROM ${withKey(collectionId, key)}`))[0];
}

export function createUnknownImageError(collection: Collection, key: string): KolmoError {
  return new KolmoError(
    'UNKNOWN_IMAGE',
    `Collection "${collection.name}" has no image with the key "${key}". An imported file's key is its path below the folder, such as "cats/1.jpg".`,
  );
}

export async function requireImage(db: Database, collection: Collection, key: string): Promise<Image> {
  const image = await findImageByKey(db, collection.id, key);
  if (!image) throw createUnknownImageError(collection, key);
  return image;
}

export async function requireImageId(db: Database, collection: Collection, key: string): Promise<number> {
  const [image] = await db.rows<{ id: number }>(
    sql`SELECT id FROM ${withKey(collection.id, key)}`,
    'id by key',
  );
  if (!image) throw createUnknownImageError(collection, key);
  return image.id;
}

export async function readImagePage(
  db: Database,
  collectionId: number,
  {
    size,
    after = '',
    offset,
    filter,
  }: { size: number; after?: string; offset: number; filter?: ImageFilter | null },
): Promise<Page<Image>> {
  const label = getSoleLabel(filter);
  const cut = sql`LIMIT ${size + 1} OFFSET ${offset}`;
  const passing = sql`FROM "Image" i WHERE ${buildFilterSql(collectionId, filter)}`;
  // The offset is applied in the key index, and skipped rows are read only if the filter needs them.
  const start =
    offset > 0
      ? sql`(SELECT i.key ${passing} AND i.key > ${after} ORDER BY i.key LIMIT 1 OFFSET ${offset - 1})`
      : after;
  const chosen =
    label === undefined
      ? sql`SELECT * ${passing} AND i.key > ${start} ORDER BY i.key LIMIT ${size + 1}`
      : sql`SELECT * FROM "Image" WHERE id = ANY (ARRAY(SELECT "imageId" FROM "ImageLabel"
          WHERE "labelId" = (SELECT id FROM "Label" WHERE "collectionId" = ${collectionId} AND name = ${label})
            AND "imageKey" <> '' AND "imageKey" COLLATE "C" > ${after} ORDER BY "imageKey" COLLATE "C" ${cut}))`;
  const name = offset === 0 && isEmptyFilter(filter) ? 'page of images' : undefined;
  return toPage(await readImages(db, chosen, name), size, ({ key }) => key);
}

export async function countImages(
  db: Database,
  collection: Collection,
  filter?: ImageFilter | null,
): Promise<number> {
  const { imageCount, labelledCount } = collection;
  if (isEmptyFilter(filter)) return imageCount;
  if (isEmptyFilter({ ...filter, unlabelled: null }))
    return filter?.unlabelled ? imageCount - labelledCount : labelledCount;
  const label = getSoleLabel(filter);
  const [row] = await db.rows<{ count: number }>(
    label === undefined
      ? sql`SELECT count(*)::int FROM "Image" i WHERE ${buildFilterSql(collection.id, filter)}`
      : sql`SELECT "imageCount" AS count FROM "Label" WHERE "collectionId" = ${collection.id} AND name = ${label}`,
  );
  return row?.count ?? 0;
}

/** The first images of each of several collections. */
export function readFirstImages(
  db: Database,
  collectionIds: readonly number[],
  count: number,
): Promise<Image[]> {
  return readImages(
    db,
    sql`SELECT first.* FROM unnest(${collectionIds}::int[]) AS c(id),
      LATERAL (SELECT * FROM "Image" WHERE "collectionId" = c.id ORDER BY key LIMIT ${count}) first`,
  );
}

/** The id, key and file of every image of a collection, in id order. */
export function listImageFiles(db: Database, collectionId: number): Promise<ImageFile[]> {
  return db.rows(sql`SELECT id, key, hash, width, height, "byteSize", format, path, stamp, "sourceId" FROM "Image"
    WHERE "collectionId" = ${collectionId} ORDER BY id`);
}

export type ImageFile = Pick<
  ImageColumns,
  'id' | 'key' | 'hash' | 'width' | 'height' | 'byteSize' | 'format' | 'path' | 'stamp' | 'sourceId'
>;

/** The id and key of every image of a collection, or of those with one of `keys`. */
export function listImageKeys(
  db: Database,
  collectionId: number,
  keys?: readonly string[],
): Promise<{ id: number; key: string }[]> {
  return db.rows(sql`SELECT id, key FROM "Image"
    WHERE "collectionId" = ${collectionId} AND ${keys ? sql`key = ANY (${keys}::text[])` : sql`true`}`);
}

/** The hash of the stored image, for each of `keys` that has one. */
export async function readHashes({ tx, collection }: Change, keys: string[]): Promise<Map<string, string>> {
  const rows = await tx.$queryRaw<{ key: string; hash: string }[]>`
    SELECT key, hash FROM "Image" WHERE "collectionId" = ${collection.id} AND key = ANY (${keys}::text[])`;
  return new Map(rows.map(({ key, hash }) => [key, hash]));
}
