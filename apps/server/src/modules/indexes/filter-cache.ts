import { hash, randomUUID } from 'node:crypto';
import type { IdSubset } from '@kolmo/search';
import { LRUCache } from 'lru-cache';
import type { Collection } from '../../generated/prisma/client.js';
import type { Database } from '../../platform/database/database.js';
import { readMatchingIds, type ImageFilter } from '../images/filter-repository.js';

const MAX_CACHED_FILTERS = 16;

/** Above this many changed images, rerunning the filter is as fast as checking each. */
const MAX_STALE = 10_000;

interface Matched {
  readonly truthRevision: number;
  ids: Promise<Int32Array>;
  /** Changes whenever `ids` does. */
  cacheKey: string;
  /** The images that have changed since `ids` was read. */
  readonly stale: Set<number>;
}

/**
 * The images that the latest filters of one collection matched. Listing a tenth of a million takes the database
 * far longer than the search does, so after a write only the images that it touched are tested again.
 */
export class FilterCache {
  readonly #matched = new LRUCache<string, Matched>({ max: MAX_CACHED_FILTERS });

  markStale(ids: readonly number[]): void {
    for (const [name, { stale }] of [...this.#matched]) {
      if (stale.size + ids.length > MAX_STALE) this.#matched.delete(name);
      else for (const id of ids) stale.add(id);
    }
  }

  clear(): void {
    this.#matched.clear();
  }

  async getSubset(db: Database, { id, truthRevision }: Collection, filter: ImageFilter): Promise<IdSubset> {
    const name = hash('sha256', JSON.stringify(filter));
    let matched = this.#matched.get(name);
    if (!matched || matched.truthRevision < truthRevision) {
      matched = {
        truthRevision,
        ids: readMatchingIds(db, id, filter),
        cacheKey: randomUUID(),
        stale: new Set(),
      };
      this.#matched.set(name, matched);
    } else if (matched.stale.size > 0) {
      const stale = new Set(matched.stale);
      matched.stale.clear();
      matched.cacheKey = randomUUID();
      matched.ids = matched.ids.then(async (before) => {
        const passing = await readMatchingIds(db, id, filter, [...stale]);
        const retained = before.filter((item) => !stale.has(item));
        const ids = new Int32Array(retained.length + passing.length);
        ids.set(retained);
        ids.set(passing, retained.length);
        return ids;
      });
    }
    matched.ids.catch(() => this.#matched.delete(name));
    const { ids, cacheKey } = matched;
    return { ids: await ids, cacheKey };
  }
}
