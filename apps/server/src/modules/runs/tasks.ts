/** The tasks of a run: extracting a measure's missing features, and ranking a range of queries. */
import { availableParallelism } from 'node:os';
import { createTuning } from '@kolmo/analysis';
import { splitIntoBatches } from '@kolmo/core';
import { getBatchSize, parseMeasure, type Measure } from '@kolmo/distance';
import {
  DEFAULT_DEPTH,
  estimateSeconds,
  openQueryScorer,
  type Evaluation,
  type EvaluationImage,
  type QueryScorer,
  type ScoredQuery,
} from '@kolmo/evaluation';
import { EvaluationRanker, pairsPerQuery } from '@kolmo/search';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext, TaskContext, TaskFunction } from '../../platform/queue/job.js';
import { getView } from '../collections/view.js';
import { loadFeatures } from '../features/features.js';
import type { TaskKind } from '../jobs/kind.js';
import { findImagesWithoutFeature } from './feature-repository.js';
import { createRunFeatureLoader } from './features.js';
import { BATCH_SIZE, readSetup } from './image-repository.js';
import { findRunByJob, type Run, type RunInput } from './run.js';

/** Few enough that a cancelled run soon stops decoding. */
const IMAGES_PER_TASK = 256;
/** Long enough to amortise the queue's statements, and short enough for regular progress updates. */
const SECONDS_PER_TASK = 0.25;
/** Bounds the results that are buffered until an earlier task completes. */
const RESULTS_PER_TASK = 25_000;

interface FeatureTaskInput {
  measure: string;
  ids: number[];
}

interface RankingTaskInput {
  measure: string;
  first: number;
  end: number;
}

function extractor(
  services: Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads'>,
  run: Run,
): TaskFunction<FeatureTaskInput, void> {
  return async ({ measure, ids }) =>
    void (await loadFeatures(services, getView(run), parseMeasure(measure), ids, true));
}

function collector(scoreQueries: QueryScorer): TaskFunction<RankingTaskInput, ScoredQuery[]> {
  return async ({ measure, first, end }) => {
    const answers: ScoredQuery[] = [];
    for await (const answer of scoreQueries(parseMeasure(measure), first, end)) answers.push(answer);
    return answers;
  };
}

export const featureTask: TaskKind<
  RunInput,
  FeatureTaskInput,
  void,
  'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads'
> = {
  name: 'features',
  concurrency: 2,
  open: async (services, job) => extractor(services, await findRunByJob(services.db, job.input)),
};

export const rankingTask: TaskKind<
  RunInput,
  RankingTaskInput,
  ScoredQuery[],
  'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads' | 'workerPool'
> = {
  name: 'ranking',
  concurrency: 2,
  async open(services, { input, signal }: TaskContext<RunInput>) {
    const run = await findRunByJob(services.db, input);
    const setup = await readSetup(services.db, run);
    const load = createRunFeatureLoader(services, run, setup.images);
    return collector(
      await openQueryScorer({
        ...setup,
        ranker: new EvaluationRanker(services.workerPool, load, createTuning),
        signal,
      }),
    );
  },
};

function splitQueryRanges(
  measure: Measure,
  { outline: { gallery, queries, cutoffs }, options }: Run,
): RankingTaskInput[] {
  const seconds = estimateSeconds({
    countPairs: pairsPerQuery,
    measures: [measure],
    gallery,
    queries: 1,
    exact: options.exact,
  });
  const retained = Math.max(options.depth ?? DEFAULT_DEPTH, ...cutoffs);
  // Each query uses one thread, so a task has at least one query per thread.
  const size = Math.ceil(
    Math.max(availableParallelism(), Math.min(SECONDS_PER_TASK / seconds, RESULTS_PER_TASK / retained)),
  );
  return Array.from({ length: Math.ceil(queries / size) }, (_, index) => ({
    measure: measure.spec,
    first: index * size,
    end: Math.min(queries, (index + 1) * size),
  }));
}

/** The hooks by which an evaluation does its work as tasks. */
export function createTaskHooks(
  services: Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'tasks' | 'uploads'>,
  job: JobContext<RunInput>,
  run: Run,
  images: readonly EvaluationImage[],
): Pick<Evaluation, 'prepare' | 'distributeQueries'> {
  const { db, tasks } = services;
  const computeSha256 = new Map(images.map(({ id, hash }) => [id, hash]));
  return {
    async prepare(measure, ids) {
      if (measure.feature.input !== 'raster') return;
      const missing: number[][] = [];
      for (const batch of splitIntoBatches([...new Set(ids.map((id) => computeSha256.get(id)!))], BATCH_SIZE))
        missing.push(await findImagesWithoutFeature(db, run, measure, batch));
      const inputs = [
        ...splitIntoBatches(missing.flat(), getBatchSize(measure.feature, IMAGES_PER_TASK)),
      ].map((ids) => ({
        measure: measure.spec,
        ids,
      }));
      const extracted = tasks.distributeTasks(job, featureTask, extractor(services, run), inputs);
      while (!(await extracted.next()).done);
    },
    async *distributeQueries(measure, scoreQueries) {
      for await (const answers of tasks.distributeTasks(
        job,
        rankingTask,
        collector(scoreQueries),
        splitQueryRanges(measure, run),
      ))
        yield* answers;
    },
  };
}
