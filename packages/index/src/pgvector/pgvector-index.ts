/**
 * Sketches in PostgreSQL, hash-partitioned by image id over several servers and searched by pgvector's HNSW graphs.
 *
 * Any number of processes share one index without a lock. A write has a revision, and is one transaction on each shard,
 * which skips a revision that it already has. A reader sees the rows of the highest revision that all shards have. So
 * a write that reached only some shards is not visible yet, and repeating it completes it.
 */
import { KolmoError } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import type { ImageKeys } from '../model/keys.js';
import type { Sketches } from '../model/sketch.js';
import type { VectorIndex } from '../model/vector-index.js';
import { COORDINATOR, createOutdatedError, mapShards, type ShardCluster } from './cluster.js';
import { PgvectorReader } from './reader.js';
import { createSecondaryIndexes, createTable, type TableOptions } from './schema.js';
import { TableSnapshot, type TableVersion } from './snapshot.js';
import {
  applyWrite,
  groupByShard,
  loadRows,
  STATE_COLUMNS,
  type EncodedBatch,
  type ShardState,
} from './writes.js';

/** Up to a million images, as many as `CopyIndex` has. With more than `max`, its probes would miss too many copies. */
const BUCKET_BITS = { min: 8, max: 24 };

export interface CreateOptions extends Partial<Pick<TableOptions, 'revision' | 'metadata'>> {
  /** How many images the bulk load will add. */
  readonly expectedSize?: number;
}

interface IndexState extends TableVersion {
  readonly size: number;
  readonly changeCount: number;
  /** The revision of the shard that is furthest ahead. */
  readonly maxRevision: number;
}

function combineStates(name: string, shards: readonly ShardState[]): IndexState {
  const revisions = shards.map(({ revision }) => revision);
  return {
    name,
    shardCount: shards.length,
    bucketBits: shards[0].bucketBits,
    revision: Math.min(...revisions),
    maxRevision: Math.max(...revisions),
    size: shards.reduce((sum, { size }) => sum + size, 0),
    changeCount: shards.reduce((sum, { changeCount }) => sum + changeCount, 0),
  };
}

async function readState(cluster: ShardCluster, name: string): Promise<IndexState> {
  const readShardState = async (shard: number): Promise<ShardState> => {
    const statement = `SELECT ${STATE_COLUMNS} FROM kolmo_shard.index_state WHERE name = $1`;
    const [state] = await cluster.query<ShardState>(shard, statement, [name]);
    if (!state) throw createOutdatedError(`Shard ${shard} lacks the index.`);
    if (state.shard === shard && state.shardCount <= cluster.shardCount) return state;
    throw new KolmoError(
      'SHARD_UNAVAILABLE',
      `Entry ${shard} of the ${cluster.shardCount} in KOLMO_SHARD_URLS holds shard ${state.shard} of ${state.shardCount}, counted from 0. Restore the former list, or rebuild the index with setIndexKind.`,
    );
  };
  const first = await readShardState(COORDINATOR);
  const shards = await mapShards(first.shardCount, async (shard) =>
    shard === COORDINATOR ? first : readShardState(shard),
  );
  return combineStates(name, shards);
}

export class PgvectorIndex implements VectorIndex {
  /** Set when a read has found that a shard lacks data. `refresh` resets it. */
  isOutdated = false;
  #state: IndexState;
  #reader?: PgvectorReader;

  private constructor(
    private readonly cluster: ShardCluster,
    private readonly workerPool: WorkerPool,
    state: IndexState,
  ) {
    this.#state = state;
  }

  /** Creates the table `name` on all shards. Fill it with `loadImages`, and then call `finishLoad`. */
  static async create(
    cluster: ShardCluster,
    workerPool: WorkerPool,
    name: string,
    { revision = 0, expectedSize = 0, metadata = new Uint8Array() }: CreateOptions = {},
  ): Promise<PgvectorIndex> {
    const bucketBits = Math.max(
      BUCKET_BITS.min,
      Math.min(BUCKET_BITS.max, Math.ceil(Math.log2(expectedSize))),
    );
    await createTable(cluster, name, { revision, bucketBits, metadata });
    return PgvectorIndex.open(cluster, workerPool, name);
  }

