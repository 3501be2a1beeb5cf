/** Scores a learned measure without flattering it: no query's ranking comes from a tuning that saw the query's labels. */
import type { Tuning } from './ranking/query.js';

export const FOLD_COUNT = 5;

/** Makes a tuning from the ids of each label's images. Equal `cacheKey`s mean equal classes. */
export type TuningFactory = (cacheKey: string, loadClasses: () => readonly (readonly number[])[]) => Tuning;

/** By content hash, so that equal files are in one fold. */
export function getFold(hash: string): number {
  return parseInt(hash.slice(8, 16), 16) % FOLD_COUNT;
}

/** For each fold, a tuning on the labelled images of `gallery` in all other folds. */
export function createFoldTunings(
  createTuning: TuningFactory,
  gallery: readonly { id: number; hash: string }[],
  getLabels: (id: number) => readonly string[],
): Tuning[] {
  return Array.from({ length: FOLD_COUNT }, (_, fold) =>
    createTuning(`fold ${fold}`, () => {
      const classes = new Map<string, number[]>();
      for (const { id, hash } of gallery) {
        if (getFold(hash) !== fold)
          for (const label of new Set(getLabels(id))) classes.getOrInsert(label, []).push(id);
      }
      return [...classes.keys()].sort().map((label) => classes.get(label)!);
    }),
  );
}
