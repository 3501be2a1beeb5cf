import { KEY_WORDS, type Entry, type ImageKeys } from '@kolmo/index';
import { Mutex } from 'async-mutex';
import type { Snapshot } from '../snapshot/snapshot.js';

/** What this file needs of a `SearchIndex`. */
interface UpdatableIndex {
  update(update: { put: Entry[]; removed: number[] }): Promise<void>;
}

/** Below this size a rebuild is quick, so it follows every refit of the main index, and results depend on no history. */
const MAX_SMALL_SIZE = 20_000;

/** The fraction of the images that may be written before a rebuild. */
const MAX_DRIFT = { small: 0.1, large: 0.3 };

function toEntries(keys: ImageKeys): Entry[] {
  const toHex = (word: number): string => word.toString(16).padStart(8, '0');
  return Array.from({ length: keys.length / KEY_WORDS }, (_, position) => {
    const [id, high, low] = keys.subarray(position * KEY_WORDS, (position + 1) * KEY_WORDS);
    return { id, hash: toHex(high) + toHex(low) };
  });
}

/** The second index of a collection under `auto:with=`. It catches up with the main one when it is next opened. */
export class FusedIndex<Index extends UpdatableIndex> {
  readonly #mutex = new Mutex();
  readonly #staleIds = new Set<number>();
  #built?: { index: Index; digest: string; changeCount: number };

  constructor(
    private readonly getMainSnapshot: () => Snapshot,
    private readonly buildIndex: (entries: Entry[]) => Promise<Index>,
  ) {}

  /** Call it after the main index has applied a write of these images or their vectors. */
  markStale(ids: Iterable<number>): void {
    for (const id of ids) this.#staleIds.add(id);
  }

  open(): Promise<Index> {
    return this.#mutex.runExclusive(async () => {
      const { reader, space } = this.getMainSnapshot();
      const staleIds = [...this.#staleIds];
      this.#staleIds.clear();
      const previous = this.#built;
      // After a failure, the next call rebuilds.
      this.#built = undefined;
      const changeCount = (previous?.changeCount ?? 0) + staleIds.length;
      const isSmall = reader.size < MAX_SMALL_SIZE;
      const hasDrifted = changeCount > (isSmall ? MAX_DRIFT.small : MAX_DRIFT.large) * reader.size;
      if (!previous || hasDrifted || (isSmall && previous.digest !== space.digest)) {
        const index = await this.buildIndex(toEntries(await reader.readKeys()));
        this.#built = { index, digest: space.digest, changeCount: 0 };
        return index;
      }
      if (staleIds.length > 0) {
        const put = toEntries(await reader.readKeys(staleIds));
        const presentIds = new Set(put.map(({ id }) => id));
        await previous.index.update({ put, removed: staleIds.filter((id) => !presentIds.has(id)) });
      }
      this.#built = { ...previous, changeCount };
      return previous.index;
    });
  }
}
