// McNemar's test over (query, rank) cells, as the papers on compression distances use it:
//   z = (|n01 − n10| − 1) / √(n01 + n10)
// The cells of one query are not independent, so it overstates significance and decides no verdict.
import { twoSidedP } from './normal.js';

export interface McNemar {
  /** Cells that hold a relevant result under the second measure only. */
  n01: number;
  /** Cells that hold a relevant result under the first measure only. */
  n10: number;
  z: number;
  p: number;
}

export function mcnemar(n01: number, n10: number): McNemar {
  const z = n01 === n10 ? 0 : (Math.abs(n01 - n10) - 1) / Math.sqrt(n01 + n10);
  return { n01, n10, z, p: twoSidedP(z) };
}
