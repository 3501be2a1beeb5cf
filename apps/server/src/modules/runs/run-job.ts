import { createTuning } from '@kolmo/analysis';
import { parseMeasure } from '@kolmo/distance';
import { evaluate, type EvaluationProgress } from '@kolmo/evaluation';
import { EvaluationRanker } from '@kolmo/search';
import type { Prisma } from '../../generated/prisma/client.js';
import type { Transaction } from '../../platform/database/database.js';
import type { JobKind } from '../jobs/kind.js';
import { createRunFeatureLoader } from './features.js';
import { readSetup } from './image-repository.js';
import { readFinished, storeResult } from './result-repository.js';
import { findRunByJob, type RunInput, type Verdict } from './run.js';
import { completeSplit } from './split.js';
import { createTaskHooks } from './tasks.js';

const PROGRESS_INTERVAL_MS = 250;

/** Scores a run's measures one after another. After a crash or a retry it begins with the first that is not stored. */
export const runJob: JobKind<
  RunInput,
  'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'tasks' | 'uploads' | 'workerPool'
> = {
  name: 'evaluation',
  role: 'curator',
  async findObsolescence(db, { id }) {
    const count = await db.prisma.run.count({ where: { jobId: id, deletedAt: null } });
    return count === 0 ? 'The run of this job has been deleted. Restore it first.' : undefined;
  },
  async run(services, job) {
    const { db, workerPool } = services;
    const where = { id: job.input.runId };
    // The process that queued the job may have crashed before it stored the job id.
    await db.prisma.run.updateMany({ where, data: { jobId: job.id } });
    const run = await completeSplit(services, job, await findRunByJob(db, job.input));

    const total = run.options.measures.length * run.outline.queries;
    const write = (callback: (tx: Transaction) => Promise<unknown>, done?: number): Promise<void> =>
      db.prisma.$transaction(async (tx) => {
        await job.progress({ done, total }, tx);
        await callback(tx);
      });
    const update = (data: Prisma.RunUpdateInput, done: number): Promise<void> =>
      write((tx) => tx.run.updateMany({ where, data }), done);

    let reports = Promise.resolve();
    let reported = { time: 0, measures: 0 };
    const onProgress = (done: number, _: number, soFar: EvaluationProgress): void => {
      const now = { time: Date.now(), measures: soFar.measures.length };
      if (now.measures === reported.measures && now.time - reported.time < PROGRESS_INTERVAL_MS) return;
      reported = now;
      const progress = soFar as unknown as Prisma.InputJsonObject;
      // A report that fails has aborted the signal, or the next write fails too.
      reports = reports.then(() => update({ progress }, done)).catch(() => {});
    };

    const setup = await readSetup(db, run);
    const { summary } = await evaluate({
      ...setup,
      ranker: new EvaluationRanker(
        workerPool,
        createRunFeatureLoader(services, run, setup.images),
        createTuning,
      ),
      ...createTaskHooks(services, job, run, setup.images),
      measures: run.options.measures.map(parseMeasure),
      finished: await readFinished(db, run),
      signal: job.signal,
      onProgress,
      onMeasure: (finished) => storeResult(run, finished, write),
    }).finally(() => reports);
    const { chance, comparisons, notes } = summary;
    await update({ verdict: JSON.stringify({ chance, comparisons, notes } satisfies Verdict) }, total);
  },
};
