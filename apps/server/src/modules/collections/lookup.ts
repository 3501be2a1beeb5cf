import { KolmoError } from '@kolmo/core';
import type { Collection, Prisma } from '../../generated/prisma/client.js';
import { isVisibleTo, requireRole, whereVisibleTo } from '../../platform/auth/viewer.js';
import { normaliseName } from '../../platform/common/text.js';
import { batchedByCollection, type Context } from '../../platform/graphql/context.js';
import { findCollectionByName } from './repository.js';

/** The collections that the caller may access and that are not deleted. */
export function whereAccessible({ viewer }: Context): Prisma.CollectionWhereInput {
  return { AND: whereVisibleTo(viewer), deletedAt: null };
}

export async function findCollection(context: Context, name: string): Promise<Collection | null> {
  const viewer = requireRole(context.viewer, 'reader');
  const collection = await findCollectionByName(context.services, normaliseName(name));
  return collection && isVisibleTo(viewer, collection.id) ? collection : null;
}

export async function requireCollection(context: Context, name: string): Promise<Collection> {
  const collection = await findCollection(context, name);
  if (collection) return collection;
  const others = await context.services.db.prisma.collection.findMany({
    where: whereAccessible(context),
    orderBy: { name: 'asc' },
    take: 10,
  });
  const choice =
    others.length > 0 ? `, or use one such as ${others.map(({ name }) => `"${name}"`).join(', ')}` : '';
  throw new KolmoError(
    'UNKNOWN_COLLECTION',
    `There is no collection "${name}". Create it with createCollection${choice}.`,
  );
}

const loadById = batchedByCollection(async ({ db }, ids) => {
  const collections = await db.prisma.collection.findMany({ where: { id: { in: ids } } });
  return collections.map((collection) => ({ ...collection, collectionId: collection.id }));
});

/** The collection of a row that the caller has already been allowed to see. */
export async function loadCollectionById(context: Context, id: number): Promise<Collection> {
  return (await loadById(context, id))[0];
}
