/** Deleted images stay restorable, with their ids and annotations, for `LIMITS.restorableDays`. */
import { randomUUID } from 'node:crypto';
import { Prisma, type DeletedImage, type DeletionReason } from '../../generated/prisma/client.js';
import { parseId } from '../../platform/common/text.js';
import { intArray, records } from '../../platform/database/bulk.js';
import { sql, type Database, type Sql } from '../../platform/database/database.js';
import { decrementCounts } from '../history/annotation-repository.js';
import type { Change } from '../images/change.js';
import { getDisplacedKey } from '../images/displaced-key.js';
import { archiveAnnotations, refersToImages, restoreAnnotations } from './annotation-repository.js';

/** The columns that `Image` and `DeletedImage` share, except `key`. */
const SHARED_COLUMNS = Prisma.raw(`id, "collectionId", hash, width, height, "byteSize", format, notes,
  "sourceId", path, stamp, "missingSince", "createdAt"`);

/** Statements are kept short, since on the embedded database all others wait for each. */
const PURGE_BATCH_SIZE = 2000;

/** The `hash` and `collectionId` of every image whose stored files and features must be kept. */
export const RETAINED_IMAGES = sql`(SELECT hash, "collectionId" FROM "Image"
  UNION ALL SELECT hash, "collectionId" FROM "DeletedImage")`;

/** Moves images to the trash and returns their count. No file of a source is touched. */
export async function trashImages(
  change: Change,
  ids: readonly number[],
  reason: DeletionReason,
  deletionId: string = randomUUID(),
): Promise<number> {
  if (ids.length === 0) return 0;
  const { tx, collection } = change;
  const imageIds = intArray(ids);
  await tx.$executeRaw`INSERT INTO "DeletedImage" (${SHARED_COLUMNS}, key, reason, "deletionId")
    SELECT ${SHARED_COLUMNS}, key, ${reason}::"DeletionReason", ${deletionId} FROM "Image" WHERE id = ANY (${imageIds})`;
  await archiveAnnotations(change, imageIds);
  await decrementCounts(tx, collection.id, sql`SELECT unnest(${imageIds})`);
  await tx.$executeRaw`DELETE FROM "Image" WHERE id = ANY (${imageIds})`;
  for (const id of ids) change.removed.push(id);
  return ids.length;
}

/** An image must meet every condition that is given. */
export interface TrashSelection {
  ids?: readonly number[] | null;
  keys?: readonly string[] | null;
  deletionId?: string | null;
}

/** A condition on `"DeletedImage" d`. */
export function matchTrash(collectionId: number, { ids, keys, deletionId }: TrashSelection): Sql {
  const conditions = [
    sql`d."collectionId" = ${collectionId}`,
    ids && sql`d.id = ANY (${intArray(ids)})`,
    keys && sql`d.key = ANY (${keys.map((key) => key.normalize())}::text[])`,
    typeof deletionId === 'string' && sql`d."deletionId" = ${deletionId}`,
  ];
  return Prisma.join(conditions.filter(Boolean), ' AND ');
}

export interface Restoration {
  restoredIds: number[];
  keys: string[];
  /** The keys that images received because another image has their own. */
  changedKeys: string[];
}

/** Of several deleted images with one key, the one that was deleted last gets that key. */
export async function restoreImages(change: Change, selection: TrashSelection): Promise<Restoration> {
  const { tx, collection } = change;
  const images = await tx.$queryRaw<{ id: number; key: string; hash: string; isKeyTaken: boolean }[]>`
    SELECT id, key, hash, row_number() OVER (PARTITION BY key ORDER BY "deletedAt" DESC, id DESC) > 1
      OR EXISTS (SELECT FROM "Image" i WHERE i."collectionId" = d."collectionId" AND i.key = d.key COLLATE "C") AS "isKeyTaken"
    FROM "DeletedImage" d WHERE ${matchTrash(collection.id, selection)} ORDER BY id`;
  if (images.length === 0) return { restoredIds: [], keys: [], changedKeys: [] };
  const rows = images.map((image) => ({
    imageId: image.id,
    key: image.isKeyTaken ? getDisplacedKey(image) : image.key,
  }));
  const restoredIds = images.map(({ id }) => id);
  const imageIds = intArray(restoredIds);
  await tx.$executeRaw`INSERT INTO "Image" (${SHARED_COLUMNS}, key) SELECT ${SHARED_COLUMNS}, r.key
    FROM "DeletedImage" JOIN ${records(rows, '"imageId" int, key text')} ON r."imageId" = id`;
  await tx.$executeRaw`UPDATE "Source" SET "removedAt" = NULL
    WHERE "removedAt" IS NOT NULL AND id IN (SELECT "sourceId" FROM "DeletedImage" WHERE id = ANY (${imageIds}))`;
  await restoreAnnotations(change, imageIds);
  for (const { id, hash } of images) change.put.push({ id, hash, added: true });
  return {
    restoredIds,
    keys: rows.map(({ key }) => key),
    changedKeys: rows.filter((_, index) => images[index].isKeyTaken).map(({ key }) => key),
  };
}

/** Permanently deletes the images that meet `condition` on `"DeletedImage" d`, and returns their count. */
export async function purgeImages(db: Database, condition: Sql, signal: AbortSignal): Promise<number> {
  let purgedCount = 0;
  for (let batchCount = PURGE_BATCH_SIZE; batchCount === PURGE_BATCH_SIZE; purgedCount += batchCount) {
    signal.throwIfAborted();
    [{ count: batchCount }] = await db.rows<{ count: number }>(sql`
      WITH purged AS (DELETE FROM "DeletedImage"
          WHERE id IN (SELECT id FROM "DeletedImage" d WHERE ${condition} LIMIT ${PURGE_BATCH_SIZE}) RETURNING id),
        facts AS (DELETE FROM "DeletedFact" WHERE ${refersToImages(sql`ARRAY(SELECT id FROM purged)`)})
      SELECT count(*)::int FROM purged`);
  }
  await db.prisma.source.deleteMany({
    where: { removedAt: { not: null }, images: { none: {} }, deletedImages: { none: {} } },
  });
  return purgedCount;
}

/** Most recently deleted first. `position` is the deletion time in milliseconds and the id of the row before. */
export function readTrashPage(
  db: Database,
  collectionId: number,
  position: string | undefined,
  limit: number,
): Promise<(DeletedImage & { labels: string[] })[]> {
  const [time, id = ''] = position?.split(' ') ?? [];
  const isAfterCursor = /^\d{1,15}$/.test(time)
    ? sql`(d."deletedAt", d.id) < (${new Date(Number(time))}::timestamptz, ${parseId(id)})`
    : sql`true`;
  return db.rows(sql`
        SELECT d.*, ARRAY(SELECT name FROM "DeletedFact" JOIN "Label" l ON l.id = "otherId"
          WHERE "imageId" = d.id AND kind = 'LABEL' ORDER BY name COLLATE "C") AS labels
        FROM "DeletedImage" d WHERE d."collectionId" = ${collectionId} AND ${isAfterCursor}
        ORDER BY d."deletedAt" DESC, d.id DESC LIMIT ${limit}`);
}
