import { measures, parseMeasure } from '@kolmo/distance';
import { VERDICTS } from '@kolmo/search';
import type { InputShapeFromFields } from '@pothos/core';
import type { Collection } from '../../generated/prisma/client.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { builder, FailureType } from '../../platform/graphql/builder.js';
import { batched, type Context } from '../../platform/graphql/context.js';
import { PageInfoType, parsePageSize } from '../../platform/graphql/paging.js';
import { receiveBase64File } from '../../platform/http/base64-files.js';
import type { Job } from '../../platform/queue/job.js';
import { prepareAudit } from '../audit/audit-job.js';
import { requireCollection } from '../collections/lookup.js';
import { filtersByInspection } from '../images/attribute-repository.js';
import { ImageFilterInput, ImageType } from '../images/graphql.js';
import { JobType } from '../jobs/graphql.js';
import { AlignmentType } from '../keypoints/graphql.js';
import { resolveDefaultMeasure } from './default-measure.js';
import { computeDistances, type PairDistance } from './distances.js';
import type { ExampleSource } from './examples.js';
import { readScanMatches, startScan } from './scan-job.js';
import { findSimilar, type Matches, type Shares, type SimilarQuery } from './similar.js';

export const ExampleInput = builder.inputType('Example', {
  description: 'A stored image is left out of its own results; an upload is not stored.',
  isOneOf: true,
  fields: (t) => ({
    key: t.string(),
    base64: t.string({ description: 'A file in base64, or as a `data:` URI.' }),
    vector: t.floatList({ description: 'For the measures that compare imported vectors.' }),
    text: t.string({ description: 'For a vector set whose encoder encodes texts.' }),
  }),
});

const RegionInput = builder.inputType('Region', {
  description: 'A rectangle, in shares from 0 to 1 of the upright picture.',
  fields: (t) => ({
    left: t.float({ required: true }),
    top: t.float({ required: true }),
    width: t.float({ required: true }),
    height: t.float({ required: true }),
  }),
});

const SharesType = builder.objectRef<Shares>('Shares').implement({
  description: 'What a distance is made of. They add up to 1, or are all 0 where the distance is.',
  fields: (t) => ({
    colour: t.exposeFloat('colour'),
    texture: t.exposeFloat('texture'),
    layout: t.exposeFloat('layout'),
  }),
});

const MatchVerdictType = builder.enumType('MatchVerdict', {
  description: 'A range of scores: `COPY` from 0.95, `SIMILAR` from 0.5, and `WEAK` below that.',
  values: VERDICTS,
});

const MatchType = builder.objectRef<Matches['nodes'][number]>('Match').implement({
  fields: (t) => ({
    image: t.expose('image', { type: ImageType }),
    distance: t.exposeFloat('distance', { description: 'To the nearest of `to` and `like`.' }),
    score: t.exposeFloat('score', {
      description: 'From 0 to 1, and never rising down a list. It is calibrated on the collection.',
    }),
    verdict: t.expose('verdict', { type: MatchVerdictType }),
    alignment: t.expose('alignment', {
      type: AlignmentType,
      nullable: true,
      description: 'Under `keypoints`.',
    }),
    shares: t.field({
      type: SharesType,
      nullable: true,
      description: 'In a result of `similar` under `auto`, `context` or `tuned`; otherwise null.',
      resolve: ({ shares }) => shares?.(),
    }),
  }),
});

export const MatchesType = builder.objectRef<Matches>('Matches').implement({
  fields: (t) => ({
    nodes: t.expose('nodes', { type: [MatchType] }),
    exact: t.exposeBoolean('exact', {
      description: 'Whether every image was measured, rather than a shortlist.',
    }),
    unmeasuredCount: t.exposeInt('unmeasuredCount', {
      description:
        'How many candidates were left out because their file cannot be read or they have no vector.',
    }),
    measure: t.exposeString('measure'),
    pageInfo: t.expose('pageInfo', { type: PageInfoType }),
  }),
});

const searchArgs = builder.args((t) => ({
  collection: t.string({ required: true }),
  to: t.field({ type: ExampleInput, required: true }),
  region: t.field({ type: RegionInput, description: 'Looks at this part of `to` alone.' }),
  like: t.field({ type: [ExampleInput], description: 'Further examples: more like these.' }),
  measure: t.string({
    description: "Such as `context` or `gzip:join=h`. Omitted, the collection's default.",
  }),
  filter: t.field({ type: ImageFilterInput }),
  maxDistance: t.float({
    description: 'Keeps matches at this distance or less, and orders them by distance.',
  }),
}));

type SearchArgs = InputShapeFromFields<typeof searchArgs>;

