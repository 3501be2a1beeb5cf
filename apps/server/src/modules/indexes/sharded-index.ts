/**
 * A collection's index on the shards, which all processes share.
 *
 * A write commits to Kolmo's database alone. Whichever process next needs its revision replays the revision log into the
 * shards, each of which records how far it has got. So a shard that was down, or was restored from an older backup,
 * catches up in the same way.
 */
import { deserialize, serialize } from 'node:v8';
import { createOutdatedError, PgvectorIndex } from '@kolmo/index/pgvector';
import { isRefitDue, SearchIndex, type FeatureLoader } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Database } from '../../platform/database/database.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { findSliceEnd, pruneLog, readDelta } from './revision-repository.js';

/** How far a shard may fall behind and still catch up without a rebuild. */
const RETAINED_REVISIONS = 10_000;

/** The images of one transaction on the shards, unless one revision has more. */
const SLICE_SIZE = 2000;

export class ShardedIndex {
  private constructor(
    private readonly db: Database,
    readonly table: PgvectorIndex,
    readonly index: SearchIndex,
  ) {}

  /** An empty table `name` with the projection of `SearchIndex.fitProjection`, for a bulk load at `collection.revision`. */
  static createTable(
    { shards, workerPool }: Needs<'shards' | 'workerPool'>,
    name: string,
    { revision, imageCount }: Collection,
    projectionChunks: readonly Uint8Array[],
  ): Promise<PgvectorIndex> {
    const options = { revision, expectedSize: imageCount, metadata: serialize(projectionChunks) };
    return PgvectorIndex.create(shards.requireCluster(), workerPool, name, options);
  }

  static async open(
    { db, shards, workerPool }: Needs<'db' | 'shards' | 'workerPool'>,
    name: string,
    load: FeatureLoader,
  ): Promise<ShardedIndex> {
    const table = await PgvectorIndex.open(shards.requireCluster(), workerPool, name);
    await shards.updateCoordinator();
    const chunks = deserialize(await table.readMetadata()) as Uint8Array[];
    const index = await SearchIndex.restore({ workerPool, load, createIndex: () => table }, chunks);
    if (!index) throw createOutdatedError('Another version of Kolmo built the index on the shards.');
    return new ShardedIndex(db, table, index);
  }

  get needsRefit(): boolean {
    return isRefitDue(this.table.state.changeCount, this.table.size);
  }

  hasRevision(revision: number): boolean {
    return !this.table.isOutdated && this.table.state.revision >= revision;
  }

  /** Brings every shard to `collection.revision`. Throws SHARD_OUTDATED if only a rebuild can. */
  async catchUp(collection: Collection, signal?: AbortSignal): Promise<void> {
    const { db, table, index } = this;
    if (this.hasRevision(collection.revision) && table.state.maxRevision === collection.revision) return;
    await table.refresh();
    const { revision: firstRevision, maxRevision } = table.state;
    if (maxRevision > collection.revision) {
      const { revision } = await db.prisma.collection.findUniqueOrThrow({ where: { id: collection.id } });
      if (maxRevision > revision) {
        table.isOutdated = true;
        throw createOutdatedError('The shards have writes that the database lacks.');
      }
    }
    while (table.state.revision < collection.revision) {
      signal?.throwIfAborted();
      const baseRevision = table.state.revision;
      const revision = await findSliceEnd(db, collection, baseRevision, SLICE_SIZE);
      const delta = await readDelta(db, { ...collection, revision }, baseRevision);
      if (!delta) throw createOutdatedError('A shard is further behind than the revision log reaches.');
      await table.applyChanges(
        revision,
        await Array.fromAsync(index.encodeImages(delta.put, false)),
        delta.removed,
      );
    }
    // Opens the reader of this revision, which a later `refresh` cannot lower.
    index.getSnapshot();
    if (table.state.revision > firstRevision && collection.revision > RETAINED_REVISIONS)
      await pruneLog(db.prisma, collection.id, collection.revision - RETAINED_REVISIONS);
  }
}
