/**
 * One collection's index in this process's memory.
 *
 * A query reads the collection's row first, and waits until the cache has reached that `revision`: by replaying the
 * revision log, or by loading the saved index when the log is too short or another process has saved another
 * projection. Correct results therefore depend on no notification, on any replica.
 *
 * For an index on the shards, it holds only the projection and the caches, and also waits until the shards have that revision.
 */
import { KolmoError } from '@kolmo/core';
import type { View } from '@kolmo/imaging';
import type { FeatureLoader, KeypointSpace, SearchIndex } from '@kolmo/search';
import { Mutex } from 'async-mutex';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { getView, isSameView } from '../collections/view.js';
import type { Change } from '../images/change.js';
import { FilterCache } from './filter-cache.js';
import { getChangedIds, readDelta, type Delta } from './revision-repository.js';
import { openSaved, takeSnapshot, type IndexSnapshot } from './saved-index-repository.js';
import { ShardedIndex } from './sharded-index.js';
import { SignatureCache, type SignatureMemory } from './signature-cache.js';
import { VectorSpaces } from './vector-spaces.js';

export type CacheDependency =
  'analyser' | 'backgroundAnalyser' | 'db' | 'log' | 'shards' | 'storage' | 'uploads' | 'workerPool';

/** Until its table on the shards has been built, a collection of up to this size is searched in memory. */
const MAX_INTERIM_IMAGES = 100_000;

export interface OpenIndex {
  readonly index: SearchIndex;
  /** Set if `index` is on the shards. */
  readonly sharded?: ShardedIndex;
  /** An uploaded example must be analysed under this view. */
  readonly view: View;
  readonly load: FeatureLoader;
  readonly filters: FilterCache;
  readonly vectors: VectorSpaces;
}

export class IndexCache {
  readonly #services: Needs<CacheDependency>;
  readonly #collectionId: number;
  readonly #memory: SignatureMemory;
  readonly #requestMaintenance: () => void;
  /** Guards the fields below. */
  readonly #mutex = new Mutex();
  /** The cache includes every change up to this revision. */
  #revision = -1;
  /** The collection's row at the last synchronisation. */
  #collection?: Collection;
  #signatures: SignatureCache;
  #open?: OpenIndex;
  /** Outlives `#open`, which another process's refit replaces. */
  #keypoints?: { space: KeypointSpace; view: View };
  /** Set while the saved index plus the log would not reproduce the open index. */
  #isDirty = false;
  /** The newest revision that this process has written. */
  #writtenRevision = -1;

  constructor(
    services: Needs<CacheDependency>,
    collectionId: number,
    memory: SignatureMemory,
    requestMaintenance: () => void,
  ) {
    this.#services = services;
    this.#collectionId = collectionId;
    this.#memory = memory;
    this.#requestMaintenance = requestMaintenance;
    this.#signatures = this.#createSignatureCache();
  }

  get isOpen(): boolean {
    return this.#open !== undefined;
  }