export type SearchOptions = Omit<SearchArgs, 'collection' | 'to'> & {
  after?: string | null;
  first?: number | null;
  minScore?: number | null;
  unlike?: SearchArgs['like'];
};

export async function parseExample(
  context: Context,
  { key, base64, vector, text }: SearchArgs['to'],
): Promise<ExampleSource> {
  if (typeof text === 'string') return { text };
  if (typeof key === 'string') return { key };
  return vector ? { vector } : (await receiveBase64File(context, base64 ?? '')).content;
}

async function parseQuery(
  context: Context,
  collection: Collection,
  to: ExampleSource,
  { region, like, unlike, first, measure, filter, maxDistance, minScore }: SearchOptions,
): Promise<SimilarQuery> {
  checkLimit(
    1 + (like?.length ?? 0) + (unlike?.length ?? 0),
    LIMITS.examplesPerSearch,
    'examples in a search',
  );
  const parseExamples = (inputs: NonNullable<SearchArgs['like']>): Promise<ExampleSource[]> =>
    Promise.all(inputs.map((input) => parseExample(context, input)));
  return {
    to,
    region: region ?? undefined,
    like: like ? await parseExamples(like) : undefined,
    unlike: unlike ? await parseExamples(unlike) : undefined,
    first: parsePageSize(first),
    measure:
      typeof measure === 'string'
        ? parseMeasure(measure)
        : (await resolveDefaultMeasure(context.services, collection)).measure,
    filter,
    maxDistance: maxDistance ?? undefined,
    minScore: minScore ?? undefined,
  };
}

export async function resolveSimilar(
  context: Context,
  found: Collection,
  to: ExampleSource,
  options: SearchOptions,
): Promise<Matches> {
  const { services, signal } = context;
  const needsAudit = options.filter && filtersByInspection(options.filter);
  const collection = needsAudit ? await prepareAudit(services, found) : found;
  const query = await parseQuery(context, collection, to, options);
  return findSimilar(services, collection, { ...query, after: options.after || undefined, signal });
}

builder.queryField('similar', (t) =>
  t.field({
    authScopes: { role: 'reader' },
    type: MatchesType,
    description: 'The images that look most like an example.',
    args: {
      ...searchArgs,
      unlike: t.arg({
        type: [ExampleInput],
        description: 'Less like these. It needs `auto` or `tuned`, and no `maxDistance`.',
      }),
      minScore: t.arg.float({
        description:
          'Keeps matches with this `score` or more. 0.5 omits the weak ones, and 0.95 keeps only copies.',
      }),
      first: t.arg.int({ defaultValue: 20 }),
      after: t.arg.string(),
    },
    resolve: async (_, args, context) =>
      resolveSimilar(
        context,
        await requireCollection(context, args.collection),
        await parseExample(context, args.to),
        args,
      ),
  }),
);

const PairDistanceType = builder.objectRef<PairDistance>('PairDistance').implement({
  fields: (t) => ({
    measure: t.exposeString('measure'),
    distance: t.exposeFloat('distance', { nullable: true }),
    error: t.expose('error', {
      type: FailureType,
      nullable: true,
      description: 'Why the measure gives this pair no distance.',
    }),
  }),
});

builder.queryField('distances', (t) =>
  t.field({
    authScopes: { role: 'reader' },
    type: [PairDistanceType],
    description:
      'The distance between two stored images, named by their keys, under each of several measures.',
    args: {
      collection: t.arg.string({ required: true }),
      from: t.arg.string({ required: true }),
      to: t.arg.string({ required: true }),
      measures: t.arg.stringList({ description: 'Omitted, every measure with its default options.' }),
    },
    async resolve(_, args, context) {
      const collection = await requireCollection(context, args.collection);
      const specs = args.measures ?? measures.map(({ name }) => name);
      checkLimit(specs.length, LIMITS.measuresPerPair, 'measures for a pair');
      const chosen = specs.map((spec) => parseMeasure(spec));
      return computeDistances(context.services, collection, [args.from, args.to], chosen);
    },
  }),
);

builder.mutationField('startExactScan', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description: 'Measures the example against every image, as a job. Read the result from Job.matches.',
    args: { ...searchArgs, first: t.arg.int({ defaultValue: 100 }) },
    async resolve(_, args, context) {
      const collection = await requireCollection(context, args.collection);
      return startScan(
        context.services,
        collection,
        await parseQuery(context, collection, await parseExample(context, args.to), args),
      );
    },
  }),
);

const loadScanMatches = batched(({ db }, jobs: readonly Job[]) => readScanMatches(db, jobs));

builder.objectField(JobType, 'matches', (t) =>
  t.field({
    type: MatchesType,
    nullable: true,
    description: 'The result of an exact scan that succeeded.',
    resolve: (job, _, context) => loadScanMatches(context, job),
  }),
);
