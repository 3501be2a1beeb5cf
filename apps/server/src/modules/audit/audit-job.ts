import { inspectionMeasure } from '@kolmo/imaging';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { backfillFeature, createBackfillTask, needsBackfillJob } from '../features/backfill.js';
import type { JobKind } from '../jobs/kind.js';
import { startUnlessActive, waitForYoungJob } from '../jobs/on-demand.js';
import { updateAudit, type AuditDependency } from './update.js';

/** A request audits a collection of up to this many images itself, and a larger one after at most so many revisions. */
const INLINE = { imageCount: 10_000, revisionCount: 20 };

export const inspectionTask = createBackfillTask('inspection-batch', inspectionMeasure);

export const auditJob: JobKind<object, AuditDependency | 'tasks'> = {
  name: 'audit',
  role: 'curator',
  async run(services, job) {
    await backfillFeature(services, job, inspectionTask);
    const collection = await services.db.prisma.collection.findUniqueOrThrow({
      where: { id: job.collection.id },
    });
    await updateAudit(services, collection, { background: true, signal: job.signal });
  },
};

/**
 * Call it before reading inspections. It leaves much work to a job, and waits for that only for a while, so some images
 * may still lack theirs. It returns the collection as it is afterwards.
 */
export async function prepareAudit(
  services: Needs<AuditDependency | 'jobs'>,
  collection: Collection,
): Promise<Collection> {
  const { prisma } = services.db;
  const { id, revision, imageCount } = collection;
  const audit = await prisma.audit.findUnique({ where: { collectionId: id } });
  if (audit && audit.revision >= revision) return collection;
  const isSmall =
    imageCount <= INLINE.imageCount || (audit && revision - audit.revision <= INLINE.revisionCount);
  if (isSmall && !(await needsBackfillJob(services, collection, inspectionMeasure)))
    await updateAudit(services, collection);
  else await waitForYoungJob(services, await startUnlessActive(services, auditJob, id, 'Audit images'));
  return prisma.collection.findUniqueOrThrow({ where: { id } });
}
