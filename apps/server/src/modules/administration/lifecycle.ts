import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';

/** Hides the collection and frees its name. Nothing is removed until it is purged. */
export async function deleteCollection(
  { db, jobs, indexes }: Needs<'db' | 'indexes' | 'jobs'>,
  { id }: Collection,
): Promise<Collection> {
  const deleted = await db.prisma.collection.update({ where: { id }, data: { deletedAt: new Date() } });
  await jobs.cancel({ collectionId: id });
  await indexes.unload(id);
  return deleted;
}
