/** Applies a plan in one transaction, so that no annotation is ever on other content, even after a crash. */
import { splitIntoBatches } from '@kolmo/core';
import { LIMITS } from '../../platform/common/limits.js';
import { isKeyTooLong } from '../../platform/common/text.js';
import type { Transaction } from '../../platform/database/database.js';
import { getView } from '../collections/view.js';
import type { Change } from '../images/change.js';
import { writeReports, type FileReport } from '../jobs/report-repository.js';
import { copyAnnotations } from '../trash/annotation-repository.js';
import { updateContents } from '../uploads/repository.js';
import { getFileKey } from './keys.js';
import type { EditComparison } from './match-edits.js';
import type { ImportJob, ImportPlan } from './plan.js';
import { writeLocations, type StoredImage } from './repository.js';
import type { SourceFile } from './stored-images.js';
import { writeBatch, type BatchRules, type ImportedFile } from './write-batch.js';

const KEY_TAKEN =
  'An upload or a file of another folder already has this key. Import this folder with a keyPrefix, or remove the other source.';
const KEY_TOO_LONG = `Its path is longer than ${LIMITS.keyBytes} bytes. Shorten it.`;
const EDITED = 'The file is an edit of the same image, which keeps its labels and other annotations.';
const INSERT_BATCH_SIZE = 5000;

export function getBatchRules({ source }: ImportPlan): Omit<BatchRules, 'view'> {
  return { labelsFromFolders: source.labelsFromFolders, onConflict: 'skip', keyTaken: KEY_TAKEN };
}

export function toImportedFile(
  { source }: ImportPlan,
  file: SourceFile,
  outcome: ImportedFile['outcome'],
): ImportedFile {
  const { relative, path, stamp } = file;
  return { key: getFileKey(source, file), relative, outcome, file: { sourceId: source.id, path, stamp } };
}

export function isRefused({ source, refusedKeys }: ImportPlan, file: SourceFile): boolean {
  return refusedKeys.has(getFileKey(source, file));
}

/** Updates the key, location and state of images. They keep their ids, and so their annotations. */
async function updateLocations(tx: Transaction, plan: ImportPlan): Promise<void> {
  const { source, matches, missingImages, changedKeys, replacedSources } = plan;
  const rows = [...matches.keys(), ...missingImages].flatMap((image) => {
    const file = matches.get(image);
    const { path, stamp } = file ?? image;
    const joinsSource = file ? path !== image.path : replacedSources.some(({ id }) => id === image.sourceId);
    const key = changedKeys.get(image);
    if (!joinsSource && !key && stamp === image.stamp && image.isMissing === !file) return [];
    const sourceId = joinsSource ? source.id : image.sourceId;
    return { id: image.id, hash: image.hash, key, path, stamp, sourceId, isMissing: !file };
  });
  await writeLocations(tx, rows);
}

function describeComparison(
  plan: ImportPlan,
  { predecessor, file, isEdit }: EditComparison,
): FileReport | [] {
  const getKey = (image: StoredImage): string => plan.changedKeys.get(image) ?? image.key;
  const former = `The former image is now "${getKey(predecessor)}"`;
  if (isEdit) {
    const reason = `The file is an edit of the same image, and received a copy of its labels and other annotations. ${former}.`;
    return { path: file.relative, reason };
  }
  if (predecessor.path !== file.path && predecessor.key !== getFileKey(plan.source, file)) return [];
  const reason = `The file now holds a different image, which inherits nothing. ${former}, with its labels.`;
  return { path: file.relative, reason };
}

/** Adds the files that were decoded for a comparison. An edit of an image that has moved inherits a copy. */
async function addComparedFiles(change: Change, job: ImportJob, plan: ImportPlan): Promise<void> {
  const rules = { ...getBatchRules(plan), view: getView(change.collection) };
  const accepted = plan.comparisons.filter(({ file }) => !isRefused(plan, file));
  for (const batch of splitIntoBatches(accepted, INSERT_BATCH_SIZE)) {
    const files = batch.map(({ file, outcome }) => toImportedFile(plan, file, outcome));
    const addedIds = await writeBatch(change, job, files, rules);
    const added = batch.filter(({ file }) => addedIds.has(file.relative));
    const copies = added
      .filter(({ isEdit }) => isEdit)
      .map(({ predecessor, file }) => ({ fromId: predecessor.id, toId: addedIds.get(file.relative)! }));
    await copyAnnotations(change, copies);
    const notes = added.flatMap((comparison) => describeComparison(plan, comparison));
    await writeReports(change.tx, job.id, 'NOTE', notes);
  }
}

export async function applyPlan(change: Change, job: ImportJob, plan: ImportPlan): Promise<void> {
  const { tx } = change;
  const { source, matches, edits, comparisons, newFiles } = plan;
  const { keyPrefix, labelsFromFolders } = source;
  await tx.source.update({ where: { id: source.id }, data: { keyPrefix, labelsFromFolders } });
  await updateLocations(tx, plan);
  const updates = [...edits].map(([{ id, hash }, analysis]) => ({ id, expectedHash: hash, analysis }));
  await updateContents(change, updates);
  const editNotes = [...edits].map(([image, { notes }]) => ({
    path: matches.get(image)!.relative,
    reason: [EDITED, ...notes].join(' '),
  }));
  await writeReports(tx, job.id, 'NOTE', editNotes);

  const refusals = [...comparisons.map(({ file }) => file), ...newFiles]
    .filter((file) => isRefused(plan, file))
    .map((file) => ({
      path: file.relative,
      reason: isKeyTooLong(getFileKey(source, file)) ? KEY_TOO_LONG : KEY_TAKEN,
    }));
  await writeReports(tx, job.id, 'SKIPPED', refusals);
  await job.progress({ done: { increment: refusals.length } }, tx);
  await addComparedFiles(change, job, plan);
  if (!job.input.changedPaths || matches.size + plan.missingImages.length > 0) change.featuresChanged = true;
}
