import { viewKey } from '@kolmo/imaging';
import type { Collection } from '../../generated/prisma/client.js';
import { DAY } from '../../platform/common/limits.js';
import { records } from '../../platform/database/bulk.js';
import { sql, type Database } from '../../platform/database/database.js';
import type { TrackedStore } from '../../platform/storage/tracked-store.js';
import { RESTORABLE_MILLISECONDS } from '../collections/repository.js';
import { getView } from '../collections/view.js';
import { purgeImages, RETAINED_IMAGES } from '../trash/repository.js';
import { createOutdatedKeyTest } from './outdated-keys.js';

/**
 * Removes the features that no image needs. An image needs those under its collection's view whose key is current or
 * is the collection's `signatureKey`. It keeps all of its features in two cases:
 * - its collection has an active job, which may be rebuilding it under a new view or scoring it under an old one;
 * - it has no signature under the collection's view and `signatureKey`, as when its file was offline in a rebuild.
 */
export async function removeUnusedFeatures(db: Pick<Database, 'rows'>, stop: AbortSignal): Promise<void> {
  const collections = await db.rows<Pick<Collection, 'id' | 'view'>>(sql`SELECT id, view FROM "Collection"`);
  const views = records(
    collections.map((collection) => ({ ...collection, viewKey: viewKey(getView(collection)) })),
    'id int, view jsonb, "viewKey" text',
  );
  const isOutdatedKey = createOutdatedKeyTest();
  // In many short statements, since on the embedded database all others wait for each.
  for (let byte = 0; byte < 256; byte++) {
    stop.throwIfAborted();
    const prefix = byte.toString(16).padStart(2, '0');
    const rows = await db.rows<{ key: string }>(
      sql`SELECT DISTINCT key FROM "Feature" WHERE starts_with(hash, ${prefix})`,
    );
    if (rows.length === 0) continue;
    const outdatedKeys = rows.map(({ key }) => key).filter(isOutdatedKey);
    await db.rows(sql`
      WITH idle AS MATERIALIZED (SELECT r.id, r."viewKey", c."signatureKey"
        FROM ${views} JOIN "Collection" c USING (id, view)
        WHERE r.id NOT IN (SELECT "collectionId" FROM "Job" WHERE state IN ('QUEUED', 'RUNNING')))
      DELETE FROM "Feature" f WHERE starts_with(f.hash, ${prefix}) AND NOT EXISTS (
        SELECT FROM ${RETAINED_IMAGES} i LEFT JOIN idle ON idle.id = i."collectionId"
        WHERE starts_with(i.hash, ${prefix}) AND i.hash = f.hash AND (
          idle.id IS NULL
          OR (f.view = idle."viewKey" AND (f.key = idle."signatureKey" OR f.key <> ALL (${outdatedKeys}::text[])))
          OR NOT EXISTS (SELECT FROM "Feature" signature WHERE starts_with(signature.hash, ${prefix})
            AND signature.hash = i.hash AND signature.key = idle."signatureKey" AND signature.view = idle."viewKey")))`);
  }
}

/** Every statement is kept short, since on the embedded database all others wait for it. */
export const DELETE_BATCH_SIZE = 2000;

/** Removes the collections and images that can no longer be restored, and returns whether there were any. */
export async function purgeExpired(db: Database, stop: AbortSignal): Promise<boolean> {
  const cutoff = new Date(Date.now() - RESTORABLE_MILLISECONDS);
  const imageCount = await purgeImages(db, sql`d."deletedAt" < ${cutoff}`, stop);
  const expired = await db.prisma.collection.findMany({ where: { deletedAt: { lt: cutoff } } });
  for (const { id } of expired) {
    for (let deleted = 1; deleted > 0;) {
      stop.throwIfAborted();
      deleted = await db.prisma.$executeRaw`
        DELETE FROM "Image" WHERE id IN (SELECT id FROM "Image" WHERE "collectionId" = ${id} LIMIT ${DELETE_BATCH_SIZE})`;
    }
    await db.prisma.collection.deleteMany({ where: { id } });
  }
  return imageCount + expired.length > 0;
}

/** Deletes the files that Kolmo wrote over a day ago for content that no image has. */
export async function sweepBlobs(db: Database, store: TrackedStore, stop: AbortSignal): Promise<void> {
  const cutoff = new Date(Date.now() - DAY);
  for (let lastHash = ''; ;) {
    stop.throwIfAborted();
    const rows = await db.rows<{ hash: string; used: boolean }>(sql`
      SELECT hash, EXISTS (SELECT FROM ${RETAINED_IMAGES} i WHERE i.hash = f.hash) AS used FROM "StoredFile" f
      WHERE store = ${store.name} AND hash > ${lastHash} ORDER BY hash LIMIT ${DELETE_BATCH_SIZE}`);
    if (rows.length === 0) return;
    const unusedHashes = rows.filter(({ used }) => !used).map(({ hash }) => hash);
    await store.deleteRecorded(unusedHashes, cutoff, stop);
    lastHash = rows.at(-1)!.hash;
  }
}
