/** Builds a new table on the shards. All workers share the load, and no process holds more than a batch of images. */
import { createTableName } from '@kolmo/index/pgvector';
import type { View } from '@kolmo/imaging';
import { MIN_STABLE_SAMPLE_SIZE, SAMPLE_SIZE, SearchIndex } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { ACTIVE_STATES, type JobContext, type JobName } from '../../platform/queue/job.js';
import type { BackfillDependency } from '../features/backfill.js';
import type { TaskKind } from '../jobs/kind.js';
import { listIdRanges, readEntryRange, readSampleEntries, type IdRange } from './entry-repository.js';
import { INDEX_JOB_NAME } from './revision-repository.js';
import { ShardedIndex } from './sharded-index.js';
import { createUncachedLoader } from './signature-cache.js';

export type ShardBuildDependency = BackfillDependency | 'shards' | 'workerPool';

/** A user's choice of kind, or an automatic build, which is skipped if another has already replaced `formerTable`. */
export type IndexJobInput = Pick<Collection, 'indexKind'> | { readonly formerTable: string | null };

export const INDEX_JOB: JobName<IndexJobInput> = { name: INDEX_JOB_NAME };

const IMAGES_PER_TASK = 4096;

/** After a build has failed or was cancelled, the next automatic one waits this long. */
const RETRY_DELAY_MS = 5 * 60_000;

/** The signatures that an index is built on. */
export interface SignatureSource {
  readonly view: View;
  readonly signatureKey: string;
}

interface LoadInput extends SignatureSource {
  readonly tableName: string;
  readonly range: IdRange;
}

function openTable(
  services: Needs<ShardBuildDependency>,
  { tableName, view, signatureKey }: Omit<LoadInput, 'range'>,
): Promise<ShardedIndex> {
  return ShardedIndex.open(services, tableName, createUncachedLoader(services, view, signatureKey));
}

/** Encodes a range of images and inserts them. Returns their number. */
export const shardLoadTask: TaskKind<unknown, LoadInput, number, ShardBuildDependency> = {
  name: 'shard-load',
  concurrency: 2,
  open(services, { collection }) {
    const tables = new Map<string, Promise<ShardedIndex>>();
    return Promise.resolve(async (input) => {
      const { index, table } = await tables.getOrInsertComputed(input.tableName, () =>
        openTable(services, input),
      );
      const entries = await readEntryRange(services.db, collection.id, input.range);
      await table.loadImages(await Array.fromAsync(index.encodeImages(entries, true)));
      return entries.length;
    });
  },
};

/**
 * Returns the name of a table with every write up to `collection.revision`. Returns null if there are too few images for
 * a stable projection: each write refits theirs, so they stay in memory.
 */
export async function buildOnShards(
  services: Needs<ShardBuildDependency | 'tasks'>,
  job: JobContext<unknown>,
  collection: Collection,
  source: SignatureSource,
): Promise<string | null> {
  const { db, shards, tasks, workerPool } = services;
  await shards.updateCoordinator();
  const sample = await readSampleEntries(db, collection.id, SAMPLE_SIZE);
  if (sample.length < MIN_STABLE_SAMPLE_SIZE) return null;
  await job.progress({ done: 0, total: collection.imageCount });
  const load = createUncachedLoader(services, source.view, source.signatureKey);
  const projection = await SearchIndex.fitProjection({ workerPool, load }, sample, collection.imageCount);
  const tableName = createTableName();
  await db.prisma.shardTable.create({ data: { name: tableName, collectionId: collection.id } });
  const table = await ShardedIndex.createTable(services, tableName, collection, projection);
  const ranges = await listIdRanges(db, collection.id, IMAGES_PER_TASK);
  const inputs = ranges.map((range) => ({ ...source, tableName, range }));
  let loadedCount = 0;
  for await (const count of tasks.distributeTasks(
    job,
    shardLoadTask,
    await shardLoadTask.open(services, job),
    inputs,
  ))
    await job.progress({ done: Math.min(collection.imageCount, (loadedCount += count)) });
  await table.finishLoad(job.signal);

  // The first query after the switch would otherwise wait for the writes that came during the build.
  const latest = await db.prisma.collection.findUniqueOrThrow({ where: { id: collection.id } });
  if (isSameIndex(latest, collection))
    await (await openTable(services, { ...source, tableName })).catchUp(latest, job.signal);
  return tableName;
}

/** False if a rebuild has switched the collection between the reads of these two rows. */
export function isSameIndex(a: Collection, b: Collection): boolean {
  const describe = ({ view, signatureKey, indexKind, shardTable }: Collection): string =>
    JSON.stringify([view, signatureKey, indexKind, shardTable]);
  return describe(a) === describe(b);
}

/** Queues a build on the shards, unless one is active or has just failed, or the collection is too small. */
export async function requestShardBuild(
  { db, jobs, shards }: Needs<'db' | 'jobs' | 'shards'>,
  { id: collectionId, shardTable }: Collection,
): Promise<void> {
  if (!shards.isConfigured) return;
  const where = { collectionId, kind: INDEX_JOB.name };
  const latest = await db.prisma.job.findFirst({ where, orderBy: { id: 'desc' } });
  if (latest && ACTIVE_STATES.includes(latest.state)) return;
  if (latest && latest.state !== 'SUCCEEDED' && Date.now() - Number(latest.finishedAt) < RETRY_DELAY_MS)
    return;
  const isTooSmall = async (): Promise<boolean> =>
    (await readSampleEntries(db, collectionId, MIN_STABLE_SAMPLE_SIZE)).length < MIN_STABLE_SAMPLE_SIZE;
  if (shardTable === null && (await isTooSmall())) return;
  await jobs.add(INDEX_JOB, {
    collectionId,
    title: 'Build the index on the shards',
    input: { formerTable: shardTable },
  });
}
