import { formatCount, splitIntoBatches } from '@kolmo/core';
import type { Collection, Edit } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { ROWS_PER_STATEMENT } from '../history/annotation-repository.js';
import { applyEdit, type Editor } from '../history/editor.js';
import { readSelectedIds } from '../images/selection-repository.js';
import { assignLabels } from '../labels/labels.js';
import { listSuggestions } from './suggestions.js';

/** Accepts every suggestion of at least this confidence, as one edit. */
export async function acceptSuggestions(
  services: Needs<'db' | 'indexes'>,
  editor: Editor,
  collection: Collection,
  minConfidence: number,
): Promise<Edit> {
  const { rows, names } = await listSuggestions(services, collection, minConfidence);
  return applyEdit(editor, collection, async (edit) => {
    // Someone may have labelled or deleted an image while the suggestions were computed.
    const open = new Set(await readSelectedIds(edit.tx, collection, { filter: { unlabelled: true } }));
    for (const batch of splitIntoBatches(rows, ROWS_PER_STATEMENT)) {
      const labellings = batch.flatMap(({ id, label }) =>
        open.has(id) ? { imageId: id, name: names[label] } : [],
      );
      await assignLabels(edit, labellings, 'SUGGESTED');
    }
    return `Accepted ${formatCount(edit.changed, 'suggestion')}`;
  });
}
