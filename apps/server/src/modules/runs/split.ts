import { copyMeasure, findCopySets } from '@kolmo/analysis';
import { prepareEvaluation } from '@kolmo/evaluation';
import type { Prisma } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext } from '../../platform/queue/job.js';
import { createRunFeatureLoader } from './features.js';
import { readImages, readTruth } from './image-repository.js';
import type { Run, RunInput } from './run.js';
import { toSetup, withFittingCutoffs } from './setup.js';
import { createTaskHooks } from './tasks.js';

/**
 * Finds the copies that a split must keep together, and records them with the outline that follows. This may decode
 * every image, so it is the job's first step and not part of the request that starts the run.
 */
export async function completeSplit(
  services: Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'tasks' | 'uploads' | 'workerPool'>,
  job: JobContext<RunInput>,
  run: Run,
): Promise<Run> {
  const { db, workerPool } = services;
  const { signal } = job;
  if (run.options.protocol.split === undefined) return run;
  const recordedTruth = await readTruth(db, run);
  if (recordedTruth.copySets !== null) return run;

  const images = await readImages(db, run);
  await createTaskHooks(services, job, run, images).prepare?.(
    copyMeasure,
    images.map(({ id }) => id),
  );
  const load = createRunFeatureLoader(services, run, images);
  const copySets = await findCopySets({ workerPool, load, entries: images }, { background: true, signal });
  const truth = { ...recordedTruth, copySets };
  const planned = await withFittingCutoffs(run.options, async (options) => {
    const { outline } = await prepareEvaluation({ ...toSetup(options, images, truth), signal });
    return { options, outline: { ...outline, view: run.outline.view } };
  });
  const data = { ...planned, truth } as unknown as Prisma.RunUpdateInput;
  await db.prisma.run.updateMany({ where: { id: run.id }, data });
  return { ...run, ...planned };
}
