import type { Collection, Edit } from '../../generated/prisma/client.js';
import { parseId } from '../../platform/common/text.js';
import { builder } from '../../platform/graphql/builder.js';
import type { Context } from '../../platform/graphql/context.js';
import { definePageType, parseCursor, parsePageSize, toPage } from '../../platform/graphql/paging.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { INCOMPLETE_SUMMARY, type EditOperation } from './edit-repository.js';
import { applyEdit, getEditor } from './editor.js';
import { redoEdit } from './redo.js';
import { undoEdit, type Undo } from './undo-repository.js';

export const EditType = builder.objectRef<Edit>('Edit').implement({
  description: 'One step of work on labels, groups, judgements or metadata. `undoEdit` takes it back.',
  fields: (t) => ({
    id: t.id({
      nullable: true,
      description: 'Null if there was nothing to do. Such a step is not in the history.',
      resolve: ({ id }) => id || null,
    }),
    summary: t.exposeString('summary'),
    author: t.exposeString('author', { description: 'The name of the key that made it.' }),
    changeCount: t.exposeInt('changeCount', { description: 'What was already as asked is not counted.' }),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    undoneAt: t.expose('undoneAt', { type: 'DateTime', nullable: true }),
    undoneBy: t.exposeString('undoneBy', { nullable: true }),
    canRedo: t.exposeBoolean('canRedo', { description: 'Whether it is undone and has not been redone.' }),
  }),
});

const EditPageType = definePageType(EditType);

const UndoType = builder.objectRef<Undo>('Undo').implement({
  fields: (t) => ({
    edit: t.expose('edit', { type: EditType }),
    restoredCount: t.exposeInt('restoredCount'),
    keptCount: t.exposeInt('keptCount', {
      description: 'Changes that stay, because a later step has set the same thing.',
    }),
  }),
});

/** Resolves a mutation that makes one edit on the collection `name`. */
export async function resolveEdit(
  context: Context,
  name: string,
  plan: (collection: Collection) => EditOperation,
): Promise<Edit> {
  const collection = await requireCollection(context, name);
  return applyEdit(getEditor(context), collection, plan(collection));
}

builder.objectField(CollectionType, 'edits', (t) =>
  t.field({
    type: EditPageType,
    description: 'The history, newest first.',
    args: { first: t.arg.int({ defaultValue: 50 }), after: t.arg.string() },
    async resolve({ id: collectionId }, { first, after }, { services }) {
      const size = parsePageSize(first);
      const position = parseCursor(after);
      const rows = await services.db.prisma.edit.findMany({
        where: {
          collectionId,
          summary: { not: INCOMPLETE_SUMMARY },
          id: position === undefined ? undefined : { lt: parseId(position) },
        },
        orderBy: { id: 'desc' },
        take: size + 1,
      });
      return toPage(rows, size, ({ id }) => String(id));
    },
  }),
);

builder.mutationField('undoEdit', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: UndoType,
    description:
      'Takes back what a step changed, but for what a later step has set since. A second call does nothing.',
    args: { collection: t.arg.string({ required: true }), id: t.arg.id({ required: true }) },
    resolve: async (_, { collection, id }, context) =>
      undoEdit(
        context.services.db,
        getEditor(context).author,
        await requireCollection(context, collection),
        id,
      ),
  }),
);

builder.mutationField('redoEdit', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: EditType,
    description: 'Applies an undone step again, as a new step. A second call does nothing.',
    args: { collection: t.arg.string({ required: true }), id: t.arg.id({ required: true }) },
    resolve: (_, { collection, id }, context) => resolveEdit(context, collection, () => redoEdit(id)),
  }),
);
