/** Applies an undone edit again, as a new edit, with the values that its undo reverted. */
import { KolmoError } from '@kolmo/core';
import type { EditOperation, EditTransaction } from './edit-repository.js';
import {
  alterName,
  deleteName,
  findNameById,
  insertName,
  moveImagesToLabel,
  type NameChange,
} from './name-repository.js';
import { requireEdit, writeUndoneAnnotations } from './undo-repository.js';

async function redoCreationOrAlteration(
  edit: EditTransaction,
  { kind, id, before, after }: NameChange,
): Promise<void> {
  const current = await findNameById(edit.tx, kind, id);
  if (before && after && current) {
    await alterName(
      edit,
      kind,
      current,
      after.name === before.name ? { colour: after.colour } : { name: after.name },
    );
  } else if (!before && after && !current) {
    await insertName(edit, kind, { id, attributes: after });
    edit.names.push({ kind, id, before, after });
  }
}

async function redoDeletion(
  edit: EditTransaction,
  { kind, id, after, mergedInto }: NameChange,
): Promise<void> {
  const current = after ? undefined : await findNameById(edit.tx, kind, id);
  if (!current) return;
  if (mergedInto !== undefined) {
    if (!(await findNameById(edit.tx, kind, mergedInto)))
      throw new KolmoError(
        'UNKNOWN_LABEL',
        `The label that "${current.attributes.name}" was merged into no longer exists.`,
      );
    await moveImagesToLabel(edit, [id], mergedInto);
  }
  await deleteName(edit, kind, current, mergedInto);
}

/** An edit that is not undone, or has already been redone, changes nothing. */
export function redoEdit(editId: string): EditOperation {
  return async (edit) => {
    const { tx } = edit;
    const { id, summary, names, canRedo } = await requireEdit(tx, edit.collectionId, editId);
    if (!canRedo) return summary;
    for (const change of names as NameChange[]) await redoCreationOrAlteration(edit, change);
    await writeUndoneAnnotations(edit, id);
    for (const change of names as NameChange[]) await redoDeletion(edit, change);
    await tx.edit.update({ where: { id }, data: { canRedo: false, undoneFacts: { deleteMany: {} } } });
    return summary;
  };
}
