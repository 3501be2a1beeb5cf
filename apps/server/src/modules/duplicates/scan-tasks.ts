/** The parts of a duplicate scan that decode files, which all workers share. Both only fill caches. */
import { compareImagePairs, copyMeasure, type ComparisonBatch, type DuplicateSearch } from '@kolmo/analysis';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext } from '../../platform/queue/job.js';
import { getView } from '../collections/view.js';
import { backfillFeature, createBackfillTask, needsBackfillJob } from '../features/backfill.js';
import { loadFeatures } from '../features/features.js';
import type { TaskKind } from '../jobs/kind.js';
import { createComparisonStore, type SearchServiceName } from './search.js';

/** The part of a first scan's progress that extracting the fingerprints takes. */
const EXTRACTION_SHARE = 0.6;

export const fingerprintTask = createBackfillTask('fingerprint-batch', copyMeasure);

export const pairTask: TaskKind<object, ComparisonBatch, void, SearchServiceName> = {
  name: 'pair-batch',
  concurrency: 3,
  open: (services, { collection, signal }) =>
    Promise.resolve(({ pairs }) =>
      compareImagePairs(
        {
          workerPool: services.workerPool,
          load: (measure, ids) => loadFeatures(services, getView(collection), measure, ids, true),
          comparisonStore: createComparisonStore(services.db, [collection]),
        },
        pairs,
        { background: true, signal },
      ),
    ),
};

/** `job`, with its progress mapped to the fractions from `start` to `end` of the collection's images. */
function scaleProgress(job: JobContext<object>, start: number, end: number): JobContext<object> {
  const { imageCount } = job.collection;
  let stepTotal = imageCount;
  return {
    ...job,
    progress({ done, total = stepTotal }) {
      stepTotal = total;
      const fraction = start + ((end - start) * Number(done)) / (total || 1);
      return job.progress({ done: Math.floor(fraction * imageCount), total: imageCount });
    },
  };
}

/** Extracts the missing fingerprints on all workers. Returns the search and the job for the rest of the scan. */
export async function distributeScan(
  services: Needs<SearchServiceName | 'tasks'>,
  job: JobContext<object>,
  search: DuplicateSearch,
): Promise<{ search: DuplicateSearch; job: JobContext<object> }> {
  // It has no other process.
  if (services.db.embedded) return { search, job };
  const needsExtraction = await needsBackfillJob(services, job.collection, copyMeasure);
  if (needsExtraction)
    await backfillFeature(services, scaleProgress(job, 0, EXTRACTION_SHARE), fingerprintTask);
  return {
    search: {
      ...search,
      distributeComparisons: (batches, compareLocally) =>
        services.tasks.distributeTasks(job, pairTask, compareLocally, batches),
    },
    job: needsExtraction ? scaleProgress(job, EXTRACTION_SHARE, 1) : job,
  };
}
