// The interpolated precision at recall r is the best precision at any recall of r or more.
// As in trec_eval's iprec_at_recall, r is reached with the nearest whole number of relevant results.
import type { JudgedRanking } from './judged-ranking.js';

export const RECALL_LEVELS: readonly number[] = Array.from({ length: 11 }, (_, level) => level / 10);

export function precisionRecall({ hits, relevant }: JudgedRanking): number[] {
  const curve = RECALL_LEVELS.map(() => 0);
  let best = 0;
  let found = hits.length;
  for (let level = RECALL_LEVELS.length - 1; level >= 0; level--) {
    const needed = Math.max(1, Math.round(RECALL_LEVELS[level] * relevant));
    for (; found >= needed; found--) best = Math.max(best, found / hits[found - 1]);
    curve[level] = best;
  }
  return curve;
}
