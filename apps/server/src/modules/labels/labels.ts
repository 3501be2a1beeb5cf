import { formatCount } from '@kolmo/core';
import type { Collection, Edit, LabelOrigin } from '../../generated/prisma/client.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { parseId, parseName } from '../../platform/common/text.js';
import type { Transaction } from '../../platform/database/database.js';
import { EditTransaction, type Annotation } from '../history/edit-repository.js';
import { applyEdit, type Editor } from '../history/editor.js';
import { ensureNames, findNames } from '../history/name-repository.js';
import { formatNames } from '../history/summary.js';
import { readSelectedIds, requireIdsByKey, type ImageSelection } from '../images/selection-repository.js';
import { requireExpectedLabels, resolveLabelIds, resolveLetterCase } from './request-repository.js';

export interface Labelling {
  imageId: number;
  name: string;
}

/** A label that is in both lists is added. */
export interface LabelChange {
  add?: readonly string[] | null;
  remove?: readonly string[] | null;
}

export interface LabelRequest extends LabelChange {
  addIds?: readonly string[] | null;
  ignoreCase?: boolean | null;
  expectedLabels?: readonly string[] | null;
}

export function parseLabels(names: readonly string[]): string[] {
  checkLimit(names.length, LIMITS.labelsPerImage, 'labels on an image');
  return [...new Set(names.map((name) => parseName(name, 'A label')))];
}

function parseChange(change: LabelChange): { add: string[]; remove: string[] } {
  const add = parseLabels(change.add ?? []);
  return { add, remove: parseLabels(change.remove ?? []).filter((name) => !add.includes(name)) };
}

function describeChange(
  add: readonly string[],
  remove: readonly string[],
  imageCount: number,
  origin: LabelOrigin,
): string {
  const images = formatCount(imageCount, 'image');
  const [added, removed] = [formatNames(add, 'label'), formatNames(remove, 'label')];
  if (origin === 'CONFIRMED' && added && !removed) return `Confirmed ${added} on ${images}`;
  const source = origin === 'SUGGESTED' ? ', as suggested' : '';
  if (added && removed) return `Changed ${removed} to ${added} on ${images}${source}`;
  return removed ? `Removed ${removed} from ${images}` : `Added ${added || 'no label'} to ${images}${source}`;
}

/** Adds and removes the same labels on every selected image, as one edit. Other labels are unchanged. */
export function labelImages(
  editor: Editor,
  collection: Collection,
  images: ImageSelection,
  request: LabelRequest,
  origin: LabelOrigin = 'TYPED',
): Promise<Edit> {
  const { addIds, ignoreCase, expectedLabels } = request;
  const typed = parseLabels(request.add ?? []);
  checkLimit(addIds?.length ?? 0, LIMITS.labelsPerImage, 'labels on an image');
  return applyEdit(editor, collection, async (edit) => {
    const ids = await readSelectedIds(edit.tx, collection, images);
    if (expectedLabels) await requireExpectedLabels(edit, ids, expectedLabels);
    const names = [
      ...(ignoreCase ? await resolveLetterCase(edit, typed) : typed),
      ...(await resolveLabelIds(edit, addIds?.map(parseId) ?? [])),
    ];
    const { add, remove } = parseChange({ add: names, remove: request.remove });
    const getId = await ensureNames(edit, 'label', ids.length > 0 ? add : []);
    const removed = [...(await findNames(edit, 'label', remove)).values()].map(({ id }) => id);
    const added = ids.length > 0 ? add.map(getId) : [];
    let lost = 0;
    for await (const batch of edit.iterateBatches(ids, Math.max(added.length, removed.length))) {
      lost += await edit.writeAll('LABEL', batch, removed, null);
      await edit.writeAll('LABEL', batch, added, { origin });
    }
    return describeChange(add, remove, add.length === 0 && remove.length === 1 ? lost : ids.length, origin);
  });
}

/** Like `labelImages`, with a change of its own for each image. */
export function labelEach(
  editor: Editor,
  collection: Collection,
  images: readonly (LabelChange & { key: string })[],
  origin: LabelOrigin = 'TYPED',
): Promise<Edit> {
  const changes = images.map(parseChange);
  const add = changes.flatMap((change) => change.add);
  const remove = changes.flatMap((change) => change.remove);
  return applyEdit(editor, collection, async (edit) => {
    const ids = await requireIdsByKey(
      edit.tx,
      collection,
      images.map(({ key }) => key),
    );
    const getId = await ensureNames(edit, 'label', add);
    const known = await findNames(edit, 'label', [...new Set(remove)]);
    const annotations = changes.flatMap((change, index): Annotation[] => [
      ...change.add.map((name) => ({ imageId: ids[index], otherId: getId(name), value: { origin } })),
      ...change.remove.flatMap((name) => {
        const label = known.get(name);
        return label ? { imageId: ids[index], otherId: label.id, value: null } : [];
      }),
    ]);
    await edit.writeEach('LABEL', annotations);
    return describeChange(add, remove, new Set(ids).size, origin);
  });
}

/** Adds labels to images, and creates those that are new. A label that an image has keeps its origin. */
export async function assignLabels(
  edit: EditTransaction,
  labellings: readonly Labelling[],
  origin: LabelOrigin,
): Promise<number> {
  const getId = await ensureNames(
    edit,
    'label',
    labellings.map(({ name }) => name),
  );
  const value = { origin };
  return edit.writeEach(
    'LABEL',
    labellings.map(({ imageId, name }) => ({ imageId, otherId: getId(name), value })),
  );
}

/** `assignLabels` for a directory import, which holds the collection's lock and is not recorded in the history. */
export async function addLabels(
  tx: Transaction,
  collectionId: number,
  labellings: readonly Labelling[],
  origin: LabelOrigin,
): Promise<void> {
  await assignLabels(new EditTransaction({ tx }, collectionId), labellings, origin);
}
