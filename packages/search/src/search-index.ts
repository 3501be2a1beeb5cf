/**
 * A searchable collection.
 *
 * Writes are serialised by a mutex, and each query reads a snapshot. A refit builds a second sketch space beside the
 * one that serves, takes the mutex to apply the writes that came meanwhile, and then switches to it.
 */
import type { Measure } from '@kolmo/distance';
import { packKeys, type Entry } from '@kolmo/index';
import { Mutex } from 'async-mutex';
import { restoreSpace, saveSpace, type SavedChunks, type SpaceState } from './encoder/saved.js';
import { chooseSample, SketchSpace, type IndexDependencies } from './encoder/sketch-space.js';
import { FusedIndex } from './fusion/fused-index.js';
import { KeypointSpace } from './keypoints/space.js';
import { rankBatch, searchPage } from './ranking/queries.js';
import type { MatchPage, Query, QueryBatch, Ranking, Rankings } from './ranking/query.js';
import { Snapshot } from './snapshot/snapshot.js';

/** A projection of fewer images generalises poorly, so every write refits it before it returns. */
export const MIN_STABLE_SAMPLE_SIZE = 64;

/** `changeCount` images were written since the last fit. In a large collection a refit costs more and gains less. */
export function isRefitDue(changeCount: number, size: number): boolean {
  return changeCount > (size < 20_000 ? 0.1 : 0.3) * size;
}

/** Encoding this many changes again at the next start takes about as long as saving them now. */
const MAX_UNSAVED = { count: 1000, fraction: 0.01 };

export interface OpenOptions extends IndexDependencies {
  readonly entries: readonly Entry[];
  /** An earlier result of `save`. Only the entries that it lacks are then loaded and encoded. */
  readonly saved?: SavedChunks;
}

/** Images whose vectors were added, replaced or removed. */
export interface VectorWrite {
  /** Undefined for all sets. */
  readonly set?: string;
  readonly ids: readonly number[];
}

export interface Update {
  /** An entry without a `signature` has it loaded. */
  readonly put?: readonly (Entry & { readonly signature?: Uint8Array })[];
  readonly removed?: readonly number[];
  readonly vectorWrites?: readonly VectorWrite[];
}

export class SearchIndex {
  /** It does not depend on the projection, so an index of the same collection and view may take over another's. */
  keypoints: KeypointSpace;
  readonly #dependencies: IndexDependencies;
  readonly #writeMutex = new Mutex();
  readonly #refitMutex = new Mutex();
  /** By the name of their vector set. */
  readonly #fusedIndexes = new Map<string, FusedIndex<SearchIndex>>();
  /** Its `space` is the one that serves. */
  #snapshot: Snapshot;
  /** Since the projection was fitted. */
  #changeCount: number;
  #unsavedCount = 0;
  #savedDigest?: string;

  private constructor(dependencies: IndexDependencies, { space, changeCount }: SpaceState) {
    this.#dependencies = dependencies;
    this.keypoints = new KeypointSpace(dependencies.workerPool);
    this.#snapshot = new Snapshot(dependencies, space);
    this.#changeCount = changeCount;
  }

  static async open({ entries, saved, ...dependencies }: OpenOptions): Promise<SearchIndex> {
    const keys = packKeys(entries);
    const index = saved && (await SearchIndex.restore(dependencies, saved));
    if (index) {
      await index.#recordChanges(await index.#space.syncImages(keys, false));
      return index;
    }
    const space = await SketchSpace.fit(
      dependencies,
      await chooseSample(dependencies.workerPool, keys, true),
      true,
    );
    await space.syncImages(keys, true);
    return new SearchIndex(dependencies, { space, changeCount: 0 });
  }

  /** What `save` gives for a projection without images. See `chooseSample` for `sampleEntries` and `imageCount`. */
  static async fitProjection(
    dependencies: IndexDependencies,
    sampleEntries: readonly Entry[],
    imageCount: number,
  ): Promise<Uint8Array[]> {
    const sample = await chooseSample(dependencies.workerPool, packKeys(sampleEntries), true, imageCount);
    return [...saveSpace({ space: await SketchSpace.fit(dependencies, sample, true), changeCount: 0 })];
  }

  /** The index as it was saved, for a caller that knows the changes since. Undefined if another version saved it. */
  static async restore(
    dependencies: IndexDependencies,
    saved: SavedChunks,
  ): Promise<SearchIndex | undefined> {
    const state = await restoreSpace(dependencies, saved);
    if (!state) return undefined;
    const index = new SearchIndex(dependencies, state);
    index.#savedDigest = index.digest;
    return index;
  }

