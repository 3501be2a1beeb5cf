import type { Transaction } from '../../platform/database/database.js';
import { updateCounts } from '../jobs/counts.js';
import type { ImportPlan } from './plan.js';

/** Counts the transitions of the images that have a file. `matchedCount` is the number of files that add no image. */
export function countPlan(
  tx: Transaction,
  jobId: number,
  plan: ImportPlan,
  matchedCount: number,
): Promise<void> {
  return updateCounts(tx, jobId, (counts) => {
    for (const [image, file] of plan.matches) {
      if (plan.edits.has(image)) counts.edited++;
      else if (image.path !== file.path || plan.changedKeys.has(image)) counts.moved++;
      else if (image.isMissing) counts.restored++;
    }
    // The files that an earlier attempt of this job stored are matches now, and have been counted.
    const { added, edited, moved, restored } = counts;
    counts.unchanged = Math.max(0, matchedCount - added - edited - moved - restored);
    counts.missing = plan.missingImages.length;
  });
}
