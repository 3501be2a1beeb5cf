import { findDuplicates } from '@kolmo/analysis';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { Job } from '../../platform/queue/job.js';
import { listImageFiles } from '../images/repository.js';
import type { JobKind } from '../jobs/kind.js';
import { writeReports } from '../jobs/report-repository.js';
import { asJobWork } from '../jobs/reporting.js';
import { replaceGroups } from './decision-repository.js';
import { distributeScan } from './scan-tasks.js';
import { createDuplicateSearch, type SearchServiceName, UNREAD_REASON } from './search.js';
import { replaceVariants } from './variant-repository.js';

/** Fingerprints are cached as they are made, so a scan that starts again after a crash decodes only the rest. */
export const duplicateScan: JobKind<object, SearchServiceName | 'tasks'> = {
  name: 'duplicates',
  role: 'curator',
  async run(services, job) {
    const { db } = services;
    const { collection } = job;
    const entries = await listImageFiles(db, collection.id);
    const images = new Map(entries.map((image) => [image.id, image]));
    const search = createDuplicateSearch(services, job, [{ collection, images: entries }]);
    const scan = await distributeScan(services, job, search);
    const { groups, variants, unread } = await asJobWork(scan.job, (options) =>
      findDuplicates(scan.search, options),
    );
    const contents = groups.map((group) => {
      const distances = new Map(group.map(({ id, distance }) => [images.get(id)!.hash, distance]));
      return [...distances].map(([hash, distance]) => ({ hash, distance }));
    });
    await db.prisma.$transaction(async (tx) => {
      await replaceGroups(tx, collection.id, contents);
      await replaceVariants(
        tx,
        collection.id,
        variants.map((ids) => ids.map((id) => images.get(id)!.hash)),
      );
      await writeReports(
        tx,
        job.id,
        'SKIPPED',
        unread.map((id) => ({ path: images.get(id)!.key, reason: UNREAD_REASON })),
      );
      // It throws if the job was cancelled meanwhile, and the old groups then stay.
      await job.progress({ done: entries.length, total: entries.length }, tx);
    });
    return { groups: groups.length, variants: variants.length };
  },
};

export function findLatestScan({ db }: Needs<'db'>, collectionId: number): Promise<Job | null> {
  return db.prisma.job.findFirst({
    where: { collectionId, kind: duplicateScan.name },
    orderBy: { id: 'desc' },
  });
}

/** A queued scan will include every current image, so it is reused. */
export async function startDuplicateScan(
  services: Needs<'db' | 'jobs'>,
  { id: collectionId }: Collection,
): Promise<Job> {
  const latest = await findLatestScan(services, collectionId);
  if (latest?.state === 'QUEUED') return latest;
  return services.jobs.add(duplicateScan, { collectionId, title: 'Find duplicates', input: {} });
}
