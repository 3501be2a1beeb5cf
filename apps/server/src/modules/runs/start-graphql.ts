import { estimateSeconds } from '@kolmo/evaluation';
import { pairsPerQuery } from '@kolmo/search';
import { builder } from '../../platform/graphql/builder.js';
import { CollectionType } from '../collections/graphql.js';
import { loadCollectionById, requireCollection } from '../collections/lookup.js';
import { OutlineType, RelevanceType, RunType } from './run-type.js';
import { requireRun, type RunOptions } from './run.js';
import { DEFAULT_CUTOFF, prepareRun, type Prepared } from './setup.js';
import { startRun } from './start.js';

const HalfType = builder.enumType('Half', {
  description: 'Two fixed halves of the queries: choose options on the first, and report on the second.',
  values: { TUNING: { value: 'tuning' }, TEST: { value: 'test' } } as const,
});

const RunOptionsInput = builder.inputType('RunOptions', {
  description: 'By default, each labelled image is a query against all the others.',
  fields: (t) => ({
    relevance: t.field({ type: RelevanceType, description: 'LABEL by default.' }),
    minGrade: t.float({ description: 'The least grade that counts as relevant under JUDGEMENTS.' }),
    includeQuery: t.boolean({
      description: 'Keeps a query in its own results, where it counts as relevant.',
    }),
    excludeGroup: t.boolean({
      description: 'A query never finds images of its own query group, such as other tiles of its specimen.',
    }),
    excludeCopies: t.boolean({ description: 'A query never finds a file equal to it.' }),
    distractors: t.boolean({ description: 'Ranks unlabelled images too, as not relevant.' }),
    queries: t.stringList({ description: 'Only the images with these keys may be queries.' }),
    sample: t.int({ description: 'At most this many queries, drawn by the seed.' }),
    split: t.float({ description: 'This share of each class becomes the queries and leaves the gallery.' }),
    half: t.field({ type: HalfType }),
    seed: t.int({ description: 'For samples, splits, intervals and tests. 1 by default.' }),
    exact: t.boolean({ description: 'Scores the exact scan where a query would re-rank a shortlist.' }),
    depth: t.int({
      description: 'How many results of each query to keep. 20 by default, or the largest cut-off.',
    }),
  }),
});

type RunArguments = typeof RunOptionsInput.$inferInput;

const runArgs = builder.args((t) => ({
  measures: t.stringList({ required: true, description: 'Each may be a sweep, as in "gzip:join=h|v".' }),
  cutoffs: t.intList({
    defaultValue: [DEFAULT_CUTOFF],
    description: `With fewer than ${DEFAULT_CUTOFF} images to rank, the default gives way to cut-offs that fit. So does an empty list.`,
  }),
  options: t.field({ type: RunOptionsInput }),
}));

function toOptions(args: {
  measures: string[];
  cutoffs?: number[] | null;
  options?: RunArguments | null;
}): RunOptions {
  const input = Object.fromEntries(
    Object.entries(args.options ?? {}).filter(([, value]) => value !== null),
  ) as {
    [Name in keyof RunArguments]: NonNullable<RunArguments[Name]>;
  };
  const { relevance = 'label', minGrade, seed, exact, depth, ...protocol } = input;
  const cutoffs = args.cutoffs ?? undefined;
  return { measures: args.measures, cutoffs, relevance, minGrade, protocol, seed, exact, depth };
}

const EstimateType = builder.objectRef<Prepared>('RunEstimate').implement({
  fields: (t) => ({
    measures: t.stringList({
      description: 'With sweeps spelled out.',
      resolve: ({ options }) => options.measures,
    }),
    outline: t.expose('outline', { type: OutlineType }),
    seconds: t.float({
      description: 'Rough. It leaves out decoding the pictures for a measure that has not been used on them.',
      resolve: ({ measures, outline, options }, _, { services }) =>
        estimateSeconds({
          ...outline,
          countPairs: pairsPerQuery,
          measures,
          exact: options.exact,
          threads: services.workerPool.threads,
        }),
    }),
  }),
});

builder.objectField(CollectionType, 'runEstimate', (t) =>
  t.field({
    type: EstimateType,
    description: 'What `startEvaluation` would do with these arguments. It refuses what that would refuse.',
    args: runArgs,
    resolve: (collection, args, { services, signal }) =>
      prepareRun(services.db, collection, toOptions(args), signal),
  }),
);

builder.mutationFields((t) => ({
  startEvaluation: t.field({
    authScopes: { role: 'curator' },
    type: RunType,
    description:
      'Records the images and ground truth as they are now, and scores the measures on them as a job.',
    args: { collection: t.arg.string({ required: true }), ...runArgs, name: t.arg.string() },
    async resolve(_, args, context) {
      const { services, signal } = context;
      const collection = await requireCollection(context, args.collection);
      return startRun(services, collection, toOptions(args), { name: args.name, signal });
    },
  }),
  repeatRun: t.field({
    authScopes: { role: 'curator' },
    type: RunType,
    description:
      "Starts a run with this one's name and options, on the images and ground truth as they are now.",
    args: { id: t.arg.id({ required: true }) },
    async resolve(_, { id }, context) {
      const { id: runId, collectionId, options, name, seriesId } = await requireRun(context, id);
      const { services, signal } = context;
      return startRun(services, await loadCollectionById(context, collectionId), options, {
        name,
        seriesId: seriesId ?? runId,
        signal,
      });
    },
  }),
}));
