import { describeProtocol, describeView, type EvaluationProgress, type PlanSummary } from '@kolmo/evaluation';
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import { RESTORABLE_MILLISECONDS } from '../collections/repository.js';
import { JobType } from '../jobs/graphql.js';
import { getMetricNames } from './result-repository.js';
import type { Run } from './run.js';

export const RelevanceType = builder.enumType('Relevance', {
  description: 'What makes an image relevant to a query.',
  values: {
    LABEL: { value: 'label', description: 'They have a label in common.' },
    CLASS: { value: 'class', description: 'They have the same set of labels.' },
    GROUPS: { value: 'groups', description: "It is in the query's group." },
    JUDGEMENTS: { value: 'judgements', description: 'It has been graded above 0, or at least `minGrade`.' },
  } as const,
});

export const ScoreType = builder.objectRef<[string, number]>('Score').implement({
  fields: (t) => ({
    metric: t.string({ resolve: ([metric]) => metric }),
    value: t.float({ resolve: ([, value]) => value }),
  }),
});

export const OutlineType = builder.objectRef<PlanSummary>('RunOutline').implement({
  description: 'What is known of a run before anything is ranked.',
  fields: (t) => ({
    images: t.exposeInt('images'),
    classes: t.exposeInt('classes'),
    queries: t.exposeInt('queries'),
    gallery: t.exposeInt('gallery', { description: 'The images that are ranked.' }),
    cutoffs: t.exposeIntList('cutoffs'),
    seed: t.int({ resolve: ({ protocol }) => protocol.seed }),
    relevance: t.field({ type: RelevanceType, resolve: ({ groundTruth }) => groundTruth.relevance }),
    groundTruth: t.string({
      description: 'A fingerprint that is equal for equal images with equal ground truth.',
      resolve: ({ groundTruth }) => groundTruth.fingerprint,
    }),
    view: t.string({
      description: 'The view of the collection, in words.',
      resolve: ({ view }) => describeView(view!),
    }),
    description: t.string({ description: 'The protocol in one sentence.', resolve: describeProtocol }),
  }),
});

const MeasureProgressType = builder
  .objectRef<EvaluationProgress['measures'][number]>('MeasureProgress')
  .implement({
    fields: (t) => ({
      measure: t.exposeString('measure'),
      queries: t.exposeInt('queries'),
      scores: t.field({
        type: [ScoreType],
        description: 'Each P@k and mAP, over the queries so far.',
        resolve: ({ metrics }) => Object.entries(metrics),
      }),
    }),
  });

const ProgressType = builder.objectRef<EvaluationProgress>('RunProgress').implement({
  fields: (t) => ({
    secondsLeft: t.exposeFloat('secondsLeft'),
    measures: t.expose('measures', {
      type: [MeasureProgressType],
      description: 'Those that have been scored and, last, the present one.',
    }),
  }),
});

const loadJob = batched(async ({ db }, ids: readonly number[]) => {
  const jobs = await db.prisma.job.findMany({ where: { id: { in: [...ids] } } });
  const byId = new Map(jobs.map((job) => [job.id, job]));
  return ids.map((id) => byId.get(id)!);
});

export const RunType = builder.objectRef<Run>('EvaluationRun').implement({
  description: 'Measures scored against the images and ground truth as they were when the run was started.',
  fields: (t) => ({
    id: t.exposeID('id'),
    name: t.exposeString('name'),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    restorableUntil: t.field({
      type: 'DateTime',
      nullable: true,
      description: 'Null unless it is deleted.',
      resolve: ({ deletedAt }) => deletedAt && new Date(deletedAt.getTime() + RESTORABLE_MILLISECONDS),
    }),
    job: t.field({
      type: JobType,
      description: 'Cancel or retry the run through it.',
      resolve: ({ jobId }, _, context) => loadJob(context, jobId),
    }),
    measures: t.stringList({
      description: 'All its measures, with sweeps spelled out.',
      resolve: ({ options }) => options.measures,
    }),
    options: t.expose('options', { type: 'JSON', description: 'What it was started with.' }),
    metrics: t.stringList({ description: 'The names of all its metrics.', resolve: getMetricNames }),
    outline: t.expose('outline', { type: OutlineType }),
    progress: t.field({
      type: ProgressType,
      nullable: true,
      description: 'Null before the work begins and once it is done.',
      resolve: ({ progress, verdict }) => (verdict ? null : progress),
    }),
    chance: t.field({
      type: [ScoreType],
      description: 'What a random order scores on average. Empty until the run is done.',
      resolve: ({ verdict }) => Object.entries(verdict?.chance ?? {}),
    }),
    notes: t.stringList({
      description: 'What a reader must know to trust the figures.',
      resolve: ({ verdict }) => verdict?.notes ?? [],
    }),
  }),
});
