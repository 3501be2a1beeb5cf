/** Gives concurrent reviewers different images. A lease only orders the lists; it never blocks a write. */
import { intArray } from '../../platform/database/bulk.js';
import type { Database } from '../../platform/database/database.js';

const LEASE_DURATION = '90 seconds';
const MAX_LEASED_IMAGES = 20;

export interface LeaseRequest {
  collectionId: number;
  reviewerId: string;
  /** The key of the image that the reviewer has on screen, which stays leased. */
  currentKey?: string | null;
}

/**
 * Replaces the reviewer's leases by the first rows that nobody else has leased, at most half of them. Returns the rows
 * with those of other reviewers last.
 */
export function leaseRows<Row extends { id: number }>(
  db: Database,
  { collectionId, reviewerId, currentKey }: LeaseRequest,
  rows: readonly Row[],
): Promise<Row[]> {
  return db.prisma.$transaction(async (tx) => {
    await tx.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('review leases'), ${collectionId}::int)`;
    await tx.$executeRaw`DELETE FROM "ReviewLease"
      WHERE "collectionId" = ${collectionId} AND ("reviewerId" = ${reviewerId} OR "expiresAt" < now())`;
    const otherLeases = await tx.reviewLease.findMany({ where: { collectionId } });
    const takenIds = new Set(otherLeases.map(({ imageId }) => imageId));
    const freeRows = rows.filter(({ id }) => !takenIds.has(id));
    const leasedIds = freeRows
      .slice(0, Math.min(MAX_LEASED_IMAGES, Math.ceil(freeRows.length / 2)))
      .map(({ id }) => id);
    await tx.$executeRaw`INSERT INTO "ReviewLease" ("collectionId", "imageId", "reviewerId", "expiresAt")
      SELECT "collectionId", id, ${reviewerId}, now() + ${LEASE_DURATION}::interval FROM "Image"
      WHERE "collectionId" = ${collectionId} AND (id = ANY (${intArray(leasedIds)}) OR key = ${currentKey ?? null})
      ON CONFLICT DO NOTHING`;
    return [...freeRows, ...rows.filter(({ id }) => takenIds.has(id)).reverse()];
  });
}
