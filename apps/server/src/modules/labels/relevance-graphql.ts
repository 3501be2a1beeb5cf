/** Query groups and judgements. */
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import { definePageType, parseCursor, parsePageSize, toPage } from '../../platform/graphql/paging.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { EditType, resolveEdit } from '../history/graphql.js';
import { ImageSelectionInput, ImageType } from '../images/graphql.js';
import { readImagesById, requireImageId, type Image } from '../images/repository.js';
import { addToGroup, deleteGroup, removeFromGroup, renameGroup } from './groups.js';
import { judgeResults, poolResults, type Graded } from './judgements.js';
import {
  readGroupPage,
  readJudgedQueryPage,
  readJudgementPage,
  type CountedGroup,
  type GradedKey,
  type JudgedQuery,
} from './relevance-repository.js';

const loadImage = batched(async ({ db }, ids: readonly number[]) => {
  const images = await readImagesById(db, ids);
  return ids.map((id): Image | undefined => images.get(id));
});

const GroupType = builder.objectRef<CountedGroup>('QueryGroup').implement({
  description: "Images that are all relevant to each of the group's queries. The filter `group` lists them.",
  fields: (t) => ({
    name: t.exposeString('name'),
    imageCount: t.exposeInt('imageCount'),
    queryCount: t.exposeInt('queryCount'),
    cover: t.field({
      type: ImageType,
      nullable: true,
      resolve: ({ coverId }, _, context) => (coverId === null ? null : loadImage(context, coverId)),
    }),
  }),
});

const JudgedQueryType = builder.objectRef<JudgedQuery>('JudgedQuery').implement({
  fields: (t) => ({
    key: t.exposeString('key'),
    image: t.field({
      type: ImageType,
      nullable: true,
      resolve: ({ id }, _, context) => loadImage(context, id),
    }),
    judgedCount: t.exposeInt('judgedCount'),
    relevantCount: t.exposeInt('relevantCount', { description: 'Results with a grade above zero.' }),
  }),
});

const GradedType = builder.objectRef<Graded>('GradedImage').implement({
  fields: (t) => ({
    image: t.expose('image', { type: ImageType }),
    grade: t.exposeFloat('grade', { nullable: true, description: 'Null until it is judged for the query.' }),
  }),
});

const JudgementType = builder.objectRef<GradedKey>('Judgement').implement({
  fields: (t) => ({ key: t.exposeString('key'), grade: t.exposeFloat('grade') }),
});

const GroupPageType = definePageType(GroupType);
const JudgedQueryPageType = definePageType(JudgedQueryType);
const JudgementPageType = definePageType(JudgementType);

const JudgementInput = builder.inputType('JudgementInput', {
  fields: (t) => ({
    query: t.string({ required: true, description: "The query's key." }),
    key: t.string({ required: true, description: "The result's key." }),
    grade: t.float({ description: '0 for not relevant, more for better. Null removes the judgement.' }),
  }),
});

builder.objectFields(CollectionType, (t) => {
  const args = { first: t.arg.int({ defaultValue: 100 }), after: t.arg.string() };
  return {
    queryGroups: t.field({
      type: GroupPageType,
      args,
      async resolve({ id }, { first, after }, { services }) {
        const size = parsePageSize(first);
        const rows = await readGroupPage(services.db, id, parseCursor(after) ?? '', size + 1);
        return toPage(rows, size, ({ name }) => name);
      },
    }),
    judgements: t.field({
      type: JudgementPageType,
      description: 'The judged results of one query, in the order of their keys.',
      args: { ...args, query: t.arg.string({ required: true, description: "The query's key." }) },
      async resolve(collection, { query, first, after }, { services: { db } }) {
        const size = parsePageSize(first);
        const rows = await readJudgementPage(
          db,
          await requireImageId(db, collection, query),
          parseCursor(after) ?? '',
          size + 1,
        );
        return toPage(rows, size, ({ key }) => key);
      },
    }),
    judgedQueries: t.field({
      type: JudgedQueryPageType,
      description: 'The images that have judged results, in the order of their keys.',
      args,
      async resolve({ id }, { first, after }, { services }) {
        const size = parsePageSize(first);
        const rows = await readJudgedQueryPage(services.db, id, parseCursor(after) ?? '', size + 1);
        return toPage(rows, size, ({ key }) => key);
      },
    }),
  };
});

builder.queryField('judgementPool', (t) =>
  t.field({
    authScopes: { role: 'reader' },
    type: [GradedType],
    description:
      'The top results of several measures for a query, each once, with no sign of which measure found it.',
    args: {
      collection: t.arg.string({ required: true }),
      query: t.arg.string({ required: true, description: "The query's key." }),
      measures: t.arg.stringList({ required: true }),
      depth: t.arg.int({ required: true, defaultValue: 10, description: 'Results of each measure.' }),
      includeJudged: t.arg.boolean({ defaultValue: false }),
    },
    async resolve(_, args, context) {
      const results = await poolResults(
        context.services,
        await requireCollection(context, args.collection),
        args,
      );
      return results.filter(({ grade }) => args.includeJudged || grade === null);
    },
  }),
);

builder.mutationFields((t) => {
  const collection = t.arg.string({ required: true });
  const name = t.arg.string({ required: true });
  const images = t.arg({ type: ImageSelectionInput, required: true });
  const editField = { authScopes: { role: 'curator' }, type: EditType } as const;
  return {
    addToGroup: t.field({
      ...editField,
      description: 'Puts images in a query group, which is created if need be.',
      args: {
        collection,
        name,
        images,
        asQueries: t.arg.boolean({
          required: true,
          defaultValue: true,
          description: 'If false, they are results only.',
        }),
      },
      resolve: (_, args, context) =>
        resolveEdit(context, args.collection, (found) =>
          addToGroup(found, args.name, args.images, args.asQueries),
        ),
    }),
    removeFromGroup: t.field({
      ...editField,
      args: { collection, name, images },
      resolve: (_, args, context) =>
        resolveEdit(context, args.collection, (found) => removeFromGroup(found, args.name, args.images)),
    }),
    renameGroup: t.field({
      ...editField,
      args: { collection, name, to: name },
      resolve: (_, args, context) =>
        resolveEdit(context, args.collection, () => renameGroup(args.name, args.to)),
    }),
    deleteGroup: t.field({
      ...editField,
      description: 'Its images stay.',
      args: { collection, name },
      resolve: (_, args, context) => resolveEdit(context, args.collection, () => deleteGroup(args.name)),
    }),
    judge: t.field({
      ...editField,
      description: 'Grades results for their queries.',
      args: { collection, judgements: t.arg({ type: [JudgementInput], required: true }) },
      resolve: (_, args, context) =>
        resolveEdit(context, args.collection, (found) => judgeResults(found, args.judgements)),
    }),
  };
});
