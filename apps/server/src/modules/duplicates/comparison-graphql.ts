import { builder } from '../../platform/graphql/builder.js';
import { batched, type Context } from '../../platform/graphql/context.js';
import {
  definePageType,
  type Page,
  parseCursor,
  parsePageSize,
  toPage,
} from '../../platform/graphql/paging.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { ImageType } from '../images/graphql.js';
import { type Image, readImagesById } from '../images/repository.js';
import { JobType } from '../jobs/graphql.js';
import { findLatestComparison, startComparison } from './comparison-job.js';
import {
  type ComparedCollections,
  type ComparedImageRow,
  countComparedImages,
  readComparedImages,
} from './comparison-repository.js';

interface ComparedImage extends ComparedImageRow {
  image: Image;
  source: Image | undefined;
}

const loadCounts = batched(({ db }, requests: readonly ComparedCollections[]) => {
  const counts = new Map(
    [...new Set(requests)].map((request) => [request, countComparedImages(db, request)]),
  );
  return Promise.all(requests.map((request) => counts.get(request)!));
});

async function readPage(
  { services: { db } }: Context,
  collections: ComparedCollections,
  { first, after }: { first?: number | null; after?: string | null },
  isNew: boolean,
): Promise<Page<ComparedImage>> {
  const size = parsePageSize(first);
  const rows = await readComparedImages(db, collections, {
    isNew,
    afterKey: parseCursor(after),
    limit: size + 1,
  });
  const images = await readImagesById(
    db,
    rows.flatMap(({ id, sourceId }) => [id, sourceId ?? id]),
  );
  const { nodes, pageInfo } = toPage(rows, size, ({ key }) => key);
  return {
    nodes: nodes
      .map((row) => ({ ...row, image: images.get(row.id)!, source: images.get(row.sourceId ?? 0) }))
      .filter(({ image, source }) => image && (isNew || source)),
    pageInfo,
  };
}

const ArchiveMatchPageType = definePageType(
  builder.objectRef<ComparedImage>('ArchiveMatch').implement({
    description: 'An image of which the archive has a copy.',
    fields: (t) => ({
      image: t.expose('image', { type: ImageType }),
      source: t.field({
        type: ImageType,
        description: 'Its best copy in the archive.',
        resolve: ({ source }) => source!,
      }),
      distance: t.float({
        description: 'From the source, under the measure `copy`.',
        resolve: ({ distance }) => distance!,
      }),
      isBetter: t.exposeBoolean('isBetter', {
        description: 'The source is clearly worse, such as a thumbnail or a crop of this image.',
      }),
      isSameFile: t.exposeBoolean('isSameFile', {
        description: 'Both collections import this one file, so it is no spare copy.',
      }),
    }),
  }),
);

const NewImagePageType = definePageType(
  builder.objectRef<ComparedImage>('NewImage').implement({
    description: 'An image of which the archive has no copy. It may have a variant.',
    fields: (t) => ({ image: t.expose('image', { type: ImageType }) }),
  }),
);

const ComparisonType = builder.objectRef<ComparedCollections>('CollectionComparison').implement({
  description:
    'What the last finished `compareCollections` found, in the order of the keys. An image whose source has left the archive is new again.',
  fields: (t) => {
    const args = { first: t.arg.int({ defaultValue: 20 }), after: t.arg.string() };
    return {
      job: t.field({
        type: JobType,
        nullable: true,
        description: 'The latest job that compares these two collections.',
        resolve: (collections, _, { services }) => findLatestComparison(services, collections),
      }),
      matchCount: t.int({
        resolve: async (collections, _, context) => (await loadCounts(context, collections)).matchCount,
      }),
      newCount: t.int({
        resolve: async (collections, _, context) => (await loadCounts(context, collections)).newCount,
      }),
      matches: t.field({
        type: ArchiveMatchPageType,
        args,
        resolve: (collections, page, context) => readPage(context, collections, page, false),
      }),
      new: t.field({
        type: NewImagePageType,
        args,
        resolve: (collections, page, context) => readPage(context, collections, page, true),
      }),
    };
  },
});

builder.objectField(CollectionType, 'comparison', (t) =>
  t.field({
    type: ComparisonType,
    description: 'Which images of this collection the collection `against`, the archive, already has.',
    args: { against: t.arg.string({ required: true }) },
    resolve: async ({ id }, { against }, context) => ({
      collectionId: id,
      archiveId: (await requireCollection(context, against)).id,
    }),
  }),
);

builder.mutationField('compareCollections', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description:
      'Starts to look for the images of `collection` in the collection `against`. It changes neither. `Collection.comparison` lists what it found.',
    args: { collection: t.arg.string({ required: true }), against: t.arg.string({ required: true }) },
    resolve: async (_, { collection, against }, context) =>
      startComparison(
        context.services,
        await requireCollection(context, collection),
        await requireCollection(context, against),
      ),
  }),
);
