import type { RankerInput } from '@kolmo/core';
import type { Measure } from '@kolmo/distance';

/** Gallery ids, best first, and the number of adjacent results with equal distances. */
export interface QueryRanking {
  readonly ids: Uint32Array;
  readonly ties: number;
}

/** Yields the rankings of the queries from index `first` up to `end`, in order. */
export type RankingReader = (measure: Measure, first: number, end: number) => AsyncIterable<QueryRanking>;

/** The source of the rankings that an evaluation scores. */
export interface Ranker {
  openRankings(input: RankerInput): Promise<RankingReader>;
  /** About how many distances one query computes. */
  readonly countPairs: (measure: Measure, gallerySize: number, exact?: boolean) => number;
  /** Whether the rankings equal those of an exact scan. */
  isExact(measure: Measure, gallerySize: number, exact: boolean): boolean;
}
