import { averagePrecision } from './average-precision.js';
import type { JudgedRanking } from './judged-ranking.js';
import { ndcg } from './ndcg.js';
import { precisionAt, recallAt, rPrecision } from './precision.js';
import { reciprocalRank } from './reciprocal-rank.js';

export type Metric = (ranking: JudgedRanking) => number;

const AT_CUTOFF = { P: precisionAt, R: recallAt, nDCG: ndcg };
const WHOLE = { mAP: averagePrecision, 'R-precision': rPrecision, nDCG: ndcg, MRR: reciprocalRank };

/** Every metric by name: P@k, R@k and nDCG@k at each cut-off, then mAP, R-precision, nDCG and MRR. */
export function metricsAt(cutoffs: readonly number[]): Map<string, Metric> {
  const cut = Object.entries(AT_CUTOFF).flatMap(([name, metric]) =>
    cutoffs.map((k): [string, Metric] => [`${name}@${k}`, (ranking) => metric(ranking, k)]),
  );
  return new Map([...cut, ...Object.entries<Metric>(WHOLE)]);
}

/** The metrics that are tested for significance, broken down by class and set beside chance. */
export function headlineMetrics(cutoffs: readonly number[]): string[] {
  return [...cutoffs.map((k) => `P@${k}`), 'mAP'];
}
