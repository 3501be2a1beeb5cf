import { KolmoError } from '@kolmo/core';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { builder } from '../../platform/graphql/builder.js';
import { batched, type Context } from '../../platform/graphql/context.js';
import { parsePageSize } from '../../platform/graphql/paging.js';
import { ImageType } from '../images/graphql.js';
import {
  compareResults,
  getMetricColumn,
  readAnswerPage,
  readAnswersAt,
  type AnswerPair,
  type QueryResult,
  type RunComparison,
} from './answer-repository.js';
import { readImagesAt, type RunImage } from './image-repository.js';
import { findResult, type Result } from './result-repository.js';
import { ComparisonType, loadResults, ResultType } from './results-graphql.js';
import { RunType } from './run-type.js';
import { requireRun } from './run.js';

type AnswerPosition = Parameters<typeof readImagesAt>[1][number];

const loadImage = batched(({ db }, positions: readonly AnswerPosition[]) => readImagesAt(db, positions));

const RunImageType = builder.objectRef<RunImage>('RunImage').implement({
  description: 'An image as a run recorded it.',
  fields: (t) => ({
    key: t.exposeString('key'),
    hash: t.exposeString('hash'),
    classes: t.exposeStringList('classes', {
      description: 'Its labels then, or the names of its query groups.',
    }),
    current: t.expose('current', {
      type: ImageType,
      nullable: true,
      description: 'The same picture in the collection today. Null if it has been deleted or replaced.',
    }),
  }),
});

const RankedType = builder
  .objectRef<AnswerPosition & { rank: number; relevant: boolean }>('RankedImage')
  .implement({
    fields: (t) => ({
      rank: t.exposeInt('rank', { description: 'From 1.' }),
      relevant: t.exposeBoolean('relevant'),
      image: t.field({ type: RunImageType, resolve: (position, _, context) => loadImage(context, position) }),
    }),
  });

const AnswerType = builder.objectRef<QueryResult>('Answer').implement({
  description: 'What one measure found for one query.',
  fields: (t) => ({
    index: t.exposeInt('query', { description: "The query's number in its run, from 0." }),
    measure: t.string({ resolve: ({ run, measure }) => run.options.measures[measure] }),
    query: t.field({
      type: RunImageType,
      resolve: ({ runId, image }, _, context) => loadImage(context, { runId, position: image }),
    }),
    relevantCount: t.exposeInt('relevant', { description: 'The relevant images, found or not.' }),
    score: t.float({
      args: { metric: t.arg.string({ required: true, defaultValue: 'mAP' }) },
      resolve: ({ run, metrics }, { metric }) => metrics[getMetricColumn(run, metric)],
    }),
    results: t.field({
      type: [RankedType],
      description: "The first results, as far as the run's depth.",
      args: { first: t.arg.int({ defaultValue: 20 }) },
      resolve: ({ runId, top, hits }, { first }) => {
        const relevant = new Set(hits);
        return top.slice(0, parsePageSize(first)).map((position, index) => ({
          runId,
          position,
          rank: index + 1,
          relevant: relevant.has(index + 1),
        }));
      },
    }),
  }),
});

const AnswerPageType = builder
  .objectRef<{ nodes: QueryResult[]; totalCount: number }>('AnswerPage')
  .implement({
    fields: (t) => ({
      nodes: t.expose('nodes', { type: [AnswerType] }),
      totalCount: t.exposeInt('totalCount'),
    }),
  });

const AnswerOrderType = builder.enumType('AnswerOrder', {
  values: { WORST: { value: 'worst' }, BEST: { value: 'best' } } as const,
});

function sliceRange({ first, offset }: { first: number; offset: number }): { size: number; offset: number } {
  checkLimit(first, LIMITS.answersPerPage, 'queries a page');
  if (offset < 0) throw invalidInput(`Expected 0 or more for "offset", but received ${offset}.`);
  return { size: parsePageSize(first), offset };
}