  get needsMaintenance(): boolean {
    if (!this.#open) return false;
    const { index, sharded } = this.#open;
    return sharded ? sharded.needsRefit : this.#isDirty || index.needsRefit || index.needsSave;
  }

  /** The index, with every write up to `revision` and all of this process's. */
  async open({ revision }: Pick<Collection, 'revision'>): Promise<OpenIndex> {
    const minRevision = Math.max(revision, this.#writtenRevision);
    const getIfCurrent = (): OpenIndex | undefined =>
      this.#revision >= minRevision && this.#open?.sharded?.hasRevision(minRevision) !== false
        ? this.#open
        : undefined;
    return getIfCurrent() ?? this.#mutex.runExclusive(() => getIfCurrent() ?? this.#synchronise());
  }

  /** Applies this process's committed `change`. A busy cache does not delay the writer; it reads the log later. */
  async notifyCommit(change: Change): Promise<void> {
    this.#writtenRevision = change.collection.revision;
    if (!this.#mutex.isLocked()) {
      await this.#mutex
        .runExclusive(() => this.#applyLocalChange(change))
        .catch((err: unknown) =>
          this.#services.log.error({ err }, 'An index update failed. The next query retries it.'),
        );
    }
  }

  /** Calls `save` if `open` has unsaved state. Returns false if `open` has been replaced or `save` declines. */
  async saveIfDirty(
    open: OpenIndex,
    save: (collection: Collection, snapshot: IndexSnapshot) => Promise<boolean>,
  ): Promise<boolean> {
    const pending = await this.#mutex.runExclusive(() => {
      if (open !== this.#open || !(this.#isDirty ||= open.index.needsSave)) return undefined;
      return { collection: this.#collection!, snapshot: takeSnapshot(open.index, this.#revision) };
    });
    if (!pending) return open === this.#open;
    const isSaved = await save(pending.collection, pending.snapshot);
    if (isSaved && open === this.#open) this.#isDirty = false;
    await this.open(await this.readCollection());
    return isSaved;
  }

  /** Frees the memory. The index opens again on demand. */
  unload(): Promise<void> {
    return this.#mutex.runExclusive(() => {
      this.#keypoints = undefined;
      this.#reset(-1);
    });
  }

  readCollection(): Promise<Collection> {
    return this.#services.db.prisma.collection.findUniqueOrThrow({ where: { id: this.#collectionId } });
  }

  async #synchronise(): Promise<OpenIndex> {
    const collection = await this.readCollection();
    try {
      const open = await this.#updateCaches(collection);
      await open.sharded?.catchUp(collection);
      if (this.needsMaintenance) this.#requestMaintenance();
      return open;
    } catch (error) {
      if (error instanceof KolmoError && error.code === 'SHARD_OUTDATED') this.#requestMaintenance();
      throw error;
    }
  }

  async #updateCaches(collection: Collection): Promise<OpenIndex> {
    const { revision, savedDigest, shardTable } = collection;
    if (collection.indexKind === 'SHARDS' && !shardTable && collection.imageCount > MAX_INTERIM_IMAGES) {
      this.#reset(-1);
      this.#services.shards.requireCluster();
      throw new KolmoError(
        'INDEX_BUILDING',
        'The collection has no index on the shards yet. Search again when its job "index" has succeeded.',
      );
    }
    const canReplay =
      this.#open &&
      this.#collection?.shardTable === shardTable &&
      [this.#collection.savedDigest, this.#open.index.digest].includes(savedDigest);
    const delta = canReplay ? await readDelta(this.#services.db, collection, this.#revision) : undefined;
    if (delta) await this.#applyDelta(delta, revision);
    else if (this.#open || this.#revision !== revision) this.#reset(revision);
    if (!this.#open) {
      const view = getView(collection);
      const load = this.#signatures.createLoader(this.#services, view, collection.signatureKey);
      const sharded = shardTable ? await ShardedIndex.open(this.#services, shardTable, load) : undefined;
      const { index, isReplayed } = sharded
        ? { index: sharded.index, isReplayed: true }
        : await openSaved(this.#services, collection, load);
      this.#isDirty = !isReplayed;
      if (this.#keypoints && isSameView(this.#keypoints.view, view)) index.keypoints = this.#keypoints.space;
      this.#keypoints = { space: index.keypoints, view };
      const vectors = new VectorSpaces(this.#services, collection.id, index);
      this.#open = { index, sharded, view, load, filters: new FilterCache(), vectors };
    }
    this.#collection = collection;
    return this.#open;
  }

  /** Reads neither the log nor the signatures, and caches the signatures for an index that is not open yet. */
  async #applyLocalChange({
    collection,
    put,
    removed,
    vectorWrites,
    featuresChanged,
  }: Change): Promise<void> {
    if (this.#revision !== collection.revision - 1) {
      if (this.#open) return;
      this.#reset(collection.revision - 1);
    }
    const entries = put.map(({ id, hash, signature, view }) => ({
      id,
      hash,
      signature: view && isSameView(view, getView(collection)) ? signature : undefined,
    }));
    await this.#applyDelta({ put: entries, removed, vectorWrites, featuresChanged }, collection.revision);
  }

  async #applyDelta(delta: Delta, revision: number): Promise<void> {
    for (const { id, signature } of delta.put) this.#signatures.set(id, signature);
    if (this.#open) {
      const { index, sharded, filters, vectors } = this.#open;
      await index.update(delta, { cachesOnly: sharded !== undefined });
      vectors.applyDelta(delta);
      filters.markStale(getChangedIds(delta));
      if (delta.featuresChanged) {
        index.invalidateFeatureCache();
        filters.clear();
      }
    }
    this.#revision = revision;
  }

  #reset(revision: number): void {
    this.#revision = revision;
    this.#open = undefined;
    this.#signatures = this.#createSignatureCache();
  }

  #createSignatureCache(): SignatureCache {
    return new SignatureCache(this.#memory, () => this.#collection?.imageCount ?? 0);
  }
}
