/** Suggestions are computed on demand and never stored, so they cannot be mistaken for ground truth. */
import { suggestLabels, type Doubt, type Review, type Suggestion } from '@kolmo/analysis';
import type { Collection } from '../../generated/prisma/client.js';
import { invalidInput } from '../../platform/common/errors.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { openDefaultIndex } from '../search/default-index.js';
import { getCurrentTruth } from '../tuning/classes.js';
import type { Truth } from '../tuning/repository.js';

/** A ranked list whose labels are positions in `names`. Only the rows that are shown get their names. */
export interface RankedLabels<Row> {
  rows: readonly Row[];
  names: readonly string[];
}

export async function getReview(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
): Promise<Review & Truth> {
  const { index } = await openDefaultIndex(services, collection);
  const truth = await getCurrentTruth(services.db, index, collection);
  const review = (): Promise<Review> =>
    suggestLabels(index, truth.classes, { background: true, suggestedIds: truth.suggestedIds });
  // Two, so that an undo finds the previous review.
  const reviews = index.getSnapshot().getCache<Review>('reviews', 2);
  return { ...truth, ...(await reviews.getOrCompute(truth.digest, review)) };
}

export async function listSuggestions(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
  minConfidence: number,
): Promise<RankedLabels<Suggestion>> {
  if (minConfidence < 0 || minConfidence > 1)
    throw invalidInput(`Expected 0 to 1 for "minConfidence", but received ${minConfidence}.`);
  const { suggestions: all, names } = await getReview(services, collection);
  return {
    rows:
      minConfidence > 0
        ? all.filter(({ confidence, isUnknown }) => confidence >= minConfidence && !isUnknown)
        : all,
    names,
  };
}

export async function listDoubts(
  services: Needs<'db' | 'indexes'>,
  collection: Collection,
): Promise<RankedLabels<Doubt>> {
  const { doubts, names, confirmed } = await getReview(services, collection);
  return { rows: doubts.filter(({ id }) => !confirmed.has(id)), names };
}
