import { KolmoError } from '@kolmo/core';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext } from '../../platform/queue/job.js';
import { withWriteLock } from '../collections/write-lock.js';
import type { Change } from '../images/change.js';
import { IndexCache, type CacheDependency, type OpenIndex } from './index-cache.js';
import { IndexMaintainer, type MaintainerDependency, type RebuildTarget } from './index-maintainer.js';
import { commitChange } from './index-writer.js';
import { createSignatureMemory } from './signature-cache.js';

/** Coalesces a burst of writes into one refit. */
const MAINTENANCE_DELAY_MS = 1000;

interface IndexEntry {
  readonly cache: IndexCache;
  readonly maintainer: IndexMaintainer;
  /** The timer of the next maintenance run, or null while one is running. */
  timer?: NodeJS.Timeout | null;
  /** Set when a query has requested the next run. Writes then do not postpone it. */
  isUrgent?: boolean;
  /** Set when a write has committed since the latest run began, which may have missed it. */
  hasNewWrite?: boolean;
}

/** The indexes of this process, by collection id. */
export class Indexes {
  readonly #services: Needs<CacheDependency | MaintainerDependency>;
  readonly #memory = createSignatureMemory();
  readonly #entries = new Map<number, IndexEntry>();
  /** Set in a process that answers queries. A worker opens an index only for a job. */
  #isServing = false;

  constructor(services: Needs<CacheDependency | MaintainerDependency>) {
    this.#services = services;
  }

  /** The index, with every write up to `collection.revision` and all of this process's. */
  open(collection: Pick<Collection, 'id' | 'revision'>): Promise<OpenIndex> {
    return this.#getEntry(collection.id).cache.open(collection);
  }

  /** Every write of images or vectors goes through this. A search that starts after it resolves sees the change. */
  write<Result>(id: number, work: (change: Change) => Promise<Result>): Promise<Result> {
    const entry = this.#getEntry(id);
    return withWriteLock(this.#services.db, id, async () => {
      const { change, result } = await commitChange(this.#services.db, id, work);
      await entry.cache.notifyCommit(change);
      entry.hasNewWrite = true;
      // For an index that is not open, debounce until writes pause, so that each image is sketched once.
      if (!entry.cache.isOpen && !entry.isUrgent) entry.timer?.refresh();
      this.#scheduleMaintenance(entry);
      return result;
    });
  }

  refit(id: number): Promise<void> {
    return this.#getEntry(id).maintainer.refit();
  }

  rebuild(job: JobContext<unknown>, target: RebuildTarget): Promise<void> {
    return this.#getEntry(job.collection.id).maintainer.rebuild(job, target);
  }

  unload(id: number): Promise<void> {
    return this.#getEntry(id).cache.unload();
  }

  /** Opens each collection's index ahead of its first query, and enables maintenance. */
  async openAll(stop: AbortSignal): Promise<void> {
    this.#isServing = true;
    await this.synchronise(stop);
    const where = { deletedAt: null, vectorSets: { some: {} } };
    for (const collection of await this.#services.db.prisma.collection.findMany({ where })) {
      if (stop.aborted) return;
      await (await this.#openAhead(collection))?.vectors.preload(stop);
    }
  }

  /** Applies other processes' writes to the indexes, so that no query has to wait for that. */
  async synchronise(stop?: AbortSignal): Promise<void> {
    if (!this.#isServing) return;
    const { prisma } = this.#services.db;
    const collections = await prisma.collection.findMany({
      where: { deletedAt: null, OR: [{ indexParts: { some: {} } }, { shardTable: { not: null } }] },
    });
    for (const collection of collections) {
      if (stop?.aborted || !this.#isServing) return;
      await this.#openAhead(collection);
    }
    for (const [id, { cache }] of [...this.#entries]) {
      if (!cache.isOpen || collections.some((collection) => collection.id === id)) continue;
      if ((await prisma.collection.count({ where: { id, deletedAt: null } })) === 0) await cache.unload();
    }
  }

  async close(): Promise<void> {
    this.#isServing = false;
    for (const { timer } of this.#entries.values()) clearTimeout(timer ?? undefined);
    for (const { cache } of this.#entries.values()) await cache.unload();
  }

  /** A failed shard must not keep the other collections from opening. Its queries report the error. */
  #openAhead(collection: Collection): Promise<OpenIndex | undefined> {
    return this.open(collection).catch((error: unknown) => {
      if (collection.indexKind === 'SHARDS' && error instanceof KolmoError) return undefined;
      throw error;
    });
  }

  #getEntry(id: number): IndexEntry {
    return this.#entries.getOrInsertComputed(id, () => {
      const cache = new IndexCache(this.#services, id, this.#memory, () => {
        entry.isUrgent = true;
        this.#scheduleMaintenance(entry);
      });
      const entry: IndexEntry = {
        cache,
        maintainer: new IndexMaintainer(this.#services, cache, this.#memory),
      };
      return entry;
    });
  }

  #scheduleMaintenance(entry: IndexEntry): void {
    if (this.#isServing && entry.timer === undefined)
      entry.timer = setTimeout(() => void this.#runMaintenance(entry), MAINTENANCE_DELAY_MS).unref();
  }

  async #runMaintenance(entry: IndexEntry): Promise<void> {
    entry.timer = null;
    entry.isUrgent = entry.hasNewWrite = false;
    const isDone = await entry.maintainer.maintain().catch((err: unknown) => {
      if (this.#isServing) this.#services.log.error({ err }, 'A refit failed. The next write retries it.');
      return true;
    });
    entry.timer = undefined;
    if (!isDone || entry.hasNewWrite) this.#scheduleMaintenance(entry);
  }
}

declare module '../../platform/dependencies/dependencies.js' {
  interface Services {
    readonly indexes: Indexes;
  }
}
