/** What a job did to images. Counts commit with the work that they describe, so they hold across attempts. */
import type { Transaction } from '../../platform/database/database.js';
import type { Job } from '../../platform/queue/job.js';

export const COUNT_DESCRIPTIONS = {
  added: 'New images.',
  renamed: 'Those of `added` that got a numbered key, because theirs belongs to other content.',
  unchanged: 'Files that were already here.',
  replaced: 'Images whose content an upload replaced.',
  moved: 'Images whose file has another path or key.',
  edited: 'Images whose file is an edit of their former content.',
  restored: 'Images that returned from the trash, or were missing.',
  missing: 'Images that are left without a file.',
  removed: 'Images that went to the trash for lack of a file.',
  undecodedNames: 'Skipped files of a zip archive whose names need another `encoding`.',
  decodedNames:
    'Images of a zip archive whose names were decoded with its `encoding`. A wrong one garbles them.',
};

export type JobCounts = Record<keyof typeof COUNT_DESCRIPTIONS, number>;

export const COUNT_NAMES = Object.keys(COUNT_DESCRIPTIONS) as (keyof JobCounts)[];

/** A count that is not stored is 0. */
export function getCounts({ counts }: Pick<Job, 'counts'>): JobCounts {
  const storedCounts = counts as Partial<JobCounts> | null;
  return Object.fromEntries(COUNT_NAMES.map((name) => [name, storedCounts?.[name] ?? 0])) as JobCounts;
}

/** Call it after `job.progress` in the same transaction, which locks the row and excludes an earlier attempt. */
export async function updateCounts(
  tx: Transaction,
  jobId: number,
  update: (counts: JobCounts) => void,
): Promise<void> {
  const where = { id: jobId };
  const counts = getCounts(await tx.job.findUniqueOrThrow({ where, select: { counts: true } }));
  update(counts);
  await tx.job.updateMany({ where, data: { counts } });
}

export function countStoredImages(
  tx: Transaction,
  jobId: number,
  images: readonly { outcome: keyof JobCounts; isRenamed: boolean }[],
): Promise<void> {
  return updateCounts(tx, jobId, (counts) => {
    for (const { outcome, isRenamed } of images) {
      counts[outcome]++;
      if (isRenamed) counts.renamed++;
    }
  });
}
