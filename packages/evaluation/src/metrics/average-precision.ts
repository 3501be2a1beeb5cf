// AP = (1/R) Σ i / rank(i), over the relevant results i = 1, 2, …: trec_eval's map.
// R counts every relevant image, so one that is never found adds zero and still divides.
import type { JudgedRanking } from './judged-ranking.js';

export function averagePrecision({ hits, relevant }: JudgedRanking): number {
  let sum = 0;
  for (let i = 0; i < hits.length; i++) sum += (i + 1) / hits[i];
  return relevant === 0 ? 0 : sum / relevant;
}
