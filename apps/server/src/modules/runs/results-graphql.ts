import { beatenBy, type MeasureComparison, type Interval, type MeasureSummary } from '@kolmo/evaluation';
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import { findResult, readBreakdowns, readResults, type Result } from './result-repository.js';
import { RunType, ScoreType } from './run-type.js';
import type { Run } from './run.js';

export const loadResults = batched(({ db }, runs: readonly Run[]) => readResults(db, runs));
const loadBreakdown = batched(({ db }, results: readonly Result[]) => readBreakdowns(db, results));

const IntervalType = builder.objectRef<Interval>('Interval').implement({
  description: 'A mean over the queries, with its 95% bootstrap interval.',
  fields: (t) => ({ mean: t.exposeFloat('mean'), low: t.exposeFloat('low'), high: t.exposeFloat('high') }),
});

const MetricType = builder.objectRef<Interval & { name: string; beats: string[] }>('MetricResult').implement({
  description: 'A mean over the queries, with its 95% bootstrap interval.',
  fields: (t) => ({
    name: t.exposeString('name'),
    mean: t.exposeFloat('mean'),
    low: t.exposeFloat('low'),
    high: t.exposeFloat('high'),
    beats: t.exposeStringList('beats', {
      description:
        'The measures that it beats significantly. Each P@k and mAP are tested, once the run is done.',
    }),
  }),
});

const ClassResultType = builder.objectRef<MeasureSummary['byClass'][number]>('ClassResult').implement({
  fields: (t) => ({
    name: t.exposeString('name'),
    queries: t.exposeInt('queries'),
    scores: t.field({ type: [ScoreType], resolve: ({ metrics }) => Object.entries(metrics) }),
  }),
});

type Confusion = MeasureSummary['confusion'];

const ConfusionCellType = builder.objectRef<Confusion['cells'][number]>('ConfusionCell').implement({
  fields: (t) => ({
    query: t.exposeInt('query', { description: 'A position in `classes`.' }),
    result: t.exposeInt('result', { nullable: true, description: 'Null for results with no class.' }),
    share: t.exposeFloat('share', { description: "A row's shares sum to 1." }),
  }),
});

const ConfusionType = builder.objectRef<Confusion>('Confusion').implement({
  description:
    'The classes of the first `k` results for the queries of each class. Empty cells are left out.',
  fields: (t) => ({
    k: t.exposeInt('k'),
    classes: t.exposeStringList('classes'),
    cells: t.expose('cells', { type: [ConfusionCellType] }),
  }),
});

export const ResultType = builder.objectRef<Result>('MeasureResult').implement({
  fields: (t) => ({
    measure: t.exposeString('measure'),
    version: t.exposeString('version', {
      description: 'The kind and version of the features that it compared.',
    }),
    precision: t.float({
      nullable: true,
      description: "Null unless `k` is one of the run's cut-offs.",
      args: { k: t.arg.int({ required: true }) },
      resolve: ({ precision }, { k }) => precision[k],
    }),
    map: t.exposeFloat('map', { nullable: true }),
    metrics: t.field({
      type: [MetricType],
      resolve: ({ run, measure, metrics }) =>
        Object.entries(metrics).map(([name, interval]) => ({
          ...interval,
          name,
          beats: beatenBy(measure, name, run.verdict?.comparisons ?? []),
        })),
    }),
    seconds: t.exposeFloat('seconds', {
      description: 'For ranking and scoring all queries.',
    }),
    exact: t.exposeBoolean('exact', {
      description: "Whether the exact scan was scored, or else a query's path through a shortlist.",
    }),
    tieShare: t.exposeFloat('tieShare'),
    precisionRecall: t.exposeFloatList('precisionRecall', {
      description: 'Interpolated precision at recall 0, 0.1, … 1.',
    }),
    precisionCurve: t.exposeFloatList('precisionCurve', { description: 'Precision at 1, 2, … results.' }),
    byClass: t.field({
      type: [ClassResultType],
      resolve: async (result, _, context) => (await loadBreakdown(context, result)).byClass,
    }),
    confusion: t.field({
      type: ConfusionType,
      resolve: async (result, _, context) => (await loadBreakdown(context, result)).confusion,
    }),
  }),
});

export const ComparisonType = builder.objectRef<MeasureComparison>('Comparison').implement({
  description: 'Measure `a` against measure `b` under one metric, on the queries that both answered.',
  fields: (t) => ({
    a: t.exposeString('a'),
    b: t.exposeString('b'),
    metric: t.exposeString('metric'),
    queries: t.exposeInt('queries'),
    difference: t.expose('difference', { type: IntervalType, description: 'a − b.' }),
    p: t.exposeFloat('p', { description: 'Two-sided, from the paired randomisation test.' }),
    adjustedP: t.exposeFloat('adjustedP', {
      description: "After Holm's correction, if this is one of a run's own comparisons.",
    }),
    significant: t.exposeBoolean('significant'),
    wins: t.exposeInt('wins'),
    ties: t.exposeInt('ties'),
    losses: t.exposeInt('losses'),
  }),
});

builder.objectFields(RunType, (t) => ({
  results: t.field({
    type: [ResultType],
    description: 'The measures that have been scored so far.',
    resolve: (run, _, context) => loadResults(context, run),
  }),
  result: t.field({
    type: ResultType,
    nullable: true,
    args: { measure: t.arg.string({ required: true }) },
    resolve: async (run, { measure }, context) => findResult(await loadResults(context, run), measure),
  }),
  comparisons: t.field({
    type: [ComparisonType],
    description: 'Under each P@k and mAP. Empty until the run is done.',
    resolve: ({ verdict }) => verdict?.comparisons ?? [],
  }),
}));