builder.objectField(ResultType, 'answers', (t) =>
  t.field({
    type: AnswerPageType,
    description: 'The queries behind a figure.',
    args: {
      metric: t.arg.string({ required: true, defaultValue: 'mAP' }),
      order: t.arg({ type: AnswerOrderType, required: true, defaultValue: 'worst' }),
      class: t.arg.string({ description: 'Only the queries of this class.' }),
      found: t.arg.string({
        description:
          'With `class`, a cell of the confusion matrix: the queries that found this class, most of it first. "" stands for no class.',
      }),
      first: t.arg.int({ required: true, defaultValue: 20 }),
      offset: t.arg.int({ required: true, defaultValue: 0 }),
    },
    resolve(result, args, { services }) {
      if (typeof args.found === 'string' && !args.class) throw invalidInput('"found" needs a "class" too.');
      return readAnswerPage(services.db, result, { ...args, ...sliceRange(args) });
    },
  }),
);

builder.objectField(RunType, 'answers', (t) =>
  t.field({
    type: [AnswerType],
    description: 'What each measure found for one query.',
    args: { index: t.arg.int({ required: true }) },
    async resolve(run, { index }, context) {
      if (index < 0 || index >= run.outline.queries)
        throw invalidInput(`Expected 0 to ${run.outline.queries - 1} for "index", but received ${index}.`);
      const positions = (await loadResults(context, run)).map(({ position }) => ({
        run,
        measure: position,
        query: index,
      }));
      return readAnswersAt(context.services.db, positions);
    },
  }),
);

const AnswerPairType = builder.objectRef<AnswerPair>('AnswerPair').implement({
  fields: (t) => ({
    a: t.expose('a', { type: AnswerType }),
    b: t.expose('b', { type: AnswerType }),
    difference: t.exposeFloat('difference'),
  }),
});

const RunComparisonType = builder.objectRef<RunComparison>('RunComparison').implement({
  fields: (t) => ({
    test: t.field({ type: ComparisonType, resolve: (comparison) => comparison }),
    sameGroundTruth: t.exposeBoolean('sameGroundTruth', {
      description:
        "If false, the images or the ground truth differed, so a difference may not be the measures'.",
    }),
    sameProtocol: t.exposeBoolean('sameProtocol', {
      description: 'If false, the queries could not find the same images, or the views differed.',
    }),
    pairs: t.expose('pairs', {
      type: [AnswerPairType],
      description: 'The queries that differ most come first.',
    }),
  }),
});

const RunMeasureInput = builder.inputType('RunMeasure', {
  fields: (t) => ({ run: t.id({ required: true }), measure: t.string({ required: true }) }),
});

const OutcomeType = builder.enumType('Outcome', {
  values: { WIN: { value: 'win' }, TIE: { value: 'tie' }, LOSS: { value: 'loss' } } as const,
});

async function requireResult(
  context: Context,
  { run, measure }: { run: string; measure: string },
): Promise<Result> {
  const result = findResult(await loadResults(context, await requireRun(context, run)), measure);
  if (result) return result;
  throw new KolmoError(
    'UNKNOWN_MEASURE',
    `Run ${run} has not scored "${measure}". Its "results" list those it has.`,
  );
}

builder.queryField('compareMeasures', (t) =>
  t.field({
    authScopes: { role: 'reader' },
    type: RunComparisonType,
    description: 'Compares two measures, of one run or two, on the queries that they share.',
    args: {
      a: t.arg({ type: RunMeasureInput, required: true }),
      b: t.arg({ type: RunMeasureInput, required: true }),
      metric: t.arg.string({ required: true, defaultValue: 'mAP' }),
      outcome: t.arg({ type: OutcomeType, description: 'Only the pairs in which `a` did so.' }),
      first: t.arg.int({ required: true, defaultValue: 20 }),
      offset: t.arg.int({ required: true, defaultValue: 0 }),
    },
    async resolve(_, { a, b, metric, outcome, ...page }, context) {
      const options = { metric, outcome: outcome ?? undefined, ...sliceRange(page), signal: context.signal };
      return compareResults(
        context.services.db,
        await requireResult(context, a),
        await requireResult(context, b),
        options,
      );
    },
  }),
);
