import { compareWithArchive } from '@kolmo/analysis';
import { KolmoError } from '@kolmo/core';
import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { Job } from '../../platform/queue/job.js';
import { listImageFiles } from '../images/repository.js';
import type { JobKind } from '../jobs/kind.js';
import { writeReports } from '../jobs/report-repository.js';
import { asJobWork } from '../jobs/reporting.js';
import { type ComparedCollections, replaceComparison } from './comparison-repository.js';
import { createDuplicateSearch, type SearchServiceName, UNREAD_REASON } from './search.js';

/** The job is visible to callers without access to the archive, so its title, progress and reports say nothing of it. */
export const comparisonJob: JobKind<{ archiveId: number }, SearchServiceName> = {
  name: 'comparison',
  role: 'curator',
  async run(services, job) {
    const { db } = services;
    const {
      collection,
      input: { archiveId },
    } = job;
    const archive = await db.prisma.collection.findFirst({ where: { id: archiveId, deletedAt: null } });
    if (!archive)
      throw new KolmoError('UNKNOWN_COLLECTION', 'The collection to compare with has been deleted.');
    const [incoming, archived] = await Promise.all(
      [collection.id, archiveId].map((id) => listImageFiles(db, id)),
    );
    const search = createDuplicateSearch(services, job, [
      { collection, images: incoming },
      { collection: archive, images: archived },
    ]);
    const archiveIds = new Set(archived.map(({ id }) => id));
    const { matches, newIds, unread } = await asJobWork(job, (options) =>
      compareWithArchive(search, archiveIds, options),
    );

    const hashes = new Map(search.entries.map(({ id, hash }) => [id, hash]));
    const contents = [
      ...newIds.map((id) => ({ hash: hashes.get(id)!, sourceHash: null, distance: null, isBetter: false })),
      ...matches.map(({ id, sourceId, distance, isBetter }) => ({
        hash: hashes.get(id)!,
        sourceHash: hashes.get(sourceId)!,
        distance,
        isBetter,
      })),
    ];
    const unreadIds = new Set(unread);
    const reports = incoming
      .filter(({ id }) => unreadIds.has(id))
      .map(({ key }) => ({ path: key, reason: UNREAD_REASON }));
    await db.prisma.$transaction(async (tx) => {
      const distinct = [...new Map(contents.map((content) => [content.hash, content])).values()];
      await replaceComparison(tx, { collectionId: collection.id, archiveId }, distinct);
      await writeReports(tx, job.id, 'SKIPPED', reports);
      await job.progress({ done: incoming.length, total: incoming.length }, tx);
    });
  },
};

export function findLatestComparison(
  { db }: Needs<'db'>,
  { collectionId, archiveId }: ComparedCollections,
): Promise<Job | null> {
  return db.prisma.job.findFirst({
    where: { collectionId, kind: comparisonJob.name, input: { path: ['archiveId'], equals: archiveId } },
    orderBy: { id: 'desc' },
  });
}

/** A queued comparison will include every current image, so it is reused. */
export async function startComparison(
  services: Needs<'db' | 'jobs'>,
  { id: collectionId, name }: Collection,
  { id: archiveId }: Collection,
): Promise<Job> {
  if (collectionId === archiveId)
    throw invalidInput(
      `Expected another collection than "${name}" for "against". findDuplicates finds the copies within one.`,
    );
  const latest = await findLatestComparison(services, { collectionId, archiveId });
  if (latest?.state === 'QUEUED') return latest;
  return services.jobs.add(comparisonJob, {
    collectionId,
    title: 'Compare with another collection',
    input: { archiveId },
  });
}
