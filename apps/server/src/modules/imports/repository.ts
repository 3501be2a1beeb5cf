/** The SQL statements of an import. */
import { sep } from 'node:path';
import type { ContentFeatures } from '@kolmo/analysis';
import { miniature } from '@kolmo/distance';
import { viewKey, type View } from '@kolmo/imaging';
import { signatureMeasure } from '@kolmo/search';
import { Prisma, type Collection, type Source } from '../../generated/prisma/client.js';
import { joinLocation } from '../../platform/common/location.js';
import { intArray, records } from '../../platform/database/bulk.js';
import { sql, type Database, type Sql, type Transaction } from '../../platform/database/database.js';
import { getView } from '../collections/view.js';
import type { Change } from '../images/change.js';

export interface StoredImage {
  id: number;
  key: string;
  hash: string;
  byteSize: number;
  /** Null for an upload, and so are `path` and `stamp`. */
  sourceId: number | null;
  path: string | null;
  stamp: string | null;
  isMissing: boolean;
  hasSignature: boolean;
  hasMiniature: boolean;
}

/** Present images in key order, then missing ones, most recently seen first. Matching prefers earlier ones. */
export function readStoredImages(
  db: Database,
  collection: Collection,
  condition = sql`true`,
): Promise<StoredImage[]> {
  const hasFeature = (key: string): Sql => sql`EXISTS (SELECT FROM "Feature" f
    WHERE f.hash = i.hash AND f.key = ${key} AND f.view = ${viewKey(getView(collection))})`;
  return db.rows(sql`
    SELECT id, key, hash, "byteSize", "sourceId", path, stamp, "missingSince" IS NOT NULL AS "isMissing",
      ${hasFeature(signatureMeasure.feature.key)} AS "hasSignature", ${hasFeature(miniature.key)} AS "hasMiniature"
    FROM "Image" i WHERE "collectionId" = ${collection.id} AND ${condition}
    ORDER BY "missingSince" DESC NULLS FIRST, key`);
}

export function readSourceImages(
  db: Database,
  collection: Collection,
  source: Source,
): Promise<StoredImage[]> {
  return readStoredImages(db, collection, sql`"sourceId" = ${source.id}`);
}

/** The images of `source` that have one of `hashes`, or are at or below one of `relativePaths` by path or by key. */
export function readImagesAtPaths(
  db: Database,
  collection: Collection,
  source: Source,
  relativePaths: readonly string[],
  hashes: readonly string[],
): Promise<StoredImage[]> {
  const keys = relativePaths.map((path) => (source.keyPrefix + path).normalize());
  // "0" follows "/", so the range holds the keys below a directory.
  return readStoredImages(
    db,
    collection,
    sql`"sourceId" = ${source.id} AND id = ANY (ARRAY(
    SELECT id FROM "Image" WHERE hash = ANY (${hashes}::text[])
    UNION SELECT id FROM "Image" WHERE path = ANY (${relativePaths.map((path) => joinLocation(source.path, path))}::text[])
    UNION SELECT id FROM unnest(${keys}::text[]) AS changed(key) JOIN "Image" below ON below."collectionId" = ${collection.id}
      AND below.key BETWEEN changed.key AND changed.key || '0' AND (below.key = changed.key OR starts_with(below.key, changed.key || '/')
        OR starts_with(below.key, changed.key || '#page='))))`,
  );
}

/** Only a file that shares its size with another can be a copy, so only those are hashed before decoding. */
export async function findSharedSizes(
  db: Database,
  files: readonly { size: number }[],
): Promise<Set<number>> {
  const seen = new Set<number>();
  const shared = new Set<number>();
  for (const { size } of files) (seen.has(size) ? shared : seen).add(size);
  const stored = await db.rows<{ size: number }>(
    sql`SELECT DISTINCT "byteSize" AS size FROM "Image" WHERE "byteSize" IN (SELECT unnest(${[...seen]}::bigint[]))`,
  );
  for (const { size } of stored) shared.add(size);
  return shared;
}

export function readFeatures(
  db: Database,
  view: View,
  images: readonly StoredImage[],
): Promise<ContentFeatures[]> {
  const selectFeature = (key: string): Sql =>
    sql`(SELECT bytes FROM "Feature" f WHERE f.hash = r.hash AND f.key = ${key} AND f.view = ${viewKey(view)})`;
  return db.rows(sql`
    SELECT ${selectFeature(signatureMeasure.feature.key)} AS signature, ${selectFeature(miniature.key)} AS miniature
    FROM unnest(${images.map(({ hash }) => hash)}::text[]) WITH ORDINALITY AS r(hash, position) ORDER BY position`);
}

