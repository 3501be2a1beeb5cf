import { KolmoError, splitIntoBatches } from '@kolmo/core';
import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import {
  checkDimensions,
  openWritableSet,
  parseVector,
  storeVectors,
  type ImageVector,
  type VectorSet,
} from '../features/vector-repository.js';
import type { Change } from '../images/change.js';
import { createUnknownImageError, listImageKeys } from '../images/repository.js';

const VALUES_PER_STATEMENT = 2 ** 18;

/** Stores any number of vectors. Returns how many replaced a different one. */
export async function storeInBatches<Item>(
  change: Change,
  set: VectorSet,
  items: readonly Item[],
  toVector: (item: Item) => ImageVector,
): Promise<number> {
  let replacedCount = 0;
  for (const batch of splitIntoBatches(items, Math.ceil(VALUES_PER_STATEMENT / set.dimensions)))
    replacedCount += await storeVectors(change, set, batch.map(toVector));
  return replacedCount;
}

/** `parseVector`, with the image's key in any error. With `set`, it checks the length too. */
export function parseKeyedVector(key: string, values: ArrayLike<number>, set?: VectorSet): Float32Array {
  try {
    if (set) checkDimensions(values.length, set);
    return parseVector(values);
  } catch (error) {
    throw error instanceof KolmoError ? new KolmoError(error.code, `"${key}": ${error.message}`) : error;
  }
}

/** Stores all of `inputs` or none. */
export async function putVectors(
  { db, indexes }: Needs<'db' | 'indexes'>,
  collection: Collection,
  setName: string,
  inputs: readonly { key: string; vector: number[] }[],
): Promise<void> {
  if (inputs.length === 0) return;
  const keys = inputs.map(({ key }) => key.normalize());
  const ids = new Map((await listImageKeys(db, collection.id, keys)).map(({ id, key }) => [key, id]));
  const seenKeys = new Set<string>();
  for (const key of keys) {
    if (!ids.has(key)) throw createUnknownImageError(collection, key);
    if (seenKeys.has(key)) throw invalidInput(`The key "${key}" is in this request twice. Send it once.`);
    seenKeys.add(key);
  }
  const { length } = parseKeyedVector(keys[0], inputs[0].vector);
  await indexes.write(collection.id, async (change) => {
    const set = await openWritableSet(change, setName, length);
    await storeInBatches(change, set, inputs, ({ key, vector }) => ({
      imageId: ids.get(key.normalize())!,
      vector: parseKeyedVector(key, vector, set),
    }));
  });
}
