import { LabelOrigin, type Label } from '../../generated/prisma/client.js';
import { builder } from '../../platform/graphql/builder.js';
import { batched, batchedByCollection } from '../../platform/graphql/context.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { getEditor } from '../history/editor.js';
import { EditType, resolveEdit } from '../history/graphql.js';
import { ImageSelectionInput } from '../images/graphql.js';
import { labelEach, labelImages } from './labels.js';
import {
  createLabel,
  deleteLabel,
  getLabelColour,
  mergeLabels,
  renameLabel,
  setLabelColour,
} from './manage.js';
import { countSuggested, readLabels } from './repository.js';

const loadLabels = batchedByCollection(({ db }, ids) => readLabels(db, ids));

const loadSuggestedCount = batched(({ db }, ids: readonly number[]) => countSuggested(db, ids));

const LabelOriginType = builder.enumType('LabelOrigin', {
  values: {
    [LabelOrigin.TYPED]: { description: 'Given by a person or their program.' },
    [LabelOrigin.IMPORTED]: { description: "From a label file or a folder's name." },
    [LabelOrigin.SUGGESTED]: { description: 'A suggestion that a person accepted.' },
    [LabelOrigin.CONFIRMED]: {
      description:
        'Checked by a person, so it is never doubted. It alone replaces the origin that a label has.',
    },
  },
});

const LabelType = builder.objectRef<Label>('Label').implement({
  fields: (t) => ({
    id: t.exposeID('id', { description: 'Survives a change of name. An older label has a smaller one.' }),
    name: t.exposeString('name'),
    colour: t.string({ description: 'As #rrggbb.', resolve: getLabelColour }),
    imageCount: t.exposeInt('imageCount'),
    suggestedCount: t.int({
      description: 'The images that have it from an accepted suggestion.',
      resolve: ({ id }, _, context) => loadSuggestedCount(context, id),
    }),
  }),
});

const ImageLabelChangeInput = builder.inputType('ImageLabelChange', {
  fields: (t) => ({ key: t.string({ required: true }), add: t.stringList(), remove: t.stringList() }),
});

builder.objectFields(CollectionType, (t) => ({
  labels: t.field({ type: [LabelType], resolve: ({ id }, _, context) => loadLabels(context, id) }),
  unlabelledCount: t.int({ resolve: ({ imageCount, labelledCount }) => imageCount - labelledCount }),
}));

builder.mutationFields((t) => {
  const collection = t.arg.string({ required: true });
  const name = t.arg.string({ required: true });
  const origin = t.arg({ type: LabelOriginType, required: true, defaultValue: 'TYPED' });
  const editField = { authScopes: { role: 'curator' }, type: EditType } as const;
  return {
    labelImages: t.field({
      ...editField,
      description:
        'Adds and removes labels on any number of images. New labels are created, and others are left alone.',
      args: {
        collection,
        images: t.arg({ type: ImageSelectionInput, required: true }),
        add: t.arg.stringList(),
        addIds: t.arg.stringList({
          description:
            'Labels to add by `Label.id`, which follows a rename or a merge and never creates a label.',
        }),
        remove: t.arg.stringList(),
        ignoreCase: t.arg.boolean({
          defaultValue: false,
          description: 'A new name in `add` stands for an existing label that differs only in letter case.',
        }),
        expectedLabels: t.arg.stringList({
          description: 'Fails with CONFLICT unless each image has exactly these labels.',
        }),
        origin,
      },
      resolve: async (_, args, context) =>
        labelImages(
          getEditor(context),
          await requireCollection(context, args.collection),
          args.images,
          args,
          args.origin,
        ),
    }),
    labelEach: t.field({
      ...editField,
      description: 'Like labelImages, with a change of its own for each image.',
      args: { collection, images: t.arg({ type: [ImageLabelChangeInput], required: true }), origin },
      resolve: async (_, args, context) =>
        labelEach(
          getEditor(context),
          await requireCollection(context, args.collection),
          args.images,
          args.origin,
        ),
    }),
    createLabel: t.field({
      ...editField,
      args: { collection, name, colour: t.arg.string({ description: 'As #rrggbb.' }) },
      resolve: (_, args, context) =>
        resolveEdit(context, args.collection, () => createLabel(args.name, args.colour)),
    }),
    renameLabel: t.field({
      ...editField,
      args: { collection, name, to: name },
      resolve: (_, args, context) =>
        resolveEdit(context, args.collection, () => renameLabel(args.name, args.to)),
    }),
    setLabelColour: t.field({
      ...editField,
      args: { collection, name, colour: t.arg.string({ required: true, description: 'As #rrggbb.' }) },
      resolve: (_, args, context) =>
        resolveEdit(context, args.collection, () => setLabelColour(args.name, args.colour)),
    }),
    mergeLabels: t.field({
      ...editField,
      description: 'Gives their images the label `into`, which may be new, and deletes them.',
      args: { collection, names: t.arg.stringList({ required: true }), into: name },
      resolve: (_, args, context) =>
        resolveEdit(context, args.collection, () => mergeLabels(args.names, args.into)),
    }),
    deleteLabel: t.field({
      ...editField,
      description: 'Its images stay.',
      args: { collection, name },
      resolve: (_, args, context) => resolveEdit(context, args.collection, () => deleteLabel(args.name)),
    }),
  };
});
