import { checkRatios, findLeaks, getDefaultSplitNames, pickDiverseImages } from '@kolmo/analysis/splits';
import { invalidInput } from '../../platform/common/errors.js';
import { parseName } from '../../platform/common/text.js';
import { builder } from '../../platform/graphql/builder.js';
import { parsePageSize } from '../../platform/graphql/paging.js';
import { prepareAudit } from '../audit/audit-job.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { getEditor } from '../history/editor.js';
import { filtersByInspection } from '../images/attribute-repository.js';
import { isEmptyFilter } from '../images/filter-repository.js';
import { ImageFilterInput, ImageType } from '../images/graphql.js';
import { withImages } from '../images/repository.js';
import { JobType } from '../jobs/graphql.js';
import { DEFAULT_SPLIT_FIELD } from './export.js';
import { readRelatedIds, readSplitImages, type StoredSplitImage } from './repository.js';
import { splitJob } from './split-job.js';

builder.mutationField('createSplit', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description:
      'Divides the images by their labels, with copies, variants and query groups on one side. A job scans for duplicates, and then writes a metadata field as one edit.',
    args: {
      collection: t.arg.string({ required: true }),
      ratios: t.arg.floatList({ required: true, defaultValue: [0.8, 0.2] }),
      names: t.arg.stringList({ description: 'One for each ratio. By default train, validation and test.' }),
      seed: t.arg.int({ required: true, defaultValue: 1 }),
      field: t.arg.string({ required: true, defaultValue: DEFAULT_SPLIT_FIELD }),
    },
    async resolve(_, { ratios, seed, ...args }, context) {
      const collection = await requireCollection(context, args.collection);
      checkRatios(ratios);
      const names =
        args.names?.map((name) => parseName(name, "A split's name")) ?? getDefaultSplitNames(ratios.length);
      if (names.length !== ratios.length || new Set(names).size < names.length)
        throw invalidInput(
          `Expected ${ratios.length} different names, one for each ratio, but received ${names.join(', ')}.`,
        );
      const input = {
        ratios,
        names,
        seed,
        field: parseName(args.field, "A split's field"),
        author: getEditor(context).author,
      };
      return context.services.jobs.add(splitJob, {
        collectionId: collection.id,
        title: `Split into ${names.join(', ')}`,
        input,
      });
    },
  }),
);

const MAX_LISTED_MEMBERS = 100;

const LeakType = builder.objectRef<StoredSplitImage[]>('Leak').implement({
  description: 'Copies, variants or members of a query group that are in different splits.',
  fields: (t) => ({
    keys: t.stringList({
      description: `The first ${MAX_LISTED_MEMBERS}.`,
      resolve: (members) => members.slice(0, MAX_LISTED_MEMBERS).map(({ key }) => key),
    }),
  }),
});

builder.objectFields(CollectionType, (t) => ({
  leaks: t.field({
    type: [LeakType],
    description: 'Checks a split against equal files and the latest scan for duplicates.',
    args: {
      field: t.arg.string({
        description: 'The metadata field that names the split. Omitted, the first folder of the key does.',
      }),
      first: t.arg.int({ defaultValue: 100 }),
    },
    async resolve({ id }, { field, first }, { services: { db } }) {
      const size = parsePageSize(first);
      const getSplit = ({ key, split }: StoredSplitImage): string | undefined =>
        field ? (split ?? undefined) : /^[^/]*(?=\/)/.exec(key)?.[0];
      return findLeaks(
        await readSplitImages(db, id, field ?? ''),
        await readRelatedIds(db, id),
        getSplit,
      ).slice(0, size);
    },
  }),
  diverseImages: t.field({
    type: [ImageType],
    description:
      'Images that are unlike each other, to label or to train on. It starts with the most typical one.',
    args: { first: t.arg.int({ defaultValue: 100 }), filter: t.arg({ type: ImageFilterInput }) },
    async resolve(stored, { first, filter }, { services }) {
      const size = parsePageSize(first);
      const collection =
        filter && filtersByInspection(filter) ? await prepareAudit(services, stored) : stored;
      const { index, filters } = await services.indexes.open(collection);
      const within =
        filter && !isEmptyFilter(filter)
          ? await filters.getSubset(services.db, collection, filter)
          : undefined;
      const ids = await pickDiverseImages(index, size, within);
      return (
        await withImages(
          services.db,
          ids.map((id) => ({ id })),
        )
      ).map(({ image }) => image);
    },
  }),
}));
