/**
 * The one place that decides the order of results, for a page of a search and for an evaluation alike.
 *
 * - A measure that diffuses orders by sketches alone.
 * - A measure that aligns verifies the candidates of the keypoint index.
 * - A measure with the index of its vector set measures that index's candidates.
 * - Any other measures every candidate where that is affordable or requested.
 * - Otherwise it re-ranks the nearest sketches, and the rest follow by sketch. With `maxDistance` there is no
 *   rest: each page measures the nearest sketches that are still unseen.
 */
import { KolmoError } from '@kolmo/core';
import type { Measure } from '@kolmo/distance';
import {
  concatHits,
  createScorer,
  readNovelty,
  type Hits,
  type IdFilter,
  type NearestRequest,
  type ShortlistScorer,
  type Sketches,
} from '@kolmo/index';
import type { Example } from '../features/example.js';
import { signatureMeasure, usesSignature } from '../features/signature.js';
import type { KeypointSpace } from '../keypoints/space.js';
import { KeypointVerifier, type VerifiedHits } from '../keypoints/verifier.js';
import { DistanceReranker } from '../rerank/distance-reranker.js';
import type { PairMemo } from '../rerank/pair-memo.js';
import type { QueryExample, RerankedHits, WorkOptions } from '../rerank/reranker.js';
import { rerankTasks } from '../rerank/task-table.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { findCopies, prependCopies } from './copies-first.js';
import { measuresAll, shortlistSize } from './plan.js';
import type { Query } from './query.js';
import { loadOptionalVector, rankByVectors } from './vector-ranking.js';

const DIFFUSION_SHORTLIST_SIZE = 200;

/** The total weight of the negative examples. That of the positive ones is 1. */
const NEGATIVE_WEIGHT = 0.5;

export interface RankerOptions
  extends
    WorkOptions,
    Pick<Query, 'measure' | 'tuning' | 'exact' | 'maxDistance' | 'region' | 'vectorSpace'> {
  /** Required by a measure that aligns. */
  readonly keypoints?: KeypointSpace;
  /** Set for a search under a user's filter, whose retrieval is exact. */
  readonly isFiltered?: boolean;
  /** Set for a batch of queries, which run concurrently on one thread each. */
  readonly batch?: { readonly size: number; readonly pairMemo?: PairMemo };
}

export interface RankRequest extends Pick<NearestRequest, 'seenIds' | 'limit'> {
  readonly like: readonly QueryExample[];
  readonly unlike?: readonly QueryExample[];
  readonly filter: IdFilter;
}

export interface RankResult extends RerankedHits, Partial<Pick<VerifiedHits, 'alignments'>> {
  readonly exact: boolean;
  /** Those of the first hits, if the re-ranking sets them itself. The others are scored by `createMatchScorer`. */
  readonly scores?: ArrayLike<number>;
  /** The lowest novelty of a positive example, under a measure that diffuses. */
  readonly novelty?: number;
}

function excludeIds({ within, excludedIds = [] }: IdFilter, idLists: readonly ArrayLike<number>[]): IdFilter {
  return { within, excludedIds: [...excludedIds, ...idLists] };
}

function omitSeen(ids: Uint32Array, seenIds: readonly ArrayLike<number>[]): number[] {
  const unseenIds = new Set(ids);
  for (const list of seenIds) for (let index = 0; index < list.length; index++) unseenIds.delete(list[index]);
  return [...unseenIds];
}

export class QueryRanker {
  readonly reranker: DistanceReranker;
  readonly #snapshot: Snapshot;
  readonly #options: RankerOptions;
  readonly #diffuses: boolean;
  readonly #sketches = new WeakMap<QueryExample, Promise<Sketches>>();
  /** Whether the measure is cheap enough for every image of the collection. */
  readonly #isAffordable: boolean;

  constructor(snapshot: Snapshot, options: RankerOptions) {
    const { measure, exact = false, maxDistance, batch } = options;
    const { size } = snapshot.reader;
    const batchCoversAll = batch !== undefined && (exact || batch.size * shortlistSize(measure) >= size);
    this.#snapshot = snapshot;
    this.#options = options;
    this.#diffuses = measure.diffuses === true && maxDistance === undefined;
    this.#isAffordable = measuresAll(measure, size);
    this.reranker = new DistanceReranker(snapshot, {
      ...options,
      useFeatureTable: !this.#diffuses && !measure.aligns && (this.#isAffordable || batchCoversAll),
      useFullStatistics: this.#isAffordable || (exact && batch !== undefined),
      concurrency: batch ? 1 : snapshot.dependencies.workerPool.threads,
      pairMemo: batch?.pairMemo,
    });
  }

