// With h(k) relevant results among the first k, and R relevant images in all:
//   P@k = h(k) / k      R@k = h(k) / R      R-precision = h(R) / R
// These are trec_eval's P, recall and Rprec. A ranking shorter than k is still divided by k.
import type { JudgedRanking } from './judged-ranking.js';

export function hitsWithin(hits: readonly number[], k: number): number {
  let count = 0;
  while (count < hits.length && hits[count] <= k) count++;
  return count;
}

export function precisionAt({ hits }: JudgedRanking, k: number): number {
  return hitsWithin(hits, k) / k;
}

export function recallAt({ hits, relevant }: JudgedRanking, k: number): number {
  return relevant === 0 ? 0 : hitsWithin(hits, k) / relevant;
}

export function rPrecision(ranking: JudgedRanking): number {
  return recallAt(ranking, ranking.relevant);
}
