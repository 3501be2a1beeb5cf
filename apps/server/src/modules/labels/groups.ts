/** Edits of query groups. */
import { formatCount } from '@kolmo/core';
import type { Collection } from '../../generated/prisma/client.js';
import { parseName } from '../../platform/common/text.js';
import type { EditOperation } from '../history/edit-repository.js';
import { alterName, deleteName, ensureNames, requireName } from '../history/name-repository.js';
import { readSelectedIds, type ImageSelection } from '../images/selection-repository.js';

export function parseGroup(text: string): string {
  return parseName(text, "A group's name");
}

export function addToGroup(
  collection: Collection,
  text: string,
  images: ImageSelection,
  isQuery: boolean,
): EditOperation {
  const name = parseGroup(text);
  return async (edit) => {
    const ids = await readSelectedIds(edit.tx, collection, images);
    if (ids.length > 0) {
      const id = (await ensureNames(edit, 'group', [name]))(name);
      await edit.writeAll('MEMBER', ids, [id], { isQuery, origin: 'TYPED' });
    }
    return `Put ${formatCount(ids.length, 'image')} in the group “${name}”${isQuery ? '' : ', as results only'}`;
  };
}

export function removeFromGroup(collection: Collection, name: string, images: ImageSelection): EditOperation {
  return async (edit) => {
    const { id, attributes } = await requireName(edit, 'group', name);
    const lost = await edit.writeAll(
      'MEMBER',
      await readSelectedIds(edit.tx, collection, images),
      [id],
      null,
    );
    return `Took ${formatCount(lost, 'image')} out of the group “${attributes.name}”`;
  };
}

export function renameGroup(from: string, to: string): EditOperation {
  const name = parseGroup(to);
  return async (edit) => {
    const group = await requireName(edit, 'group', from);
    await alterName(edit, 'group', group, { name });
    return `Renamed the group “${group.attributes.name}” to “${name}”`;
  };
}

export function deleteGroup(name: string): EditOperation {
  return async (edit) => {
    const group = await requireName(edit, 'group', name);
    return `Deleted the group “${group.attributes.name}” of ${formatCount(await deleteName(edit, 'group', group), 'image')}`;
  };
}
