import { KolmoError, splitIntoBatches } from '@kolmo/core';
import type { View } from '@kolmo/imaging';
import { signatureMeasure } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Database } from '../../platform/database/database.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { ACTIVE_STATES, type Job, type JobContext } from '../../platform/queue/job.js';
import { getView, isOutdated } from '../collections/view.js';
import { createBackfillTask, type BackfillDependency } from '../features/backfill.js';
import { startImport } from '../imports/import-job.js';
import { markMissing } from '../imports/repository.js';
import { createOfflineError, isOnline } from '../imports/roots.js';
import { listIdRanges, readEntryRange } from '../indexes/entry-repository.js';
import { REBUILD_JOB_NAME } from '../indexes/revision-repository.js';
import type { JobKind } from '../jobs/kind.js';
import { writeReports } from '../jobs/report-repository.js';

const BATCH_SIZE = 128;
const IMAGES_PER_LISTING = 65_536;
const UNAVAILABLE =
  'The file is gone or has changed. The image is marked as missing, and is searched by its former signature until an import finds the file.';

export const signatureTask = createBackfillTask(
  'signature-batch',
  signatureMeasure,
  ({ input }) => (input as { view: View }).view,
);

/** Extracts every signature under a view with the current version, then switches the collection to them. */
export const rebuildJob: JobKind<{ view: View }, BackfillDependency | 'indexes' | 'jobs' | 'tasks'> = {
  name: REBUILD_JOB_NAME,
  role: 'curator',
  findObsolescence: findNewerRebuild,
  async run(services, job) {
    const { db, indexes } = services;
    const { view } = job.input;
    const collectionId = job.collection.id;
    // A retry can be queued concurrently with a newer `setView`.
    const reason = await findNewerRebuild(db, { id: job.id, collectionId });
    if (reason) throw new KolmoError('WRONG_JOB_STATE', reason);
    await db.prisma.fileReport.deleteMany({ where: { jobId: job.id } });
    await job.progress({ done: 0, total: job.collection.imageCount });
    const extractLocally = await signatureTask.open(services, job);
    for (const range of await listIdRanges(db, collectionId, IMAGES_PER_LISTING)) {
      const ids = (await readEntryRange(db, collectionId, range)).map(({ id }) => id);
      const batches = [...splitIntoBatches(ids, BATCH_SIZE)];
      let batchIndex = 0;
      for await (const unreadIds of services.tasks.distributeTasks(
        job,
        signatureTask,
        extractLocally,
        batches,
      )) {
        // Another process may not see the files.
        if (unreadIds.length > 0) await reportMissing(services, job, await extractLocally(unreadIds));
        await job.progress({ done: { increment: batches[batchIndex++].length } });
      }
    }
    await indexes.rebuild(job, { view, signatureKey: signatureMeasure.feature.key });
    if (view.stacks !== getView(job.collection).stacks) await importSources(services, job.collection);
  },
};

async function reportMissing(
  services: Needs<'db' | 'indexes'>,
  job: JobContext<unknown>,
  ids: number[],
): Promise<void> {
  const { db, indexes } = services;
  const images = await db.prisma.image.findMany({
    where: { id: { in: ids } },
    select: { key: true, sourceId: true },
  });
  if (images.length === 0) return;
  await requireOnline(
    services,
    images.flatMap(({ sourceId }) => sourceId ?? []),
  );
  await indexes.write(job.collection.id, (change) => markMissing(change, { ids }));
  await writeReports(
    db.prisma,
    job.id,
    'SKIPPED',
    images.map(({ key }) => ({ path: key, reason: UNAVAILABLE })),
  );
}

/** An import replaces each stack with its pages, or the reverse. */
async function importSources(services: Needs<'db' | 'jobs'>, collection: Collection): Promise<void> {
  const where = { collectionId: collection.id, removedAt: null };
  for (const { path } of await services.db.prisma.source.findMany({ where, orderBy: { id: 'asc' } }))
    await startImport(services, collection, { path });
}

/** A rebuild fails if a whole source is offline, since it is better repeated when the source is back. */
async function requireOnline({ db }: Needs<'db'>, sourceIds: number[]): Promise<void> {
  if (sourceIds.length === 0) return;
  for (const { path } of await db.prisma.source.findMany({
    where: { id: { in: [...new Set(sourceIds)] } },
  })) {
    if (!(await isOnline(path))) throw createOfflineError(path);
  }
}

async function findNewerRebuild(
  db: Database,
  { id, collectionId }: Pick<Job, 'id' | 'collectionId'>,
): Promise<string | undefined> {
  const count = await db.prisma.job.count({ where: { collectionId, kind: rebuildJob.name, id: { gt: id } } });
  return count > 0
    ? 'A newer rebuild has replaced this one. To use its view, set that view again.'
    : undefined;
}

export async function startRebuild({ jobs }: Needs<'jobs'>, { id }: Collection, view: View): Promise<Job> {
  await jobs.cancel({ collectionId: id, kind: rebuildJob.name });
  return jobs.add(rebuildJob, { collectionId: id, title: 'Rebuild the signatures', input: { view } });
}

export async function rebuildIfOutdated(
  services: Needs<'db' | 'jobs'>,
  collection: Collection,
): Promise<void> {
  if (!isOutdated(collection)) return;
  const where = { collectionId: collection.id, kind: rebuildJob.name, state: { in: ACTIVE_STATES } };
  if ((await services.db.prisma.job.count({ where })) === 0)
    await startRebuild(services, collection, getView(collection));
}
