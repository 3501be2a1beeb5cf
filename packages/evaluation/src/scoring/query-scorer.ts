import { TimeSlicer } from '@kolmo/core';
import type { Measure } from '@kolmo/distance';
import { Judge } from '../metrics/judged-ranking.js';
import { metricsAt } from '../metrics/metrics.js';
import { hitsWithin } from '../metrics/precision.js';
import { precisionRecall } from '../metrics/precision-recall.js';
import type { Item } from '../plan/items.js';
import { makePlan, type Plan } from '../plan/plan.js';
import type { QueryRanking, Ranker } from '../model/ranker.js';
import type { Setup } from '../model/setup.js';
import { rankSample, type RankSample } from '../significance/rank-test.js';

/** The precision-at-k curve reaches this far, or to the largest cut-off. */
const CURVE_LENGTH = 100;
/** The ranks of this many relevant images are tracked. */
export const TRACKED_RANK_COUNT = 20;

/** All that a report needs of one query's ranking. It does not depend on the other queries, or grow with the gallery. */
export interface ScoredQuery {
  readonly relevant: number;
  readonly returned: number;
  readonly ties: number;
  readonly top: number[];
  /** The first ranks of relevant results: those within the depth or the curve, and those that are tracked. */
  readonly hits: number[];
  /** In the order of `metricsAt`. */
  readonly metrics: number[];
  readonly precisionRecall: number[];
  readonly rankSample: RankSample;
}

/** Scores the rankings of the queries from index `first` up to `end`, in order. */
export type QueryScorer = (measure: Measure, first: number, end: number) => AsyncIterable<ScoredQuery>;

export interface RankedSetup extends Setup {
  readonly ranker: Ranker;
}

export function getCurveLength({ outline: { gallery, cutoffs } }: Plan): number {
  return Math.min(gallery, Math.max(CURVE_LENGTH, ...cutoffs));
}

export async function createQueryScorer(
  plan: Plan,
  { ranker, signal }: RankedSetup,
  timeSlicer: TimeSlicer,
): Promise<QueryScorer> {
  const { items, gallery, queries, depth, outline, exact } = plan;
  const readRankings = await ranker.openRankings({
    imageIds: await timeSlicer.map(items, ({ image }) => image.id),
    gallery: await timeSlicer.map(gallery.items, ({ id, image }) => ({ id, hash: image.hash })),
    queries: await timeSlicer.map(queries, (query) => ({
      id: query.id,
      hash: query.image.hash,
      exclude: gallery.excluded(query),
    })),
    getLabels: (id) => items[id - 1].image.labels,
    split: gallery.rules.split,
    includeQuery: gallery.rules.includeQuery,
    exact,
    signal,
  });
  const judge = new Judge(items.length, outline.groundTruth.minGrade);
  const metrics = [...metricsAt(outline.cutoffs).values()];
  const maxRank = Math.max(depth, getCurveLength(plan));

  const scoreQuery = (query: Item, { ids, ties }: QueryRanking): ScoredQuery => {
    const judged = judge.judge(ids, gallery.qrels(query));
    const { hits, relevant } = judged;
    return {
      relevant,
      returned: ids.length,
      ties,
      top: Array.from(ids.subarray(0, depth), (id) => id - 1),
      hits: hits.slice(0, Math.max(TRACKED_RANK_COUNT, hitsWithin(hits, maxRank))),
      metrics: metrics.map((metric) => metric(judged)),
      precisionRecall: precisionRecall(judged),
      rankSample: rankSample(hits, relevant, ids.length, gallery.candidates(query)),
    };
  };

  return async function* (measure, first, end) {
    let next = first;
    for await (const ranking of readRankings(measure, first, end)) {
      yield scoreQuery(queries[next++], ranking);
      if (timeSlicer.isExpired) await timeSlicer.yieldToEventLoop();
    }
  };
}

/** For a process that scores some queries of another process's evaluation. */
export async function openQueryScorer(setup: RankedSetup): Promise<QueryScorer> {
  const timeSlicer = new TimeSlicer(setup.signal);
  return createQueryScorer(await makePlan(setup, timeSlicer), setup, timeSlicer);
}
