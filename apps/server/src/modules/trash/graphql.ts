import { KolmoError } from '@kolmo/core';
import type { Collection, DeletedImage } from '../../generated/prisma/client.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import { parseId } from '../../platform/common/text.js';
import { builder } from '../../platform/graphql/builder.js';
import { definePageType, parseCursor, parsePageSize, toPage } from '../../platform/graphql/paging.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { RESTORABLE_MILLISECONDS } from '../collections/repository.js';
import { ImageSelectionInput } from '../images/graphql.js';
import { getRenditionUrl } from '../images/rendition-url.js';
import { readSelectedIds } from '../images/selection-repository.js';
import {
  matchTrash,
  purgeImages,
  readTrashPage,
  restoreImages,
  trashImages,
  type Restoration,
  type TrashSelection,
} from './repository.js';

type TrashEntry = DeletedImage & Pick<Collection, 'view'> & { labels: string[] };

const DeletionReasonType = builder.enumType('DeletionReason', {
  values: {
    DELETED: { description: 'A user deleted it.' },
    MISSING: { description: 'Its file was gone in an import with `removeMissing`.' },
    MERGED: {
      description: 'Its file was gone, and an image with the same content received its annotations.',
    },
    SOURCE_REMOVED: { description: 'Its source was removed.' },
  } as const,
});

const DeletedImageType = builder.objectRef<TrashEntry>('DeletedImage').implement({
  description: 'An image in the trash. It keeps its labels, groups, judgements, metadata and vectors.',
  fields: (t) => ({
    id: t.exposeID('id'),
    key: t.exposeString('key'),
    hash: t.exposeString('hash'),
    labels: t.exposeStringList('labels'),
    thumbnailUrl: t.string({ resolve: (image, _, context) => getRenditionUrl(context, image, 'thumbnail') }),
    reason: t.expose('reason', { type: DeletionReasonType }),
    deletionId: t.exposeString('deletionId', {
      description: 'Shared by the images that were deleted together.',
    }),
    deletedAt: t.expose('deletedAt', { type: 'DateTime' }),
    restorableUntil: t.field({
      type: 'DateTime',
      resolve: ({ deletedAt }) => new Date(Number(deletedAt) + RESTORABLE_MILLISECONDS),
    }),
  }),
});

const DeletedImagePageType = definePageType(DeletedImageType);

const RestorationType = builder.objectRef<Restoration>('Restoration').implement({
  fields: (t) => ({
    restoredCount: t.int({ resolve: ({ restoredIds }) => restoredIds.length }),
    keys: t.exposeStringList('keys', { description: 'Of the restored images.' }),
    changedKeys: t.exposeStringList('changedKeys', {
      description: 'The keys that images received because another image has their own.',
    }),
  }),
});

builder.objectFields(CollectionType, (t) => ({
  deletedImageCount: t.int({
    resolve: ({ id }, _, { services }) =>
      services.db.prisma.deletedImage.count({ where: { collectionId: id } }),
  }),
  deletedImages: t.field({
    type: DeletedImagePageType,
    description: 'The trash, most recently deleted first.',
    args: { first: t.arg.int({ defaultValue: 100 }), after: t.arg.string() },
    async resolve({ id: collectionId, view }, { first, after }, { services: { db } }) {
      const size = parsePageSize(first);
      const rows = await readTrashPage(db, collectionId, parseCursor(after), size + 1);
      const entries = rows.map((row) => ({ ...row, view }));
      return toPage(entries, size, ({ deletedAt, id }) => `${Number(deletedAt)} ${id}`);
    },
  }),
}));

const selectionArgs = builder.args((t) => ({
  collection: t.string({ required: true }),
  ids: t.idList(),
  keys: t.stringList(),
  deletionId: t.string(),
}));

function parseSelection(args: Omit<TrashSelection, 'ids'> & { ids?: string[] | null }): TrashSelection {
  return { ...args, ids: args.ids?.map(parseId) };
}

/** An empty trash is no error, but a selection that matches nothing is. */
function requireMatches(matchCount: number, { ids, keys, deletionId }: TrashSelection): void {
  if (matchCount > 0 || !(ids ?? keys ?? deletionId)) return;
  throw new KolmoError(
    'UNKNOWN_IMAGE',
    'No image in the trash matches "ids", "keys" and "deletionId". The field "deletedImages" lists them.',
  );
}

builder.mutationFields((t) => ({
  deleteImages: t.int({
    authScopes: { role: 'curator' },
    description: `Moves images to the trash for ${LIMITS.restorableDays} days, and returns their count. Files in imported folders are not touched.`,
    args: {
      collection: t.arg.string({ required: true }),
      images: t.arg({ type: ImageSelectionInput, required: true }),
      deletionId: t.arg.string({ description: 'An identifier of your choice, for `restoreImages`.' }),
    },
    async resolve(_, { collection: name, images, deletionId }, context) {
      const collection = await requireCollection(context, name);
      checkLimit(deletionId?.length ?? 0, LIMITS.nameCharacters, 'characters in "deletionId"');
      return context.services.indexes.write(collection.id, async (change) => {
        const ids = await readSelectedIds(change.tx, collection, images);
        return trashImages(change, ids, 'DELETED', deletionId ?? undefined);
      });
    },
  }),
  deleteImage: t.boolean({
    authScopes: { role: 'curator' },
    description: 'Like deleteImages, for one key. False if there was no such image.',
    args: { collection: t.arg.string({ required: true }), key: t.arg.string({ required: true }) },
    async resolve(_, { collection: name, key }, context) {
      const collection = await requireCollection(context, name);
      return context.services.indexes.write(collection.id, async (change) => {
        const ids = await readSelectedIds(change.tx, collection, { filter: { keys: [key] } });
        return (await trashImages(change, ids, 'DELETED')) > 0;
      });
    },
  }),
  restoreImages: t.field({
    authScopes: { role: 'curator' },
    type: RestorationType,
    description:
      'Restores the deleted images that match all of `ids`, `keys` and `deletionId`; without those, the whole trash.',
    args: selectionArgs,
    async resolve(_, args, context) {
      const { id } = await requireCollection(context, args.collection);
      const selection = parseSelection(args);
      return context.services.indexes.write(id, async (change) => {
        const restoration = await restoreImages(change, selection);
        requireMatches(restoration.restoredIds.length, selection);
        return restoration;
      });
    },
  }),
  purgeImages: t.int({
    authScopes: { role: 'collection-admin' },
    description: 'Permanently deletes the images that restoreImages would restore, and returns their count.',
    args: selectionArgs,
    async resolve(_, args, context) {
      const { id } = await requireCollection(context, args.collection);
      const selection = parseSelection(args);
      const purgedCount = await purgeImages(context.services.db, matchTrash(id, selection), context.signal);
      requireMatches(purgedCount, selection);
      return purgedCount;
    },
  }),
}));