  async resolveExample(example: Example): Promise<QueryExample> {
    const id = 'id' in example ? example.id : undefined;
    if (id !== undefined && (await this.#snapshot.reader.readKeys([id])).length === 0)
      throw new KolmoError(
        'UNKNOWN_IMAGE',
        'The example is not in the collection. Search with another image.',
      );
    const features = new Map<string, Promise<Uint8Array>>();
    const load = (measure: Measure): Promise<Uint8Array> =>
      'id' in example ? this.#loadStoredFeature(example.id) : example.feature(measure);
    return {
      id,
      loadFeature: (measure) => features.getOrInsertComputed(measure.feature.key, () => load(measure)),
    };
  }

  async rank(request: RankRequest): Promise<RankResult> {
    const { measure, exact, maxDistance } = this.#options;
    const { reader } = this.#snapshot;
    const { like, filter, seenIds = [], limit } = request;
    if (measure.aligns)
      return new KeypointVerifier(this.#snapshot, this.#options.keypoints!, this.#options).rankMatches(
        request,
      );
    const { vectorSpace } = this.#options;
    if (vectorSpace) {
      const query = { ...this.#options, like, limit, filter: excludeIds(filter, seenIds) };
      return rankByVectors(reader, vectorSpace, query);
    }
    if (this.#diffuses) return this.#rankByDiffusion(request);
    if (exact || this.#isAffordable || measuresAll(measure, await reader.countIds(filter))) {
      const ids = await reader.listIds(excludeIds(filter, seenIds));
      return { ...(await this.reranker.rerankHits(like, ids, limit)), exact: true };
    }
    const size = shortlistSize(measure);
    const shortlist = await this.#retrieve(
      request,
      maxDistance === undefined ? { seenIds: [], limit: size } : { limit: Math.max(size, limit) },
    );
    const head = await this.reranker.rerankHits(
      like,
      await reader.sortIds(omitSeen(shortlist.ids, seenIds)),
      limit,
    );
    if (maxDistance !== undefined || head.ids.length === limit) return { ...head, exact: false };
    // Never approximate, so that the order after the shortlist is the same for a page and for a whole ranking.
    const tail = await this.#retrieve(request, {
      seenIds: [...seenIds, shortlist.ids],
      limit: limit - head.ids.length,
      approximate: false,
    });
    return { ...head, ...concatHits(head, tail), exact: false };
  }

  async #rankByDiffusion(request: RankRequest): Promise<RankResult> {
    const { like, limit } = request;
    const shortlist = this.#snapshot.dependencies.ablatedParts?.includes('diffusion')
      ? undefined
      : { size: DIFFUSION_SHORTLIST_SIZE, scorer: await this.#getScorer() };
    const [hits, copies, sketches] = await Promise.all([
      this.#retrieve(request, { shortlist }),
      findCopies(this.#snapshot, like, request, this.#options.background),
      Promise.all(like.map((example) => this.getSketch(example))),
    ]);
    return {
      ...prependCopies(copies, hits, limit),
      novelty: Math.min(...sketches.map(readNovelty)),
      distances: new Float64Array(),
      exact: false,
      unmeasuredCount: 0,
    };
  }

  async #retrieve(
    { like, unlike = [], ...request }: RankRequest,
    overrides: Partial<NearestRequest>,
  ): Promise<Hits> {
    const { measure, background, exact, isFiltered } = this.#options;
    return this.#snapshot.reader.findNearest({
      ...request,
      examples: await Promise.all([...like, ...unlike].map((example) => this.getSketch(example))),
      exampleWeights: [
        ...like.map(() => 1 / like.length),
        ...unlike.map(() => -NEGATIVE_WEIGHT / unlike.length),
      ],
      field: !this.#diffuses && usesSignature(measure) ? 'counts' : 'embedding',
      approximate: !exact && !isFiltered,
      background,
      ...overrides,
    });
  }

  async #getScorer(): Promise<ShortlistScorer> {
    const { measure, tuning, background } = this.#options;
    const { coverage } = this.#snapshot.space.calibration;
    if (!measure.learned) return createScorer(rerankTasks, 'scoreByDiffusion', { coverage });
    if (tuning)
      return this.#snapshot.scorers.getOrCompute(tuning.cacheKey, () =>
        tuning.fitScorer(this.#snapshot, background),
      );
    throw new KolmoError(
      'NOT_TUNED',
      'Measure "tuned" needs a collection that has been tuned on its labels. Tune it on a server, or use "auto".',
    );
  }

  getSketch(example: QueryExample): Promise<Sketches> {
    return this.#sketches.getOrInsertComputed(example, () => this.#loadSketch(example));
  }

  async #loadSketch(example: QueryExample): Promise<Sketches> {
    const { reader, space, dependencies } = this.#snapshot;
    if (example.id !== undefined) return reader.readSketches([example.id]);
    const { extraVectorSet } = dependencies;
    const extraVectors = extraVectorSet ? [await loadOptionalVector(example, extraVectorSet)] : [];
    return space.encodeSignatures(
      [await example.loadFeature(signatureMeasure)],
      this.#options.background,
      extraVectors,
    );
  }

  async #loadStoredFeature(id: number): Promise<Uint8Array> {
    const { measure, vectorSpace } = this.#options;
    const [feature] = await (vectorSpace?.readVectors([id]) ??
      this.reranker.loadFeatures(Uint32Array.of(id)));
    if (feature) return feature;
    const cause =
      measure.feature.input === 'vector'
        ? 'it has no vector. Import one for it'
        : 'its file cannot be read. Put it back';
    throw new KolmoError(
      'NO_FEATURE',
      `The example cannot be measured with "${measure.spec}": ${cause}, or use another measure.`,
    );
  }
}
