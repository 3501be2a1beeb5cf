// RR = 1 / the rank of the first relevant result, or 0 with none: trec_eval's recip_rank.
import type { JudgedRanking } from './judged-ranking.js';

export function reciprocalRank({ hits }: JudgedRanking): number {
  return hits.length === 0 ? 0 : 1 / hits[0];
}
