import { availableParallelism } from 'node:os';
import type { Measure } from '@kolmo/distance';
import type { Ranker } from '../model/ranker.js';

/** Sorting one image into one ranking, and judging it. */
const RANK_MICROSECONDS = 0.03;
/** Scoring and resampling one query. */
const QUERY_MICROSECONDS = 100;

/** A rough time for a run whose features are already extracted. `prepareEvaluation` gives `gallery` and `queries`. */
export function estimateSeconds(run: {
  countPairs: Ranker['countPairs'];
  measures: readonly Measure[];
  gallery: number;
  queries: number;
  exact?: boolean;
  threads?: number;
}): number {
  const { countPairs, measures, gallery, queries, exact, threads = availableParallelism() } = run;
  let microseconds = 0;
  for (const measure of measures) {
    const pairs = countPairs(measure, gallery, exact) * measure.pairMicroseconds;
    microseconds += queries * (QUERY_MICROSECONDS + (pairs + gallery * RANK_MICROSECONDS) / threads);
  }
  return microseconds / 1e6;
}
