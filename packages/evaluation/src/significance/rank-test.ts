// The z-test of the relevant images' mean rank against chance. In a random order of N candidates, the mean rank
// of R relevant ones has expectation (N + 1) / 2 and variance (N + 1)(N − R) / 12R. Queries add up as if
// independent. With R = 1 and one N this is z = (mean − μ) / (σ / √n), for ranks uniform on 1 … N.
import { twoSidedP } from './normal.js';

export interface RankSample {
  readonly meanRank: number;
  readonly relevant: number;
  readonly candidates: number;
}

export interface RankTest {
  meanRank: number;
  chanceRank: number;
  /** Below zero is better than chance. */
  z: number;
  p: number;
}

export function rankTest(queries: readonly RankSample[]): RankTest {
  let observed = 0;
  let expected = 0;
  let variance = 0;
  for (const { meanRank, relevant, candidates } of queries) {
    observed += meanRank;
    expected += (candidates + 1) / 2;
    variance += ((candidates + 1) * (candidates - relevant)) / (12 * relevant);
  }
  const z = variance === 0 ? 0 : (observed - expected) / Math.sqrt(variance);
  return { meanRank: observed / queries.length, chanceRank: expected / queries.length, z, p: twoSidedP(z) };
}

/** The mean rank of all relevant images. Those not returned share the ranks that the results left over. */
export function rankSample(
  hits: readonly number[],
  relevant: number,
  returned: number,
  candidates: number,
): RankSample {
  const found = hits.reduce((sum, rank) => sum + rank, 0);
  const missing = ((relevant - hits.length) * (returned + 1 + candidates)) / 2;
  return { meanRank: (found + missing) / relevant, relevant, candidates };
}
