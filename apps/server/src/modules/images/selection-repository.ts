import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import type { Transaction } from '../../platform/database/database.js';
import { buildIdsStatement, unpackIds, type ImageFilter } from './filter-repository.js';
import { createUnknownImageError } from './repository.js';

/** Images by key, or all that match `filter` minus `except`. Only internal callers pass `ids`. */
export interface ImageSelection {
  keys?: readonly string[] | null;
  filter?: ImageFilter | null;
  except?: readonly string[] | null;
  ids?: ArrayLike<number>;
}

async function findKeys(
  tx: Transaction,
  collectionId: number,
  keys: readonly string[],
): Promise<(number | null)[]> {
  if (keys.length === 0) return [];
  const requested = JSON.stringify(keys.map((key) => key.normalize()));
  const [{ ids }] = await tx.$queryRaw<{ ids: (number | null)[] }[]>`
    SELECT json_agg((SELECT id FROM "Image" WHERE "collectionId" = ${collectionId} AND key = r.key) ORDER BY position) AS ids
    FROM json_array_elements_text(${requested}::json) WITH ORDINALITY AS r(key, position)`;
  return ids;
}

/** The id of each key, in order. Every key must name an image. */
export async function requireIdsByKey(
  tx: Transaction,
  collection: Collection,
  keys: readonly string[],
): Promise<number[]> {
  return (await findKeys(tx, collection.id, keys)).map((id, index) => {
    if (id === null) throw createUnknownImageError(collection, keys[index]);
    return id;
  });
}

/** Each selected image once. */
export async function readSelectedIds(
  tx: Transaction,
  collection: Collection,
  { keys, filter, except, ids }: ImageSelection,
): Promise<number[]> {
  if ([keys, filter, ids].filter(Boolean).length !== 1)
    throw invalidInput('Select images either by "keys" or by "filter". The filter {} selects all of them.');
  const left = new Set(await findKeys(tx, collection.id, except ?? []));
  if (keys) return [...new Set(await requireIdsByKey(tx, collection, keys))].filter((id) => !left.has(id));
  const [found] = await tx.$queryRaw<{ ids: Uint8Array | null }[]>(
    buildIdsStatement(collection.id, filter, ids),
  );
  return Array.from(unpackIds(found.ids)).filter((id) => !left.has(id));
}
