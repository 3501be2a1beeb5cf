import type { TimeSlicer } from '@kolmo/core';
import { getCurveLength, TRACKED_RANK_COUNT, type ScoredQuery } from './query-scorer.js';
import { breakDown } from './by-class.js';
import { headlineMetrics, metricsAt } from '../metrics/metrics.js';
import { hitsWithin } from '../metrics/precision.js';
import { RECALL_LEVELS } from '../metrics/precision-recall.js';
import type { Plan } from '../plan/plan.js';
import type { MeasureSummary, QueryScores } from '../model/report.js';
import { bootstrap } from '../significance/bootstrap.js';
import { rankTest, type RankSample } from '../significance/rank-test.js';

/** Sums one measure's scored queries in the order of the plan's queries, on which the last digit of a sum depends. */
export class ScoreAccumulator {
  readonly scores: QueryScores;
  readonly #plan: Plan;
  readonly #metrics: string[];
  readonly #sums: Record<string, number> = {};
  readonly #precisionRecall = RECALL_LEVELS.map(() => 0);
  readonly #hitsAtRank: Uint32Array;
  readonly #ranks: { sum: number; least: number; greatest: number; queries: number }[] = [];
  readonly #rankSamples: RankSample[] = [];
  #ties = 0;
  #neighbours = 0;
  #unanswered = 0;

  constructor(plan: Plan, measure: string) {
    const { cutoffs, groundTruth } = plan.outline;
    this.#plan = plan;
    this.#metrics = [...metricsAt(cutoffs).keys()];
    this.#hitsAtRank = new Uint32Array(getCurveLength(plan));
    const metrics = Object.fromEntries(this.#metrics.map((name) => [name, []]));
    this.scores = {
      measure,
      groundTruth: groundTruth.fingerprint,
      queries: [],
      keys: [],
      relevant: [],
      metrics,
      top: [],
      hits: [],
    };
  }

  get count(): number {
    return this.scores.queries.length;
  }

  add(scoredQuery: ScoredQuery): void {
    const { queries, depth } = this.#plan;
    const { scores } = this;
    const query = queries[this.count];
    const { hits, relevant, returned } = scoredQuery;

    scores.queries.push(query.id - 1);
    scores.keys.push(query.key);
    scores.relevant.push(relevant);
    scores.top.push(scoredQuery.top);
    scores.hits.push(hits.slice(0, hitsWithin(hits, depth)));
    for (const [column, name] of this.#metrics.entries()) {
      const score = scoredQuery.metrics[column];
      scores.metrics[name].push(score);
      this.#sums[name] = (this.#sums[name] ?? 0) + score;
    }

    scoredQuery.precisionRecall.forEach((precision, level) => (this.#precisionRecall[level] += precision));
    for (let i = hitsWithin(hits, this.#hitsAtRank.length); i-- > 0;) this.#hitsAtRank[hits[i] - 1]++;
    hits.slice(0, TRACKED_RANK_COUNT).forEach((rank, nth) => {
      const ranks = (this.#ranks[nth] ??= { sum: 0, least: rank, greatest: rank, queries: 0 });
      ranks.sum += rank;
      ranks.least = Math.min(ranks.least, rank);
      ranks.greatest = Math.max(ranks.greatest, rank);
      ranks.queries++;
    });
    this.#rankSamples.push(scoredQuery.rankSample);
    this.#ties += scoredQuery.ties;
    this.#neighbours += Math.max(0, returned - 1);
    if (returned === 0) this.#unanswered++;
  }

  /** Each P@k and mAP, over the queries so far. */
  getMeans(): Record<string, number> {
    const names = this.count === 0 ? [] : headlineMetrics(this.#plan.outline.cutoffs);
    return Object.fromEntries(names.map((name) => [name, this.#sums[name] / this.count]));
  }

  async summarise(
    run: Pick<MeasureSummary, 'version' | 'seconds' | 'exact'>,
    timeSlicer: TimeSlicer,
  ): Promise<MeasureSummary> {
    const { cutoffs, protocol } = this.#plan.outline;
    const { scores, count } = this;
    const intervals = await bootstrap(Object.values(scores.metrics), protocol.seed, timeSlicer);
    const metrics = Object.fromEntries(
      Object.keys(scores.metrics).map((name, index) => [name, intervals[index]]),
    );
    let hits = 0;
    return {
      measure: scores.measure,
      precision: Object.fromEntries(cutoffs.map((k) => [k, metrics[`P@${k}`].mean])),
      map: metrics.mAP.mean,
      ...run,
      metrics,
      tieShare: this.#ties / Math.max(1, this.#neighbours),
      unanswered: this.#unanswered,
      rankTest: rankTest(this.#rankSamples),
      precisionRecall: this.#precisionRecall.map((sum) => sum / count),
      precisionCurve: Array.from(this.#hitsAtRank, (found, index) => (hits += found) / (count * (index + 1))),
      relevantRanks: this.#ranks.map(({ sum, ...ranks }) => ({ mean: sum / ranks.queries, ...ranks })),
      ...(await breakDown(this.#plan, scores, timeSlicer)),
    };
  }
}