  /** Throws SHARD_OUTDATED if a shard lacks the table `name`. */
  static async open(cluster: ShardCluster, workerPool: WorkerPool, name: string): Promise<PgvectorIndex> {
    return new PgvectorIndex(cluster, workerPool, await readState(cluster, name));
  }

  get state(): IndexState {
    return this.#state;
  }

  get size(): number {
    return this.#state.size;
  }

  get needsCompaction(): boolean {
    return this.#state.changeCount > this.size;
  }

  /** The shards allocate their own space. */
  reserve(): void {}

  async readMetadata(): Promise<Uint8Array> {
    const statement = 'SELECT metadata FROM kolmo_shard.index_state WHERE name = $1';
    const [row] = await this.cluster.query<{ metadata: Buffer }>(COORDINATOR, statement, [this.#state.name]);
    if (!row) throw createOutdatedError(`Shard ${COORDINATOR} lacks the index.`);
    return row.metadata;
  }

  /** Reads the state of the shards, which other processes change too. */
  async refresh(): Promise<void> {
    this.#state = await readState(this.cluster, this.#state.name);
    this.isOutdated = false;
  }

  /** A part of the bulk load, which any process may run, and repeat. */
  async loadImages(batches: readonly EncodedBatch[]): Promise<void> {
    const groups = await groupByShard(this.cluster, this.#state, batches);
    await mapShards(groups.length, (shard) =>
      this.cluster.runTransaction(shard, (client) => loadRows(client, this.#state.name, groups[shard])),
    );
  }

  async finishLoad(signal?: AbortSignal): Promise<void> {
    await createSecondaryIndexes(this.cluster, this.#state.name, this.#state.bucketBits, signal);
    await this.refresh();
  }

  /** Advances to `revision`. `batches` and `removedIds` must hold every change since `state.revision`, each id once. */
  async applyChanges(
    revision: number,
    batches: readonly EncodedBatch[],
    removedIds: readonly number[],
  ): Promise<void> {
    const { name, revision: baseRevision } = this.#state;
    const groups = await groupByShard(this.cluster, this.#state, batches);
    const shards = await mapShards(groups.length, (shard) =>
      this.cluster.runTransaction(shard, (client) =>
        applyWrite(client, name, { baseRevision, revision, images: groups[shard], removedIds }),
      ),
    );
    this.#state = combineStates(name, shards);
  }

  putSketches(keys: ImageKeys, sketches: Sketches): Promise<void> {
    return this.applyChanges(this.#state.revision + 1, [{ keys, sketches }], []);
  }

  async removeIds(ids: Iterable<number>): Promise<number> {
    const { size, revision } = this.#state;
    await this.applyChanges(revision + 1, [], [...ids]);
    return size - this.size;
  }

  openReader(): PgvectorReader {
    // The revision falls if a shard has lost commits, and a reader must then fail instead of omitting them.
    if (!this.#reader || this.#reader.revision < this.#state.revision) {
      const snapshot = new TableSnapshot(this.cluster, this.#state, () => (this.isOutdated = true));
      this.#reader = new PgvectorReader(this.workerPool, snapshot, this.size);
    }
    return this.#reader;
  }

  /** The one chunk refers to the present revision of the table, whose rows stay on the shards. */
  exportChunks(): Iterable<Uint8Array> {
    return [Buffer.from(JSON.stringify(this.#state))];
  }

  importChunk(chunk: Uint8Array): Promise<void> {
    this.#state = JSON.parse(new TextDecoder().decode(chunk)) as IndexState;
    this.#reader = undefined;
    return Promise.resolve();
  }
}
