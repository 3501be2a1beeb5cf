/** Extracts and stores the keypoints of a collection's images. Each process builds its index from those. */
import { keypointMeasure } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { Job } from '../../platform/queue/job.js';
import { backfillFeature, createBackfillTask, type BackfillDependency } from '../features/backfill.js';
import type { JobKind } from '../jobs/kind.js';
import { startUnlessActive } from '../jobs/on-demand.js';

export const keypointTask = createBackfillTask('keypoints-batch', keypointMeasure);

export const keypointJob: JobKind<object, BackfillDependency | 'tasks'> = {
  name: 'keypoints',
  role: 'curator',
  run: (services, job) => backfillFeature(services, job, keypointTask),
};

export function startKeypointJob(services: Needs<'db' | 'jobs'>, { id }: Collection): Promise<Job> {
  return startUnlessActive(services, keypointJob, id, 'Describe keypoints');
}
