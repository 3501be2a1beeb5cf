import { dropTable } from '@kolmo/index/pgvector';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { requestShardBuild } from './shard-build.js';
import { markUnusedTables } from './shard-table-repository.js';

/** How long the queries that began before a switch may still read the former table. */
const GRACE_PERIOD_MS = 10 * 60_000;

/** Queues the builds that are due, as after a restore, and drops the tables that no collection and no job uses. */
export async function maintainShards(services: Needs<'db' | 'jobs' | 'shards'>): Promise<void> {
  const { db, shards } = services;
  if (!shards.isConfigured) return;
  const where = { indexKind: 'SHARDS', shardTable: null, deletedAt: null } as const;
  for (const collection of await db.prisma.collection.findMany({ where }))
    await requestShardBuild(services, collection);

  await markUnusedTables(db);
  const unusedSince = { lt: new Date(Date.now() - GRACE_PERIOD_MS) };
  for (const { name } of await db.prisma.shardTable.findMany({ where: { unusedSince } })) {
    await dropTable(shards.requireCluster(), name);
    await db.prisma.shardTable.deleteMany({ where: { name } });
  }
}
