// DCG = Σ grade / log2(rank + 1), and nDCG = DCG / the DCG of the best possible order.
// The gain is the grade itself, as in trec_eval's ndcg and ndcg_cut.
import type { JudgedRanking } from './judged-ranking.js';

// A logarithm for every relevant image of every query would cost more than all other metrics together.
const DISCOUNTS = new Float64Array(1 << 16);

function discount(rank: number): number {
  return rank < DISCOUNTS.length ? (DISCOUNTS[rank] ||= 1 / Math.log2(rank + 1)) : 1 / Math.log2(rank + 1);
}

export function ndcg({ gainRanks, gains, idealGains }: JudgedRanking, k = Infinity): number {
  let found = 0;
  for (let i = 0; i < gains.length && gainRanks[i] <= k; i++) found += gains[i] * discount(gainRanks[i]);
  let ideal = 0;
  for (let i = 0; i < idealGains.length && i < k; i++) ideal += idealGains[i] * discount(i + 1);
  return ideal === 0 ? 0 : found / ideal;
}