export async function markMissing(
  change: Change,
  images: { sourceId: number } | { ids: number[] },
): Promise<void> {
  const condition =
    'ids' in images ? sql`id = ANY (${intArray(images.ids)})` : sql`"sourceId" = ${images.sourceId}`;
  await change.tx.$executeRaw`UPDATE "Image" SET "missingSince" = now()
    WHERE "collectionId" = ${change.collection.id} AND "missingSince" IS NULL AND ${condition}`;
  change.featuresChanged = true;
}

export interface Twin {
  id: number;
  key: string;
  /** The newest present image with the same content, or null. */
  twinId: number | null;
  twinKey: string | null;
}

/** The images that are in the trash for lack of a file, although a present image has their content. */
export async function findMergeableInTrash(db: Database, collectionId: number): Promise<number[]> {
  const rows = await db.rows<{ id: number }>(sql`SELECT id FROM "DeletedImage" d
    WHERE "collectionId" = ${collectionId} AND reason = 'MISSING' AND EXISTS (SELECT FROM "Image"
      WHERE "collectionId" = ${collectionId} AND hash = d.hash AND "missingSince" IS NULL)`);
  return rows.map(({ id }) => id);
}

export function findTwins(
  { tx, collection }: Change,
  ids: readonly number[],
): Promise<(Twin & { keyPrefix: string })[]> {
  return tx.$queryRaw`
    WITH selected AS (SELECT id, key, hash, "sourceId" FROM "Image" WHERE id = ANY (${intArray(ids)}) AND path IS NOT NULL),
      twin AS (SELECT DISTINCT ON (hash) id, key, hash FROM "Image" i
        WHERE "collectionId" = ${collection.id} AND "missingSince" IS NULL AND hash IN (SELECT hash FROM selected)
          AND NOT EXISTS (SELECT FROM selected WHERE id = i.id)
        ORDER BY hash, id DESC)
    SELECT selected.id, selected.key, twin.id AS "twinId", twin.key AS "twinKey", s."keyPrefix"
    FROM selected LEFT JOIN twin USING (hash) JOIN "Source" s ON s.id = selected."sourceId"`;
}

export interface ImageLocation extends Omit<
  StoredImage,
  'key' | 'byteSize' | 'hasSignature' | 'hasMiniature'
> {
  /** Undefined keeps the key. */
  key?: string;
}

/** An image whose hash is no longer the given one is skipped. */
export async function writeLocations(tx: Transaction, rows: readonly ImageLocation[]): Promise<void> {
  if (rows.length === 0) return;
  const locations = records(
    rows,
    'id int, hash text, key text, path text, stamp text, "sourceId" int, "isMissing" boolean',
  );
  // Uniqueness is checked row by row, so two images can swap keys only through temporary ones.
  await tx.$executeRaw`UPDATE "Image" i SET key = gen_random_uuid()
    FROM ${locations} WHERE i.id = r.id AND i.hash = r.hash AND r.key IS NOT NULL`;
  await tx.$executeRaw`UPDATE "Image" i SET key = coalesce(r.key, i.key), path = r.path, stamp = r.stamp,
      "sourceId" = r."sourceId", "missingSince" = CASE WHEN r."isMissing" THEN coalesce("missingSince", now()) END
    FROM ${locations} WHERE i.id = r.id AND i.hash = r.hash`;
}

export function sampleSourcePaths(db: Database, source: Source, limit: number): Promise<{ path: string }[]> {
  return db.rows(
    sql`SELECT path FROM "Image" WHERE "sourceId" = ${source.id} AND starts_with(path, ${joinLocation(source.path, sep)})
      ORDER BY hash LIMIT ${limit}`,
  );
}

/** Replaces a source by the one at `directory`, and rebases the paths of its images. */
export async function moveSource(change: Change, source: Source, directory: string): Promise<void> {
  const { tx, collection } = change;
  const { keyPrefix, labelsFromFolders, isWatched } = source;
  const location = { collectionId: collection.id, path: directory };
  await tx.source.update({ where: { id: source.id }, data: { removedAt: new Date(), isWatched: false } });
  const target = await tx.source.upsert({
    where: { collectionId_path: location },
    create: { ...location, keyPrefix, labelsFromFolders, isWatched },
    update: { removedAt: null },
  });
  const [oldPrefix, newPrefix] = [joinLocation(source.path, sep), joinLocation(directory, sep)];
  for (const table of ['"Image"', '"DeletedImage"']) {
    await tx.$executeRaw`UPDATE ${Prisma.raw(table)} SET "sourceId" = ${target.id}, path = CASE
          WHEN starts_with(path, ${oldPrefix}) THEN ${newPrefix} || substr(path, length(${oldPrefix}) + 1) ELSE path END
        WHERE "sourceId" = ${source.id}`;
  }
  change.featuresChanged = true;
}
