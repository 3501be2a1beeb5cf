/** A score runs from 0 to 1, and a verdict is a range of scores. Both therefore follow the order of a result list. */

export const VERDICTS = ['COPY', 'SIMILAR', 'WEAK'] as const;
export type Verdict = (typeof VERDICTS)[number];

export const MIN_COPY_SCORE = 0.95;
export const MIN_SIMILAR_SCORE = 0.5;

/** The highest score of a match that is not a copy. The gap keeps rounded scores in their verdict's range. */
export const MAX_SIMILAR_SCORE = 0.94;

export function getVerdict(score: number): Verdict {
  if (score >= MIN_COPY_SCORE) return 'COPY';
  return score >= MIN_SIMILAR_SCORE ? 'SIMILAR' : 'WEAK';
}

/** Three distances that map a measure's distances to scores, with `self <= similar <= unrelated`. */
export interface DistanceScale {
  /** The distance of an image to itself. */
  readonly self: number;
  /** The largest distance with the verdict `SIMILAR`. */
  readonly similar: number;
  /** The typical distance between two unrelated images. */
  readonly unrelated: number;
}

/** How often the score halves from `similar` to `unrelated`. */
const HALVINGS_TO_UNRELATED = 3;

/** Falls linearly from `MAX_SIMILAR_SCORE` at `self` to `MIN_SIMILAR_SCORE` at `similar`, then exponentially. */
export function scoreDistance(distance: number, { self, similar, unrelated }: DistanceScale): number {
  if (distance <= self) return MAX_SIMILAR_SCORE;
  if (distance <= similar)
    return (
      MIN_SIMILAR_SCORE + ((MAX_SIMILAR_SCORE - MIN_SIMILAR_SCORE) * (similar - distance)) / (similar - self)
    );
  return MIN_SIMILAR_SCORE * 2 ** ((-HALVINGS_TO_UNRELATED * (distance - similar)) / (unrelated - similar));
}
