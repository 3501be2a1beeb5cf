import type { Collection } from '../../generated/prisma/client.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { Job } from '../../platform/queue/job.js';
import { INDEX_JOB, type IndexJobInput } from '../indexes/shard-build.js';
import type { JobKind } from '../jobs/kind.js';

/** Builds a collection's index from its stored signatures, in memory or on the shards, and switches to it. */
export const indexJob: JobKind<IndexJobInput, 'indexes'> = {
  name: INDEX_JOB.name,
  role: 'admin',
  async findObsolescence(db, { id, collectionId }) {
    const count = await db.prisma.job.count({
      where: { collectionId, kind: INDEX_JOB.name, id: { gt: id } },
    });
    return count > 0 ? 'A newer build of the index has replaced this one.' : undefined;
  },
  async run({ indexes }, job) {
    const { input, collection } = job;
    if ('indexKind' in input) await indexes.rebuild(job, input);
    else if (collection.indexKind === 'SHARDS' && collection.shardTable === input.formerTable)
      await indexes.rebuild(job, {});
  },
};

export async function startIndexMove(
  { jobs, shards }: Needs<'jobs' | 'shards'>,
  { id: collectionId, imageCount }: Collection,
  indexKind: Collection['indexKind'],
): Promise<Job> {
  if (indexKind === 'SHARDS') shards.requireCluster();
  else checkLimit(imageCount, LIMITS.imagesPerCollection, 'images in a collection');
  await jobs.cancel({ collectionId, kind: indexJob.name });
  const title = `Build the index ${indexKind === 'SHARDS' ? 'on the shards' : 'in memory'}`;
  return jobs.add(indexJob, { collectionId, title, input: { indexKind } });
}
