/** What the tasks of one worker thread reuse, such as scanners and deserialised models, by explicit keys. */
import { deserialize } from 'node:v8';
import { LRUCache } from 'lru-cache';
import type { ByteTable } from './byte-table.js';

const cache = new LRUCache<string, object>({ max: 12, ttl: 20_000 });

export function isCached(key: string): boolean {
  return cache.peek(key, { allowStale: true }) !== undefined;
}

/** Without a `key`, the value is created and not cached. */
export function getOrCreate<Value extends object>(key: string | undefined, create: () => Value): Value {
  if (key === undefined) return create();
  const cached = cache.peek(key, { allowStale: true }) as Value | undefined;
  // On a cache miss, evict the entries that have expired.
  if (!cached) cache.purgeStale();
  const value = cached ?? create();
  cache.set(key, value);
  return value;
}

/** Caches what `create` makes of the V8-serialised value in a table. */
export function getOrDeserialize<Serialized, Value extends object>(
  { cacheKey, bytes }: ByteTable,
  create: (serialized: Serialized) => Value,
): Value {
  return getOrCreate(cacheKey, () => create(deserialize(bytes) as Serialized));
}