  get #space(): SketchSpace {
    return this.#snapshot.space;
  }

  get size(): number {
    return this.#space.index.size;
  }

  /** Identifies the projection. Two indexes with the same images and digest give the same answers. */
  get digest(): string {
    return this.#space.digest;
  }

  get needsRefit(): boolean {
    return isRefitDue(this.#changeCount, this.size);
  }

  get needsSave(): boolean {
    const maxUnsavedCount = Math.max(MAX_UNSAVED.count, MAX_UNSAVED.fraction * this.size);
    return this.#savedDigest !== this.digest || this.#unsavedCount > maxUnsavedCount;
  }

  /**
   * Adds or replaces images by id, and removes others. Searches show all of it when this resolves. With `cachesOnly` it
   * writes no sketch, for an index that processes share and that the caller writes.
   */
  update({ put = [], removed = [], vectorWrites = [] }: Update, { cachesOnly = false } = {}): Promise<void> {
    return this.#writeMutex.runExclusive(async () => {
      const signatures = new Map(put.flatMap(({ id, signature }) => (signature ? [[id, signature]] : [])));
      this.#snapshot.featureTables.invalidateIds(put.map(({ id }) => id));
      for (const write of vectorWrites) this.#snapshot.invalidateVectors(write.ids);
      // A caller's log of writes is pruned only when the index is saved.
      this.#unsavedCount += vectorWrites.length;
      if (!cachesOnly) {
        await this.#space.putImages(packKeys(put), false, signatures);
        await this.#recordChanges(put.length + (await this.#space.index.removeIds(removed)));
      }
      for (const [name, fused] of this.#fusedIndexes) {
        const written = vectorWrites.filter(({ set = name }) => set === name).flatMap(({ ids }) => ids);
        fused.markStale([...put.map(({ id }) => id), ...removed, ...written]);
      }
    });
  }

  /** The sketches and copy codes of stored images, which it does not add. */
  encodeImages(entries: readonly Entry[], background: boolean): ReturnType<SketchSpace['encodeImages']> {
    return this.#space.encodeImages(packKeys(entries), background);
  }

  /** Call it when a feature has changed without the image's content, as when its file has come back. */
  invalidateFeatureCache(): void {
    this.#snapshot = new Snapshot(this.#dependencies, this.#space, { scorers: this.#snapshot.scorers });
  }

  /** Call it when a vector set has been deleted, since another may get its name. */
  evictVectorSet(name: string): void {
    this.#fusedIndexes.delete(name);
  }

  /** The index whose sketches `measure` ranks by: this one, or under `auto:with=` a second one, built on first use. */
  async openFor({ extraVectorSet }: Measure): Promise<SearchIndex> {
    if (extraVectorSet === undefined) return this;
    const buildIndex = (entries: Entry[]): Promise<SearchIndex> =>
      SearchIndex.open({ ...this.#dependencies, createIndex: undefined, extraVectorSet, entries });
    return this.#fusedIndexes
      .getOrInsertComputed(extraVectorSet, () => new FusedIndex(() => this.getSnapshot(), buildIndex))
      .open();
  }

  /** Fits the projection to the present images. */
  refit(): Promise<void> {
    return this.#refitMutex.runExclusive(async () => {
      const space = await this.#fitSpace(true);
      await this.#writeMutex.runExclusive(() => this.#switchSpace(space));
    });
  }

  /** The projection and the sketches as they are now, in chunks for `open`. Each chunk is built when it is read, once. */
  save(): Iterable<Uint8Array> {
    this.#savedDigest = this.digest;
    this.#unsavedCount = 0;
    return saveSpace({ space: this.#space, changeCount: this.#changeCount });
  }

  async search(query: Query): Promise<MatchPage> {
    const index = query.measure.extraVectorSet ? await this.openFor(query.measure) : this;
    return searchPage(index.getSnapshot(), query, this.keypoints);
  }

  /** Whole rankings in the order of the queries, on all threads at low priority. */
  rankAll(batch: QueryBatch): Rankings {
    if (!batch.measure.extraVectorSet) return rankBatch(this.getSnapshot(), batch, this.keypoints);
    let rankings: Promise<Rankings> | undefined;
    const openRankings = async (): Promise<Rankings> =>
      rankBatch((await this.openFor(batch.measure)).getSnapshot(), batch, this.keypoints);
    async function* between(first: number, end: number): AsyncGenerator<Ranking> {
      yield* (await (rankings ??= openRankings())).between(first, end);
    }
    return { between, [Symbol.asyncIterator]: () => between(0, batch.queries.length) };
  }

  /** The collection as it is now, for work that takes several steps. */
  getSnapshot(): Snapshot {
    if (this.#snapshot.reader.revision !== this.#space.index.openReader().revision)
      this.#snapshot = new Snapshot(this.#dependencies, this.#space, this.#snapshot);
    return this.#snapshot;
  }

  async #recordChanges(count: number): Promise<void> {
    this.#changeCount += count;
    this.#unsavedCount += count;
    if (count > 0 && this.#space.sampleSize < MIN_STABLE_SAMPLE_SIZE)
      await this.#switchSpace(await this.#fitSpace(false));
  }

  /** A new space for the present images, or undefined if it would equal the one that serves. */
  async #fitSpace(background: boolean): Promise<SketchSpace | undefined> {
    const keys = await this.getSnapshot().reader.readKeys();
    const sample = await chooseSample(this.#dependencies.workerPool, keys, background);
    if (sample.digest === this.digest && !this.#space.index.needsCompaction) return undefined;
    const space = await SketchSpace.fit(this.#dependencies, sample, background);
    await space.syncImages(keys, background);
    return space;
  }

  async #switchSpace(space?: SketchSpace): Promise<void> {
    this.#changeCount = space ? await space.syncImages(await this.getSnapshot().reader.readKeys(), false) : 0;
    if (space) this.#snapshot = new Snapshot(this.#dependencies, space);
  }
}
