const SLOT_COUNT = 2 ** 15;

/**
 * Decides which rows a cache stores. In a collection that exceeds the cache, most rows are evicted before they are read
 * again, and each would have lengthened the garbage collector's pauses. So there a row is stored on its second miss.
 */
export class CacheAdmission {
  /** A direct-mapped table of the ids of recent misses. */
  readonly #missedIds = new Uint32Array(SLOT_COUNT);

  /** `capacity` is about how many rows the cache holds. */
  constructor(private readonly capacity: number) {}

  /** Records a miss of `id`, in a collection of `rowCount` rows, and returns whether to store the row. */
  admitRow(id: number, rowCount: number): boolean {
    if (rowCount <= this.capacity || this.#missedIds[id % SLOT_COUNT] === id) return true;
    this.#missedIds[id % SLOT_COUNT] = id;
    return false;
  }
}
