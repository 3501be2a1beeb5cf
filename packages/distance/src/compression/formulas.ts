/**
 * The normalized information distance, with the compressed length c in place of Kolmogorov complexity:
 *
 *   max   max(c(xy) − c(y), c(yx) − c(x)) / max(c(x), c(y))     NID paper, equation 4
 *   ncd   (c(xy) − min(c(x), c(y))) / max(c(x), c(y))           NID thesis, equation 5.2
 *   sum   1 − (c(x) + c(y) − c(xy)) / c(xy)                     NID thesis, equation 5.1
 */
import { choice } from '../base/options.js';

export interface Formula {
  /** Whether it reads c(yx) too. That doubles the work and makes the distance symmetric. */
  readonly bothOrders: boolean;
  readonly distance: (x: number, y: number, xy: number, yx: number) => number;
}

export const formulas = {
  max: { bothOrders: true, distance: (x, y, xy, yx) => Math.max(xy - y, yx - x) / Math.max(x, y) },
  ncd: { bothOrders: false, distance: (x, y, xy) => (xy - Math.min(x, y)) / Math.max(x, y) },
  sum: { bothOrders: false, distance: (x, y, xy) => 1 - (x + y - xy) / xy },
} satisfies Record<string, Formula>;

export const formulaOption = choice(
  'How the compressed lengths become a distance',
  ['max', 'ncd', 'sum'],
  'max',
);
