import type { Needs } from '../../platform/dependencies/dependencies.js';
import { isOwned } from '../../platform/storage/ownership.js';
import { lockSweeps } from '../../platform/storage/sweep-lock.js';
import { sweepArchives } from '../imports/archives.js';
import { removeUnusedFeatures, sweepBlobs } from './repository.js';

/** Removes unreferenced uploads, thumbnails and features, and expired sessions. */
export async function sweep(
  services: Needs<'dataDir' | 'db' | 'renditions' | 'storage' | 'uploads'>,
  stop: AbortSignal,
): Promise<void> {
  const { db, dataDir, storage } = services;
  // Files that another database has claimed meanwhile would all look unused.
  if (!(await isOwned(db.pool, storage))) return;
  const unlock = await lockSweeps({ ...db, dataDir }, { shared: false });
  if (unlock) await removeUnused(services, stop).finally(unlock);
}

async function removeUnused(
  services: Needs<'dataDir' | 'db' | 'renditions' | 'storage' | 'uploads'>,
  stop: AbortSignal,
): Promise<void> {
  const { db, uploads, renditions } = services;
  await db.prisma.session.deleteMany({ where: { expiresAt: { lt: new Date() } } });
  await sweepArchives(services);
  await sweepBlobs(db, uploads, stop);
  await sweepBlobs(db, renditions, stop);
  await removeUnusedFeatures(db, stop);
}
