/**
 * One vector set under one metric: its index, kept in step with the stored vectors.
 *
 * A write marks ids as stale, and they are read again before the next search. Once the set has outgrown its codebook,
 * a second index is built in the background while the first one serves.
 */
import type { IdFilter } from '@kolmo/index';
import type { Candidates, PartitionedIndex } from '@kolmo/index/partitioned';
import { Mutex } from 'async-mutex';
import type { FeatureList } from '../features/loader.js';
import { createIndex, synchroniseIds, type VectorSpaceOptions } from './build-index.js';
import { toPoint } from './tasks.js';

/** A larger set is searched approximately. */
export const MAX_EXACT_VECTORS = 20_000;

/** A set whose 32-bit vectors fit this size keeps them in memory, so that a search reads none from the source. */
const MAX_CACHE_BYTES = 72 * 2 ** 20;
const CACHE_ENTRY_BYTES = 256;

/** A codebook is fitted again after this many writes, if they also outnumber the vectors that it was fitted to. */
const MIN_REFIT_WRITES = 1000;

/** An index with what was derived while it was filled. */
class Generation {
  readonly staleIds = new Set<number>();
  index?: PartitionedIndex;
  vectors?: Map<number, Uint8Array>;
  fittedCount = 0;
  writeCount = 0;
  readonly #mutex = new Mutex();

  constructor(private readonly options: VectorSpaceOptions) {}

  get needsRefit(): boolean {
    return (
      this.writeCount > Math.max(MIN_REFIT_WRITES, this.fittedCount) ||
      (this.fittedCount > MIN_REFIT_WRITES && !!this.index?.needsCompaction)
    );
  }

  /** Resolves once the index holds every write that was marked before the call. After a failure it can be called again. */
  synchronise(background: boolean): Promise<PartitionedIndex> {
    return this.#mutex.runExclusive(async () => {
      const ids = Uint32Array.from(this.staleIds);
      // After a bulk import, a new codebook costs no more than encoding under the old one.
      const isRebuilt = !this.index || ids.length > Math.max(MIN_REFIT_WRITES, this.index.size);
      if (!isRebuilt && ids.length === 0) return this.index!;
      this.staleIds.clear();
      try {
        if (isRebuilt) return await this.#build(background);
        await this.#readIds(this.index!, ids, background);
        this.writeCount += ids.length;
        return this.index!;
      } catch (error) {
        for (const id of ids) this.staleIds.add(id);
        throw error;
      }
    });
  }

  async #build(background: boolean): Promise<PartitionedIndex> {
    this.index = undefined;
    const ids = await this.options.source.listIds();
    const index = await createIndex(this.options, ids, background);
    index.reserve(ids.length);
    const vectors = this.#isCacheable(ids.length) ? new Map<number, Uint8Array>() : undefined;
    await synchroniseIds(this.options, index, ids, background, (_, loaded) => {
      if (vectors) for (const [id, vector] of loaded) vectors.set(id, new Uint8Array(vector));
    });
    [this.vectors, this.fittedCount, this.writeCount] = [vectors, ids.length, 0];
    return (this.index = index);
  }

  #readIds(index: PartitionedIndex, ids: Uint32Array, background: boolean): Promise<void> {
    return synchroniseIds(this.options, index, ids, background, (batch, loaded) => {
      if (!this.#isCacheable(index.size)) this.vectors = undefined;
      for (const id of this.vectors ? batch : []) {
        // A copy, since a loaded vector may be a view of a larger buffer.
        if (loaded.has(id)) this.vectors!.set(id, new Uint8Array(loaded.get(id)!));
        else this.vectors!.delete(id);
      }
    });
  }

  #isCacheable(count: number): boolean {
    return count * (4 * this.options.source.dimensions + CACHE_ENTRY_BYTES) <= MAX_CACHE_BYTES;
  }
}

export class VectorSpace {
  readonly #options: VectorSpaceOptions;
  #current: Generation;
  /** Set during a refit. */
  #next?: Generation;

  constructor(options: VectorSpaceOptions) {
    this.#options = options;
    this.#current = new Generation(options);
  }

  /** Call it for the images whose vectors may have been added, replaced or removed. */
  markStale(ids: Iterable<number>): void {
    for (const id of ids) {
      this.#current.staleIds.add(id);
      this.#next?.staleIds.add(id);
    }
  }

  /** Builds the index, or applies the marked writes to it. A search does so itself. */
  async synchronise(background = false): Promise<PartitionedIndex> {
    const index = await this.#current.synchronise(background);
    if (this.#current.needsRefit && !this.#next) void this.#refit();
    return index;
  }

  /** The ids that may be among the `limit` nearest to `vector`. With `isExact`, none of those is missing. */
  async findCandidates(
    vector: Uint8Array,
    request: { limit: number; filter?: IdFilter; exact?: boolean },
  ): Promise<Candidates & { isExact: boolean }> {
    const index = await this.synchronise();
    const isExact = !!request.exact || index.size <= MAX_EXACT_VECTORS;
    const point = toPoint(this.#options.metric, vector);
    const candidates = await index
      .openReader()
      .findCandidates({ ...request, vector: point, approximate: !isExact });
    return { ...candidates, isExact };
  }

  async readVectors(ids: ArrayLike<number>): Promise<FeatureList> {
    await this.synchronise();
    const vectors = this.#current.vectors ?? (await this.#options.source.readVectors(ids));
    return Array.from(ids, (id) => vectors.get(id) ?? null);
  }

  async #refit(): Promise<void> {
    const next = (this.#next = new Generation(this.#options));
    try {
      await next.synchronise(true);
      this.#current = next;
    } catch {
      // The current index still serves, and the next search tries again.
    } finally {
      this.#next = undefined;
    }
  }
}
