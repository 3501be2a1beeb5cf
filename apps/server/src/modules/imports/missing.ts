/** Handles the images whose file is missing. */
import { relative, sep } from 'node:path';
import { splitPage } from '@kolmo/imaging';
import { LIMITS } from '../../platform/common/limits.js';
import type { Change } from '../images/change.js';
import { updateCounts } from '../jobs/counts.js';
import { writeReports } from '../jobs/report-repository.js';
import { getDirectoryLabel } from '../labels/directory-labels.js';
import { copyAnnotations } from '../trash/annotation-repository.js';
import { restoreImages, trashImages } from '../trash/repository.js';
import type { ImportJob, ImportPlan } from './plan.js';
import { findTwins, type StoredImage, type Twin } from './repository.js';

const GONE = 'The file is no longer in the folder.';
const KEPT = `${GONE} The image is marked as missing and keeps its labels; removeMissing moves it to the trash.`;
const REMOVED = `${GONE} The image is in the trash, from which it can be restored for ${LIMITS.restorableDays} days.`;

/** Copies the annotations of each image to a present image with the same content, if there is one outside `ids`. */
export async function passAnnotationsToTwins(change: Change, ids: readonly number[]): Promise<Twin[]> {
  const rows = await findTwins(change, ids);
  const copies = rows.flatMap(({ id, key, twinId, keyPrefix }) => {
    const path = key.startsWith(keyPrefix) ? key.slice(keyPrefix.length) : key;
    return twinId === null ? [] : { fromId: id, toId: twinId, directoryLabel: getDirectoryLabel(path) };
  });
  await copyAnnotations(change, copies);
  change.featuresChanged = true;
  return rows;
}

/** Whether the image's file, or a directory above it, could not be read. It may then still be there. */
function isUnreadable(
  { source }: ImportPlan,
  { key, path }: StoredImage,
  skippedPaths: Set<string>,
): boolean {
  // A path through a link is known only from the key.
  return [
    relative(source.path, splitPage(path!).filePath).normalize().split(sep),
    key.slice(source.keyPrefix.length).split('/'),
  ].some((parts) => parts.some((_, depth) => skippedPaths.has(parts.slice(0, depth + 1).join('/'))));
}

/** Passes the annotations of images in the trash to their twins. */
export async function mergeFromTrash(change: Change, ids: readonly number[]): Promise<void> {
  const { restoredIds } = await restoreImages(change, { ids });
  await passAnnotationsToTwins(change, restoredIds);
  await trashImages(change, restoredIds, 'MERGED');
}

/** Merges, trashes or keeps each missing image. It runs after all new files have been added. */
export async function settleMissing(change: Change, job: ImportJob, plan: ImportPlan): Promise<void> {
  const { tx } = change;
  await job.progress({ done: { increment: 0 } }, tx);
  const skipped = await tx.fileReport.findMany({ where: { jobId: job.id, kind: 'SKIPPED' } });
  const skippedPaths = new Set(skipped.map(({ path }) => path));
  const goneIds = plan.missingImages.flatMap((image) =>
    isUnreadable(plan, image, skippedPaths) ? [] : image.id,
  );
  const images = await passAnnotationsToTwins(change, goneIds);
  const removableIds = new Set(job.input.removeMissing ? [...plan.ownMissingImages].map(({ id }) => id) : []);
  const mergedIds = images.flatMap(({ id, twinId }) => (twinId === null ? [] : id));
  const removedIds = images.flatMap(({ id, twinId }) => (twinId === null && removableIds.has(id) ? id : []));
  await trashImages(change, mergedIds, 'MERGED');
  await trashImages(change, removedIds, 'MISSING');
  await updateCounts(tx, job.id, (counts) => {
    const removedCount = mergedIds.length + removedIds.length;
    counts.removed += removedCount;
    counts.missing -= removedCount;
  });
  const notes = images.map(({ id, key, twinKey }) => {
    if (twinKey === null) return { path: key, reason: removableIds.has(id) ? REMOVED : KEPT };
    const reason = `${GONE} "${twinKey}" has the same content, and received its labels and other annotations.`;
    return { path: key, reason };
  });
  await writeReports(tx, job.id, 'NOTE', notes);
}
