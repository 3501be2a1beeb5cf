import { KolmoError } from '@kolmo/core';
import { SearchIndex } from '@kolmo/search';
import { Mutex } from 'async-mutex';
import type { Collection, Prisma } from '../../generated/prisma/client.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { ACTIVE_STATES, type JobContext } from '../../platform/queue/job.js';
import { getView } from '../collections/view.js';
import { readEntries } from './entry-repository.js';
import type { IndexCache } from './index-cache.js';
import {
  saveIfUnchanged,
  switchIndex,
  takeSnapshot,
  tryWithRefitLock,
  type IndexSnapshot,
} from './saved-index-repository.js';
import {
  buildOnShards,
  isSameIndex,
  requestShardBuild,
  type ShardBuildDependency,
  type SignatureSource,
} from './shard-build.js';
import { SignatureCache, type SignatureMemory } from './signature-cache.js';

export type MaintainerDependency = ShardBuildDependency | 'jobs' | 'tasks';

/** What a rebuild changes. The rest stays as the collection has it. */
export type RebuildTarget = Partial<SignatureSource & Pick<Collection, 'indexKind'>>;

/** Refits, saves and rebuilds one collection's index. */
export class IndexMaintainer {
  readonly #services: Needs<MaintainerDependency>;
  readonly #cache: IndexCache;
  readonly #memory: SignatureMemory;
  readonly #refitMutex = new Mutex();

  constructor(services: Needs<MaintainerDependency>, cache: IndexCache, memory: SignatureMemory) {
    this.#services = services;
    this.#cache = cache;
    this.#memory = memory;
  }

  /** Fits the projection to the current images and saves the index. On the shards, it only queues a refit that is due. */
  async refit(): Promise<void> {
    for (let isDone = false; !isDone;) {
      const collection = await this.#cache.readCollection();
      if (collection.indexKind === 'SHARDS') return this.#maintainOnShards(collection);
      isDone = await this.#refitAndSave(collection, { force: true });
    }
  }

  /** Opens the index, and refits or saves it if needed. Returns false if it must be called again. */
  async maintain(): Promise<boolean> {
    const { db } = this.#services;
    const collection = await this.#cache.readCollection();
    if (collection.deletedAt) return true;
    // Without queries, an import sketches each image once, at its end.
    const where = { collectionId: collection.id, state: { in: ACTIVE_STATES } };
    if (!this.#cache.isOpen && (await db.prisma.job.count({ where })) > 0) return false;
    if (collection.indexKind === 'SHARDS') return this.#maintainOnShards(collection).then(() => true);
    const { index } = await this.#cache.open(collection);
    // It may decode for long, which must not delay refits. After a failure, the next search by keypoints repeats it.
    if (index.keypoints.isInUse)
      index.keypoints.open(index.getSnapshot(), { background: true }).catch(() => {});
    if (this.#cache.needsMaintenance)
      await tryWithRefitLock(db, collection.id, () => this.#refitAndSave(collection, { force: false }));
    return !this.#cache.needsMaintenance;
  }

  /** Builds an index for `target` while the current one serves, then switches atomically unless `job` has been stopped. */
  async rebuild(job: JobContext<unknown>, target: RebuildTarget): Promise<void> {
    for (let isSwitched = false; !isSwitched;) {
      const collection = await this.#cache.readCollection();
      const { view = getView(collection), signatureKey = collection.signatureKey } = target;
      const { indexKind = collection.indexKind } = target;
      const source = { view, signatureKey };
      const shardTable =
        indexKind === 'SHARDS' ? await buildOnShards(this.#services, job, collection, source) : null;
      const snapshot = shardTable ? undefined : await this.#buildInMemory(collection, source);
      const { imageCount } = collection;
      isSwitched = await switchIndex(this.#services.db, collection.id, {
        snapshot,
        data: { view: target.view as Prisma.InputJsonObject, signatureKey, indexKind, shardTable },
        isExpected: (current) => isSameIndex(current, collection),
        confirm: (tx) => job.progress({ done: imageCount, total: imageCount }, tx),
      });
    }
    await this.#cache.open(await this.#cache.readCollection());
  }

  async #buildInMemory(
    { id, revision, imageCount }: Collection,
    { view, signatureKey }: SignatureSource,
  ): Promise<IndexSnapshot> {
    checkLimit(imageCount, LIMITS.imagesPerCollection, 'images in a collection');
    const { db, workerPool } = this.#services;
    const load = new SignatureCache(this.#memory, () => imageCount).createLoader(
      this.#services,
      view,
      signatureKey,
    );
    return takeSnapshot(
      await SearchIndex.open({ workerPool, load, entries: await readEntries(db, id) }),
      revision,
    );
  }

  /** Applies the latest writes to the shards, and queues a build if one is due. The next query reports an outage. */
  async #maintainOnShards(collection: Collection): Promise<void> {
    let needsBuild = collection.shardTable === null;
    try {
      if (!needsBuild) needsBuild = (await this.#cache.open(collection)).sharded?.needsRefit === true;
    } catch (error) {
      if (!(error instanceof KolmoError)) throw error;
      needsBuild = error.code === 'SHARD_OUTDATED';
    }
    if (needsBuild) await requestShardBuild(this.#services, collection);
  }

  /** Returns false if another index has replaced this one meanwhile. */
  #refitAndSave(collection: Collection, { force }: { force: boolean }): Promise<boolean> {
    return this.#refitMutex.runExclusive(async () => {
      const open = await this.#cache.open(collection);
      if (open.sharded) return false;
      if (force || open.index.needsRefit) await open.index.refit();
      return this.#cache.saveIfDirty(open, (expected, snapshot) =>
        saveIfUnchanged(this.#services.db, expected, snapshot),
      );
    });
  }
}
