/** When a query measures every image and when a shortlist. It depends on nothing but the measure and a count. */
import type { Measure } from '@kolmo/distance';
import { MAX_VERIFIED_WITHOUT_INDEX } from '../keypoints/verifier.js';

/** The time on one core that a query may spend on pairs. */
const BUDGET_MICROSECONDS = 1_500_000;

/** Above this, decoding a collection for a measure's first query, and holding its features, costs too much. */
const MAX_EXACT_IMAGES = 10_000;

const SHORTLIST = { min: 100, max: 500 };

export function shortlistSize({ pairMicroseconds }: Measure): number {
  const affordable = Math.floor(BUDGET_MICROSECONDS / 5 / pairMicroseconds);
  return Math.min(SHORTLIST.max, Math.max(SHORTLIST.min, affordable));
}

/** Whether ordering `size` images by the measure's distance takes every one of them into account. */
export function measuresAll(measure: Measure, size: number): boolean {
  if (measure.aligns) return size <= MAX_VERIFIED_WITHOUT_INDEX;
  // The sketches describe images, so they cannot preselect for a measure that looks at something else.
  if (measure.feature.input !== 'raster' || size <= shortlistSize(measure)) return true;
  return size <= MAX_EXACT_IMAGES && size * measure.pairMicroseconds <= BUDGET_MICROSECONDS;
}

export function scansExactly(measure: Measure, size: number): boolean {
  return !measure.diffuses && measuresAll(measure, size);
}

/** About what a query under `auto` costs, counted in pairs of its measure. */
const DIFFUSION_PAIRS = 1500;
/** The same for `keypoints`. */
const VERIFIED_PAIRS = 10;

export function pairsPerQuery(measure: Measure, size: number, exact = false): number {
  if (measure.diffuses) return Math.min(5 * size, DIFFUSION_PAIRS);
  if (exact || measuresAll(measure, size)) return size;
  return measure.aligns ? VERIFIED_PAIRS : shortlistSize(measure);
}
