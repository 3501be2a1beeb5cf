import { IdMap } from '../snapshot/id-map.js';

/** Above this many queries, the triangle of their distances would exceed 100 MB. */
const MAX_QUERIES = 5000;

/** The distances between the queries of a batch, so that a symmetric measure computes each such pair once. */
export class PairMemo {
  readonly #slots: IdMap;
  readonly #distances: Float64Array;

  constructor(queryIds: readonly number[]) {
    const slotCount = Math.min(queryIds.length, MAX_QUERIES);
    this.#slots = new IdMap(slotCount, -1);
    for (let slot = 0; slot < slotCount; slot++) this.#slots.set(queryIds[slot], slot);
    this.#distances = new Float64Array((slotCount * (slotCount + 1)) / 2).fill(NaN);
  }

  /** The distances from `queryId` to `ids`. It calls `compute` for those that are not cached. */
  async getOrCompute(
    queryId: number,
    ids: Uint32Array,
    compute: (ids: Uint32Array) => Promise<Float64Array>,
  ): Promise<Float64Array> {
    const querySlot = this.#slots.get(queryId);
    const distances = new Float64Array(ids.length);
    const uncachedIds = new Uint32Array(ids.length);
    let count = 0;
    for (let index = 0; index < ids.length; index++) {
      const cell = this.#findCell(querySlot, ids[index]);
      distances[index] = cell < 0 ? NaN : this.#distances[cell];
      if (Number.isNaN(distances[index])) uncachedIds[count++] = ids[index];
    }
    const computed = await compute(uncachedIds.subarray(0, count));
    for (let index = 0, next = 0; next < count; index++) {
      if (!Number.isNaN(distances[index])) continue;
      distances[index] = computed[next++];
      const cell = this.#findCell(querySlot, ids[index]);
      if (cell >= 0) this.#distances[cell] = distances[index];
    }
    return distances;
  }

  #findCell(querySlot: number, id: number): number {
    const slot = this.#slots.get(id);
    const low = Math.min(querySlot, slot);
    const high = Math.max(querySlot, slot);
    return low < 0 ? -1 : (high * (high + 1)) / 2 + low;
  }
}
