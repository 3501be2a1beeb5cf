import type { TimeSlicer } from '@kolmo/core';
import { seededRandom } from '@kolmo/distance';
import { append } from '../util/collections.js';
import type { Item } from './items.js';

/** A seeded choice of `count` values, in their order. Each is kept with the chance: still wanted / still left. */
async function choose<Value>(
  values: readonly Value[],
  count: number,
  random: () => number,
  timeSlicer: TimeSlicer,
): Promise<Value[]> {
  let left = values.length;
  let wanted = count;
  return timeSlicer.filter(values, () => random() * left-- < wanted && wanted-- > 0);
}

export function sample(
  items: readonly Item[],
  count: number,
  seed: number,
  timeSlicer: TimeSlicer,
): Promise<Item[]> {
  return choose(items, count, seededRandom(seed), timeSlicer);
}

/** Names an image's set of copies by the lowest content hash in it. */
export type CopyKey = (item: Item) => string;

export async function createCopyKey(
  items: readonly Item[],
  copySets: readonly (readonly number[])[],
  timeSlicer: TimeSlicer,
): Promise<CopyKey> {
  const setIndexById = new Map<number, number>();
  await timeSlicer.forEach(copySets.entries(), ([index, ids]) =>
    ids.forEach((id) => setIndexById.set(id, index)),
  );
  const keysBySet: string[] = [];
  const keysByHash = new Map<string, string>();
  // Items are in the order of their hashes.
  await timeSlicer.forEach(items, ({ image: { id, hash } }) => {
    const setIndex = setIndexById.get(id);
    if (setIndex !== undefined) keysByHash.set(hash, (keysBySet[setIndex] ??= hash));
  });
  return ({ image }) => keysByHash.get(image.hash) ?? image.hash;
}

/** The copy keys of a share of each class, leaving at least one set of copies on either side where it can. */
export async function drawShare(
  items: readonly Item[],
  getCopyKey: CopyKey,
  share: number,
  seed: number,
  timeSlicer: TimeSlicer,
): Promise<Set<string>> {
  const hashesByClass = new Map<string | undefined, string[]>();
  const seenKeys = new Set<string>();
  await timeSlicer.forEach(items, (item) => {
    const key = getCopyKey(item);
    if (!seenKeys.has(key)) append(hashesByClass, item.classes[0], key);
    seenKeys.add(key);
  });
  const random = seededRandom(seed ^ 0x5bd1e995);
  const drawn = new Set<string>();
  for (const hashes of hashesByClass.values()) {
    const count =
      hashes.length === 1
        ? Number(random() < share)
        : Math.min(hashes.length - 1, Math.max(1, Math.round(share * hashes.length)));
    await timeSlicer.forEach(await choose(hashes, count, random, timeSlicer), (hash) => drawn.add(hash));
  }
  return drawn;
}

/** The content alone decides an image's half, so that no seed, and no image added later, moves it to the other. */
export function halfOf({ image }: Item): 'tuning' | 'test' {
  return parseInt(image.hash.at(-1)!, 16) % 2 === 0 ? 'tuning' : 'test';
}
