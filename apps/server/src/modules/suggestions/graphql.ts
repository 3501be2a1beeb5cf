import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { builder } from '../../platform/graphql/builder.js';
import { requireCollection } from '../collections/lookup.js';
import { getEditor } from '../history/editor.js';
import { EditType } from '../history/graphql.js';
import { ImageType } from '../images/graphql.js';
import { withImages, type Image } from '../images/repository.js';
import { acceptSuggestions } from './accept.js';
import { leaseRows } from './lease-repository.js';
import { getPageOffsets, offsetArgs } from './ranked-page.js';
import { listDoubts, listSuggestions } from './suggestions.js';

interface Suggestion {
  id: number;
  label: string;
  confidence: number;
  isUnknown: boolean;
}

interface Doubt extends Omit<Suggestion, 'isUnknown'> {
  likelier: string;
}

interface Ranked<Row> {
  totalCount: number;
  rows: Row[];
}

const SuggestionType = builder.objectRef<Suggestion & { image: Image }>('LabelSuggestion').implement({
  description: 'A likely label for an image that has none. It is no ground truth until it is accepted.',
  fields: (t) => ({
    image: t.expose('image', { type: ImageType }),
    label: t.exposeString('label'),
    confidence: t.exposeFloat('confidence', { description: 'The probability that `label` is right.' }),
    isUnknown: t.exposeBoolean('isUnknown', {
      description:
        'Whether the image fits no known label, as `classify` would say. `label` is then only the nearest one.',
    }),
  }),
});

const DoubtType = builder.objectRef<Doubt & { image: Image }>('LabelDoubt').implement({
  description: 'A label that is likely wrong, as judged by a fit that did not see it.',
  fields: (t) => ({
    image: t.expose('image', { type: ImageType }),
    label: t.exposeString('label'),
    likelier: t.exposeString('likelier', { description: 'The best of the other labels.' }),
    confidence: t.exposeFloat('confidence', { description: 'The probability that `label` is wrong.' }),
  }),
});

const SuggestionPageType = builder.objectRef<Ranked<Suggestion>>('LabelSuggestionPage').implement({
  fields: (t) => ({
    totalCount: t.exposeInt('totalCount'),
    nodes: t.field({
      type: [SuggestionType],
      resolve: ({ rows }, _, { services }) => withImages(services.db, rows),
    }),
  }),
});

const DoubtPageType = builder.objectRef<Ranked<Doubt>>('LabelDoubtPage').implement({
  fields: (t) => ({
    totalCount: t.exposeInt('totalCount'),
    nodes: t.field({
      type: [DoubtType],
      resolve: ({ rows }, _, { services }) => withImages(services.db, rows),
    }),
  }),
});

builder.queryFields((t) => ({
  labelSuggestions: t.field({
    authScopes: { role: 'reader' },
    type: SuggestionPageType,
    description: 'One for each unlabelled image. Those whose answer would teach the most come first.',
    args: {
      collection: t.arg.string({ required: true }),
      minConfidence: t.arg.float(),
      ...offsetArgs,
    },
    async resolve(_, args, context) {
      const collection = await requireCollection(context, args.collection);
      const positions = getPageOffsets(args);
      const { rows, names } = await listSuggestions(context.services, collection, args.minConfidence ?? 0);
      const shown = rows.slice(...positions).map((row) => ({ ...row, label: names[row.label] }));
      return { totalCount: rows.length, rows: shown };
    },
  }),
  labelDoubts: t.field({
    authScopes: { role: 'reader' },
    type: DoubtPageType,
    description:
      'The labels that are likely wrong, the likeliest first. To dismiss one, add the label again with the origin CONFIRMED.',
    args: { collection: t.arg.string({ required: true }), ...offsetArgs },
    async resolve(_, args, context) {
      const collection = await requireCollection(context, args.collection);
      const positions = getPageOffsets(args);
      const { rows, names } = await listDoubts(context.services, collection);
      const shown = rows
        .slice(...positions)
        .map((row) => ({ ...row, label: names[row.label], likelier: names[row.likelier] }));
      return { totalCount: rows.length, rows: shown };
    },
  }),
}));

builder.mutationField('acceptSuggestions', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: EditType,
    description:
      'Makes a label of every suggestion with this confidence or more. Above 0, that omits unknown images. To accept some, use labelEach with the origin SUGGESTED.',
    args: { collection: t.arg.string({ required: true }), minConfidence: t.arg.float({ required: true }) },
    resolve: async (_, { collection, minConfidence }, context) =>
      acceptSuggestions(
        context.services,
        getEditor(context),
        await requireCollection(context, collection),
        minConfidence,
      ),
  }),
);

builder.mutationField('leaseSuggestions', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: SuggestionPageType,
    description:
      'Like labelSuggestions, for one of several reviewers. Its first images come last for the others, for 90 seconds or until the next call.',
    args: {
      collection: t.arg.string({ required: true }),
      reviewerId: t.arg.string({ required: true, description: 'An identifier of your choice.' }),
      currentKey: t.arg.string({ description: 'The image that is on screen, which stays leased.' }),
      ...offsetArgs,
    },
    async resolve(_, args, context) {
      const collection = await requireCollection(context, args.collection);
      checkLimit(args.reviewerId.length, LIMITS.nameCharacters, 'characters in "reviewerId"');
      const range = getPageOffsets(args);
      const { rows, names } = await listSuggestions(context.services, collection, 0);
      const ordered = await leaseRows(context.services.db, { ...args, collectionId: collection.id }, rows);
      return {
        totalCount: rows.length,
        rows: ordered.slice(...range).map((row) => ({ ...row, label: names[row.label] })),
      };
    },
  }),
);
