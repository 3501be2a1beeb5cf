import { Mutex } from 'async-mutex';
import type { Database } from '../../platform/database/database.js';

const mutexes = new WeakMap<Database, Map<number, Mutex>>();

/**
 * Serialises this process's writes to one collection. Waiting writers hold no connection. On the embedded database,
 * which has one process, this also excludes other writers between the transactions of a batched edit.
 */
export function withWriteLock<Result>(
  db: Database,
  collectionId: number,
  work: () => Promise<Result>,
): Promise<Result> {
  return mutexes
    .getOrInsertComputed(db, () => new Map())
    .getOrInsertComputed(collectionId, () => new Mutex())
    .runExclusive(work);
}
