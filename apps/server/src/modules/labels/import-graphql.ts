import type { Edit } from '../../generated/prisma/client.js';
import { builder } from '../../platform/graphql/builder.js';
import { parsePageSize } from '../../platform/graphql/paging.js';
import { requireCollection } from '../collections/lookup.js';
import { applyEdit, getEditor } from '../history/editor.js';
import { EditType } from '../history/graphql.js';
import { importLabels, previewLabels, type LabelImportPlan, type RowProblem } from './import-labels.js';

const LabelFileType = builder.inputType('LabelFile', {
  description:
    'Labels, query groups or judgements in CSV, TSV, XLSX, JSON, JSON Lines, Parquet or TREC qrels; a COCO or Label Studio export; or a zip archive of Pascal VOC, YOLO or XMP files.',
  fields: (t) => ({
    name: t.string({ required: true, description: 'Names the file in errors and in the history.' }),
    base64: t.string({ required: true }),
    replace: t.boolean({
      description: 'Takes from each image in the file the labels that the file does not give it.',
    }),
    keepCase: t.boolean({ description: 'Keeps labels apart that differ only in letter case.' }),
    separator: t.string({
      description: 'What parts the labels in one cell. By default a semicolon, a bar or a line break.',
    }),
    encoding: t.string({ description: 'Of a text that is not Unicode, such as "windows-1251".' }),
  }),
});

const ProblemKindType = builder.enumType('RowProblemKind', {
  values: ['UNKNOWN', 'AMBIGUOUS', 'CONFLICT'] as const,
});

const ProblemType = builder.objectRef<RowProblem>('RowProblem').implement({
  description: 'A row that is left out.',
  fields: (t) => ({
    line: t.exposeInt('line'),
    file: t.exposeString('file'),
    kind: t.expose('kind', { type: ProblemKindType }),
    reason: t.exposeString('reason'),
  }),
});

const FileLabelType = builder.objectRef<LabelImportPlan['labels'][number]>('FileLabel').implement({
  fields: (t) => ({
    name: t.exposeString('name'),
    imageCount: t.exposeInt('imageCount'),
    isNew: t.exposeBoolean('isNew'),
  }),
});

const PreviewType = builder.objectRef<LabelImportPlan>('LabelPreview').implement({
  fields(t) {
    const args = { first: t.arg.int({ defaultValue: 100 }) };
    return {
      imageCount: t.int({
        description: 'The images whose labels the file gives.',
        resolve: ({ images }) => images.length,
      }),
      addedCount: t.exposeInt('addedCount', { description: 'Labels that images gain.' }),
      removedCount: t.exposeInt('removedCount', { description: 'Labels that images lose.' }),
      groupCount: t.int({ resolve: ({ groups }) => groups.length }),
      judgementCount: t.int({ resolve: ({ judgements }) => judgements.length }),
      labelCount: t.int({ resolve: ({ labels }) => labels.length }),
      labels: t.field({
        type: [FileLabelType],
        args,
        resolve: ({ labels }, { first }) => labels.slice(0, parsePageSize(first)),
      }),
      problemCount: t.int({ resolve: ({ problems }) => problems.length }),
      problems: t.field({
        type: [ProblemType],
        args,
        resolve: ({ problems }, { first }) => problems.slice(0, parsePageSize(first)),
      }),
      notes: t.exposeStringList('notes', { description: 'How the file was read.' }),
    };
  },
});

const LabelImportType = builder.objectRef<{ edit: Edit; preview: LabelImportPlan }>('LabelImport').implement({
  fields: (t) => ({
    edit: t.expose('edit', { type: EditType }),
    preview: t.expose('preview', { type: PreviewType }),
  }),
});

builder.queryField('previewLabels', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: PreviewType,
    description: 'What importLabels would do. Nothing is written.',
    args: {
      collection: t.arg.string({ required: true }),
      file: t.arg({ type: LabelFileType, required: true }),
    },
    resolve: async (_, { collection, file }, context) =>
      previewLabels(context.services.db, await requireCollection(context, collection), file),
  }),
);

builder.mutationField('importLabels', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: LabelImportType,
    description: 'Imports every row that names exactly one image, as one step.',
    args: {
      collection: t.arg.string({ required: true }),
      file: t.arg({ type: LabelFileType, required: true }),
    },
    async resolve(_, { collection: name, file }, context) {
      const collection = await requireCollection(context, name);
      const preview = await previewLabels(context.services.db, collection, file);
      return {
        edit: await applyEdit(getEditor(context), collection, importLabels(collection, file, preview)),
        preview,
      };
    },
  }),
);
