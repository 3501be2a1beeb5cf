import type { Source } from '../../generated/prisma/client.js';
import { getVisibleSourcePath } from '../../platform/auth/server-paths.js';
import { parseKeyPrefix } from '../../platform/common/text.js';
import { builder } from '../../platform/graphql/builder.js';
import { batchedByCollection } from '../../platform/graphql/context.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { JobType } from '../jobs/graphql.js';
import { startImport } from './import-job.js';
import { isOnline, type Directory, type DirectoryListing } from './roots.js';
import { relocateSource, removeSource } from './sources.js';

export const SourceType = builder.objectRef<Source>('Source').implement({
  description: 'A folder that is indexed in place.',
  fields: (t) => ({
    path: t.string({
      description: "A key that may not browse the server's folders gets only the folder's name and an id.",
      resolve: (source, _, { viewer }) => getVisibleSourcePath(viewer, source),
    }),
    keyPrefix: t.exposeString('keyPrefix'),
    labelsFromFolders: t.exposeBoolean('labelsFromFolders'),
    imageCount: t.int({
      resolve: ({ id, collectionId }, _, { services }) =>
        services.db.prisma.image.count({ where: { collectionId, sourceId: id } }),
    }),
    missingCount: t.int({
      resolve: ({ id, collectionId }, _, { services }) =>
        services.db.prisma.image.count({
          where: { collectionId, sourceId: id, missingSince: { not: null } },
        }),
    }),
    online: t.boolean({
      description: 'Whether the folder can be read now and is not empty.',
      resolve: ({ path }) => isOnline(path),
    }),
  }),
});

const FolderType = builder.objectRef<Directory>('Folder').implement({
  fields: (t) => ({ name: t.exposeString('name'), path: t.exposeString('path') }),
});

const FolderListingType = builder.objectRef<DirectoryListing>('FolderListing').implement({
  fields: (t) => ({
    path: t.exposeString('path', { nullable: true }),
    parent: t.exposeString('parent', { nullable: true, description: 'Null at a root.' }),
    folders: t.expose('folders', { type: [FolderType] }),
  }),
});

const loadSources = batchedByCollection(({ db }, ids) =>
  db.prisma.source.findMany({
    where: { collectionId: { in: ids }, removedAt: null },
    orderBy: { id: 'asc' },
  }),
);

builder.objectField(CollectionType, 'sources', (t) =>
  t.field({ type: [SourceType], resolve: ({ id }, _, context) => loadSources(context, id) }),
);

builder.queryField('folders', (t) =>
  t.field({
    authScopes: { role: 'admin' },
    type: FolderListingType,
    description: 'Without a path, the folders that importFolder may read; with one, its sub-folders.',
    args: { path: t.arg.string() },
    resolve: (_, { path }, { services }) => services.importRoots.browse(path ?? undefined),
  }),
);

builder.mutationField('importFolder', (t) =>
  t.field({
    authScopes: { role: 'admin' },
    type: JobType,
    description: 'Indexes a folder of the server in place. Called again, it reads only what has changed.',
    args: {
      collection: t.arg.string({ required: true }),
      path: t.arg.string({ required: true }),
      labelsFromFolders: t.arg.boolean({ defaultValue: true }),
      keyPrefix: t.arg.string({
        description:
          'Goes before the path of each new or moved file to make its key. Omitted, it stays as it was.',
      }),
      renameKeys: t.arg.boolean({
        defaultValue: false,
        description: 'Also gives the images that are already stored the key of `keyPrefix` and their path.',
      }),
      removeMissing: t.arg.boolean({
        defaultValue: false,
        description: 'Moves the images whose file is no longer in the folder to the trash.',
      }),
    },
    async resolve(_, args, context) {
      const { services } = context;
      const collection = await requireCollection(context, args.collection);
      return startImport(services, collection, {
        keyPrefix: parseKeyPrefix(args.keyPrefix),
        path: await services.importRoots.requirePasted(args.path),
        labelsFromFolders: args.labelsFromFolders ?? true,
        removeMissing: args.removeMissing ?? false,
        renameKeys: args.renameKeys ?? false,
      });
    },
  }),
);

builder.mutationFields((t) => ({
  relocateSource: t.field({
    authScopes: { role: 'admin' },
    type: JobType,
    description:
      'Points the source at `path` to the folder `to`, and imports it. Its images keep their keys.',
    args: {
      collection: t.arg.string({ required: true }),
      path: t.arg.string({ required: true }),
      to: t.arg.string({ required: true }),
    },
    resolve: async (_, { collection, path, to }, context) =>
      relocateSource(
        context.services,
        context.viewer,
        await requireCollection(context, collection),
        path,
        to,
      ),
  }),
  removeSource: t.int({
    authScopes: { role: 'collection-admin' },
    description:
      'Removes a source, moves its images to the trash and returns their count. No file is touched.',
    args: { collection: t.arg.string({ required: true }), path: t.arg.string({ required: true }) },
    resolve: async (_, { collection, path }, context) =>
      removeSource(context.services, context.viewer, await requireCollection(context, collection), path),
  }),
}));
