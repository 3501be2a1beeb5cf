import { KolmoError } from '@kolmo/core';
import { keypointMeasure } from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { ACTIVE_STATES } from '../../platform/queue/job.js';
import { MAX_INLINE_IMAGES, needsBackfillJob } from '../features/backfill.js';
import type { OpenIndex } from '../indexes/index-cache.js';
import { waitForJob } from '../jobs/on-demand.js';
import { startKeypointJob } from './describe-job.js';

/** Before a search by keypoints: leaves many new images to a job, and waits for it for up to `timeoutMs`. */
export async function prepareKeypoints(
  services: Needs<'db' | 'jobs'>,
  collection: Collection,
  { index }: OpenIndex,
  timeoutMs?: number,
): Promise<void> {
  if ((await index.keypoints.listPendingIds(index.getSnapshot())).length <= MAX_INLINE_IMAGES) return;
  if (!(await needsBackfillJob(services, collection, keypointMeasure))) return;
  const { id, state, done, total, errorMessage } = await waitForJob(
    services,
    await startKeypointJob(services, collection),
    timeoutMs,
  );
  if (state === 'SUCCEEDED') return;
  const subject = `Measure "keypoints" needs job ${id}, which has`;
  if (ACTIVE_STATES.includes(state)) {
    const progress = `described ${done} of ${total ?? collection.imageCount} images`;
    throw new KolmoError('INDEX_BUILDING', `${subject} ${progress}. Search again when it has succeeded.`);
  }
  const cause = state === 'FAILED' ? `failed: ${errorMessage}` : 'been cancelled.';
  throw new KolmoError('INDEX_INCOMPLETE', `${subject} ${cause} Search again to resume it.`);
}
