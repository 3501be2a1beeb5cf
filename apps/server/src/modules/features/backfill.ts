/** Extracts one feature for all images of a collection that lack it, as a part of a job that any process may share. */
import { splitIntoBatches } from '@kolmo/core';
import type { Measure } from '@kolmo/distance';
import type { View } from '@kolmo/imaging';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext, TaskContext } from '../../platform/queue/job.js';
import { getView } from '../collections/view.js';
import type { TaskKind } from '../jobs/kind.js';
import { findImagesToBackfill } from './backfill-repository.js';
import { loadFeatures } from './features.js';

export type BackfillDependency = 'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads';

/** A task takes image ids, and returns those whose files it could not read. */
export type BackfillTask = TaskKind<object, number[], number[], BackfillDependency> & {
  readonly measure: Measure;
};

/** A request decodes up to this many images itself, and leaves more to a job. */
export const MAX_INLINE_IMAGES = 100;
const BATCH_SIZE = 64;

export function createBackfillTask(
  name: string,
  measure: Measure,
  selectView = ({ collection }: TaskContext<object>): View => getView(collection),
): BackfillTask {
  return {
    name,
    measure,
    concurrency: 2,
    open: (services, job) =>
      Promise.resolve(async (ids) => {
        const features = await loadFeatures(services, selectView(job), measure, ids, true);
        return ids.filter((_, index) => !features[index]);
      }),
  };
}

export async function needsBackfillJob(
  { db }: Needs<'db'>,
  collection: Collection,
  measure: Measure,
): Promise<boolean> {
  return (
    (await findImagesToBackfill(db, collection, measure, MAX_INLINE_IMAGES + 1)).length > MAX_INLINE_IMAGES
  );
}

export async function backfillFeature(
  services: Needs<BackfillDependency | 'tasks'>,
  job: JobContext<object>,
  task: BackfillTask,
): Promise<void> {
  const ids = await findImagesToBackfill(services.db, job.collection, task.measure, null);
  await job.progress({ done: 0, total: ids.length });
  const extractLocally = await task.open(services, job);
  let batchCount = 0;
  for await (const unreadIds of services.tasks.distributeTasks(job, task, extractLocally, [
    ...splitIntoBatches(ids, BATCH_SIZE),
  ])) {
    // Another process may not see the files.
    if (unreadIds.length > 0) await extractLocally(unreadIds);
    await job.progress({ done: Math.min(ids.length, ++batchCount * BATCH_SIZE) });
  }
}
