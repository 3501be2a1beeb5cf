/** Pages of a search and batches of whole rankings, both from `QueryRanker`. */
import { KolmoError } from '@kolmo/core';
import { pMapIterable } from 'p-map';
import type { Example } from '../features/example.js';
import type { KeypointSpace } from '../keypoints/space.js';
import { PairMemo } from '../rerank/pair-memo.js';
import { getVerdict } from '../scoring/verdict.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { FIRST_CURSOR, readCursor, writeCursor } from './cursor.js';
import { createMatchScorer } from './match-scorer.js';
import type { Match, MatchPage, Query, QueryBatch, Ranking, Rankings, Tuning } from './query.js';
import { QueryRanker } from './ranker.js';

/** Looking a pair up costs about as much as measuring a cheaper one. */
const MEMO_MIN_MICROSECONDS = 0.5;

function getStoredIds(examples: readonly Example[]): number[] {
  return examples.flatMap((example) => ('id' in example ? example.id : []));
}

export async function searchPage(
  snapshot: Snapshot,
  query: Query,
  keypoints: KeypointSpace,
): Promise<MatchPage> {
  const { within, exclude = [], unlike: negatives = [], minScore = 0 } = query;
  if (!(minScore >= 0 && minScore <= 1)) {
    throw new KolmoError(
      'INVALID_OPTION',
      `Expected a number from 0 to 1 for minScore, but received ${minScore}.`,
    );
  }
  if (negatives.length > 0 && (!query.measure.diffuses || query.maxDistance !== undefined)) {
    throw new KolmoError(
      'INVALID_OPTION',
      'Unliked examples need the measure "auto" or "tuned", and no greatest distance. Change those, or leave them out.',
    );
  }
  const ranker = new QueryRanker(snapshot, { ...query, keypoints, isFiltered: within !== undefined });
  const [like, unlike] = await Promise.all(
    [query.like, negatives].map((examples) =>
      Promise.all(examples.map((example) => ranker.resolveExample(example))),
    ),
  );
  const cursor = query.after === undefined ? FIRST_CURSOR : readCursor(query.after);
  let { maxScore } = cursor;
  const filter = { within, excludedIds: [[...getStoredIds([...query.like, ...negatives]), ...exclude]] };
  const matches: Match[] = [];
  const visitedIds: number[] = [];
  // Images that were ranked by sketch may have no feature. Further rounds fill the page.
  for (let limit = query.first; ; limit *= 2) {
    const result = await ranker.rank({
      like,
      unlike,
      filter,
      seenIds: [cursor.seenIds, visitedIds],
      limit: limit + 1,
    });
    const ids = result.ids.subarray(0, limit);
    query.onRanked?.([...matches.map(({ id }) => id), ...ids]);
    const known = result.distances.subarray(0, ids.length);
    const distances = [
      ...known,
      ...(await ranker.reranker.computeDistances(like, ids.subarray(known.length))),
    ];
    const scoreMatch = await createMatchScorer(snapshot, ranker, query.measure, result);
    // NaN if the score needs a distance that is unknown.
    const getScore = (rank: number): number =>
      Math.min(maxScore, scoreMatch(rank, distances[rank] ?? result.distances[rank] ?? NaN));
    let usedCount = 0;
    for (; usedCount < ids.length && matches.length < query.first; usedCount++) {
      const [id, distance, score] = [ids[usedCount], distances[usedCount], getScore(usedCount)];
      if (score < minScore) break;
      visitedIds.push(id);
      if (Number.isNaN(distance)) continue;
      const alignment = result.alignments?.[usedCount];
      matches.push({ id, distance, score, verdict: getVerdict(score), ...(alignment && { alignment }) });
      maxScore = score;
    }
    const hasNextPage = result.ids.length > usedCount && !(getScore(usedCount) < minScore);
    if (matches.length === query.first || !hasNextPage) {
      return {
        matches,
        exact: result.exact,
        unmeasuredCount: result.unmeasuredCount + visitedIds.length - matches.length,
        hasNextPage,
        endCursor:
          visitedIds.length > 0 ? writeCursor(cursor.seenIds, visitedIds, maxScore) : (query.after ?? null),
      };
    }
  }
}

export function rankBatch(snapshot: Snapshot, batch: QueryBatch, keypoints: KeypointSpace): Rankings {
  const { measure, queries, includeQuery, exact, signal } = batch;
  const usesMemo =
    measure.symmetric && !measure.diffuses && measure.pairMicroseconds >= MEMO_MIN_MICROSECONDS;
  const pairMemo = usesMemo ? new PairMemo(getStoredIds(queries.map(({ example }) => example))) : undefined;
  const rankers = new Map<Tuning | undefined, QueryRanker>();
  const createRanker = (tuning?: Tuning): QueryRanker =>
    new QueryRanker(snapshot, {
      measure,
      tuning,
      exact,
      signal,
      keypoints,
      background: true,
      batch: { size: queries.length, pairMemo },
    });
  const rankQuery = async ({ example, exclude = [], tuning }: (typeof queries)[number]): Promise<Ranking> => {
    signal?.throwIfAborted();
    const ranker = rankers.getOrInsertComputed(tuning, createRanker);
    const like = [await ranker.resolveExample(example)];
    const filter = { excludedIds: [exclude, includeQuery ? [] : getStoredIds([example])] };
    try {
      const { ids, tieCount } = await ranker.rank({ like, filter, limit: snapshot.reader.size });
      return { ids, ties: tieCount };
    } catch (error) {
      if (error instanceof KolmoError && error.code === 'NO_FEATURE')
        return { ids: new Uint32Array(), ties: 0 };
      throw error;
    }
  };
  const concurrency = snapshot.dependencies.workerPool.threads * 3;
  const between = (first: number, end: number): AsyncIterable<Ranking> =>
    pMapIterable(queries.slice(first, end), rankQuery, { concurrency });
  return { between, [Symbol.asyncIterator]: () => between(0, queries.length)[Symbol.asyncIterator]() };
}
