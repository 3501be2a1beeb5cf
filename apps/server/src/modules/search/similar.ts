import { KolmoError } from '@kolmo/core';
import { applySetMetric, getVectorSetName, type Aspect } from '@kolmo/distance';
import {
  computeAspectShares,
  signatureMeasure,
  usesSignature,
  type Example,
  type Match,
  type MatchPage,
  type Query,
} from '@kolmo/search';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { PageInfo } from '../../platform/graphql/paging.js';
import { getMetric, selectMeasureSet } from '../features/vector-repository.js';
import { isEmptyFilter, type ImageFilter } from '../images/filter-repository.js';
import { joinImages, type Image } from '../images/repository.js';
import type { OpenIndex } from '../indexes/index-cache.js';
import { prepareKeypoints } from '../keypoints/prepare.js';
import { loadTuning } from '../tuning/tuning.js';
import { toExamples, type ExampleSources } from './examples.js';

export interface SimilarQuery
  extends Omit<Query, 'like' | 'region' | 'unlike' | 'within' | 'exclude' | 'tuning'>, ExampleSources {
  readonly filter?: ImageFilter | null;
}

export type Shares = Record<Aspect, number>;

export interface Matches {
  /** `shares` is set only for measures that have them, and computes them lazily. */
  nodes: (Omit<Match, 'id'> & { image: Image; shares?: () => Promise<Shares | null> })[];
  exact: boolean;
  unmeasuredCount: number;
  measure: string;
  pageInfo: PageInfo;
}

interface SearchResult extends MatchPage {
  /** One entry per match. */
  shares(): Promise<(Shares | null)[]>;
}

async function computeShares(
  { workerPool }: Needs<'workerPool'>,
  { load }: OpenIndex,
  like: readonly Example[],
  matches: readonly Match[],
): Promise<(Shares | null)[]> {
  const stored = [...matches, ...like.filter((example) => 'id' in example)].map(({ id }) => id);
  const [signatures, outside] = await Promise.all([
    load(signatureMeasure, stored, false),
    Promise.all(like.flatMap((example) => ('id' in example ? [] : example.feature(signatureMeasure)))),
  ]);
  const examples = [...signatures.slice(matches.length), ...outside].filter((item) => item !== null);
  if (examples.length === 0) return matches.map(() => null);
  return computeAspectShares(workerPool, { examples, matches: signatures.slice(0, matches.length) });
}

export async function searchIndex(
  services: Needs<
    'analyser' | 'db' | 'imageCache' | 'indexes' | 'jobs' | 'storage' | 'uploads' | 'workerPool'
  >,
  collection: Collection,
  request: SimilarQuery,
): Promise<SearchResult> {
  const { filter } = request;
  const attempt = async (snapshot: Collection): Promise<SearchResult> => {
    const open = await services.indexes.open(snapshot);
    const vectorSet = getVectorSetName(request.measure)
      ? selectMeasureSet(await open.vectors.listSets(), request.measure)
      : undefined;
    const measure = applySetMetric(request.measure, vectorSet && getMetric(vectorSet));
    const [examples, within, tuning] = await Promise.all([
      toExamples({ services, collection, view: open.view, measure, vectorSet }, request),
      filter && !isEmptyFilter(filter) ? open.filters.getSubset(services.db, collection, filter) : undefined,
      loadTuning(services, collection, measure),
    ]);
    if (measure.aligns && !request.background) await prepareKeypoints(services, collection, open);
    const vectorSpace = open.vectors.findSpace(vectorSet, measure);
    const page = await open.index.search({ ...request, ...examples, measure, within, tuning, vectorSpace });
    return { ...page, shares: () => computeShares(services, open, examples.like, page.matches) };
  };
  return attempt(collection).catch(async (error: unknown) => {
    if (!(error instanceof KolmoError && error.code === 'UNKNOWN_IMAGE')) throw error;
    // The example may have been stored after the collection was read.
    return attempt(await services.db.prisma.collection.findUniqueOrThrow({ where: { id: collection.id } }));
  });
}

export async function findSimilar(
  services: Needs<
    'analyser' | 'db' | 'imageCache' | 'indexes' | 'jobs' | 'storage' | 'uploads' | 'workerPool'
  >,
  collection: Collection,
  query: SimilarQuery,
): Promise<Matches> {
  let images!: Promise<Map<number, Image>>;
  const onRanked = (ids: number[]): void => {
    images = services.imageCache.readImages(collection, ids);
    // If the search fails too, nothing awaits it.
    images.catch(() => {});
  };
  const found = await searchIndex(services, collection, { ...query, onRanked });
  const { matches, exact, unmeasuredCount, hasNextPage, endCursor } = found;
  let shares: Promise<(Shares | null)[]> | undefined;
  const explained = usesSignature(query.measure)
    ? matches.map((match, index) => ({
        ...match,
        shares: async () => (await (shares ??= found.shares()))[index],
      }))
    : matches;
  return {
    nodes: joinImages(explained, await images),
    exact,
    unmeasuredCount,
    measure: query.measure.spec,
    pageInfo: { hasNextPage, endCursor },
  };
}
