import type { Analysis, Refusal, Skipped, View } from '@kolmo/imaging';
import type { JobContext } from '../../platform/queue/job.js';
import type { Change } from '../images/change.js';
import { countStoredImages } from '../jobs/counts.js';
import { writeReports } from '../jobs/report-repository.js';
import { getDirectoryLabellings } from '../labels/directory-labels.js';
import { addLabels } from '../labels/labels.js';
import { storeImages, type ConflictPolicy, type NewImage } from '../uploads/repository.js';

/** A file of a directory or an archive, after decoding. */
export interface ImportedFile extends Pick<NewImage, 'key' | 'file'> {
  /** Its path below the directory, or in the archive. */
  relative: string;
  outcome: Analysis | Refusal;
}

export interface BatchRules {
  view: View;
  labelsFromFolders: boolean;
  onConflict: ConflictPolicy;
  /** The report's reason for a file whose key belongs to an image that it may not replace. */
  keyTaken: string;
}

const RESTORED =
  'This content was in the trash. The image is restored with its labels and other annotations.';

/**
 * Stores images, directory labels, report, counts and progress in one transaction, so that no file is counted twice. Returns the
 * ids of the added images by relative path.
 */
export async function writeBatch(
  change: Change,
  job: JobContext<unknown>,
  files: readonly ImportedFile[],
  { view, labelsFromFolders, onConflict, keyTaken }: BatchRules,
): Promise<Map<string, number>> {
  const { tx } = change;
  await job.progress({ done: { increment: files.length } }, tx);
  const skipped: Skipped[] = [];
  const images = files.flatMap(({ outcome, ...image }) => {
    if (!('reason' in outcome)) return { ...image, analysis: outcome };
    skipped.push({ path: image.relative, reason: outcome.reason });
    return [];
  });
  const stored = await storeImages(change, images, view, onConflict);
  await countStoredImages(tx, job.id, stored);
  const storedPaths = new Set(stored.map(({ relative }) => relative));
  for (const { relative } of images)
    if (!storedPaths.has(relative)) skipped.push({ path: relative, reason: keyTaken });

  const added = stored.flatMap(({ id, relative, added }) => (added ? { id, path: relative } : []));
  if (labelsFromFolders) await addLabels(tx, change.collection.id, getDirectoryLabellings(added), 'IMPORTED');
  const notes = stored.flatMap(({ key, relative, isRestored, isRenamed, analysis }) => {
    const renameNote = isRenamed && `Another image has its key, so it was added as "${key}".`;
    const reason = [isRestored && RESTORED, renameNote, ...analysis.notes].filter(Boolean).join(' ');
    return reason ? { path: relative, reason } : [];
  });
  await writeReports(tx, job.id, 'SKIPPED', skipped);
  await writeReports(tx, job.id, 'NOTE', notes);
  return new Map(added.map(({ id, path }) => [path, id]));
}
