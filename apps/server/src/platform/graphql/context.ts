import DataLoader from 'dataloader';
import type { FastifyReply } from 'fastify';
import type { Credential } from '../auth/access.js';
import type { Viewer } from '../auth/viewer.js';
import type { Services } from '../dependencies/dependencies.js';

/** What the resolvers of one operation share. */
export interface Context {
  readonly services: Services;
  readonly credential?: Credential;
  readonly viewer?: Viewer;
  /** Aborts when the client disconnects. */
  readonly signal: AbortSignal;
  /** Absent on a WebSocket. */
  readonly reply?: FastifyReply;
}

/**
 * Makes a look-up that serves all rows of a list with one call of `fetch`, which answers in the order of its
 * keys. Nothing is remembered between calls, so a subscription always reads afresh.
 */
export function batched<Key, Value>(
  fetch: (services: Services, keys: readonly Key[]) => Promise<Value[]>,
): (context: Context, key: Key) => Promise<Value> {
  const loaders = new WeakMap<Context, DataLoader<Key, Value>>();
  return (context, key) => {
    // A loader that referred to its context would keep the request alive until a full garbage collection.
    const { services } = context;
    const createLoader = (): DataLoader<Key, Value> =>
      new DataLoader((keys) => fetch(services, keys), { cache: false });
    return loaders.getOrInsertComputed(context, createLoader).load(key);
  };
}

/** Like `batched`, for the rows that belong to each of several collections. */
export function batchedByCollection<Row extends { collectionId: number }>(
  fetch: (services: Services, collectionIds: number[]) => Promise<Row[]>,
): (context: Context, collectionId: number) => Promise<Row[]> {
  return batched(async (services, ids) => {
    const groups = new Map(ids.map((id) => [id, [] as Row[]]));
    for (const row of await fetch(services, [...groups.keys()])) groups.get(row.collectionId)?.push(row);
    return ids.map((id) => groups.get(id) ?? []);
  });
}
