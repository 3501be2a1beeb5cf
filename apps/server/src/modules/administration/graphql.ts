import { KolmoError } from '@kolmo/core';
import type { Collection } from '../../generated/prisma/client.js';
import { whereVisibleTo } from '../../platform/auth/viewer.js';
import { LIMITS } from '../../platform/common/limits.js';
import { parseId } from '../../platform/common/text.js';
import { builder } from '../../platform/graphql/builder.js';
import type { Context } from '../../platform/graphql/context.js';
import { CollectionType, StackModeType, ViewModeType } from '../collections/graphql.js';
import { findCollection, requireCollection, whereAccessible } from '../collections/lookup.js';
import {
  createCollection,
  renameCollection,
  RESTORABLE_MILLISECONDS,
  restoreCollection,
} from '../collections/repository.js';
import { parseView } from '../collections/view.js';
import { JobType } from '../jobs/graphql.js';
import { parseUsableMeasure, resolveDefaultMeasure } from '../search/default-measure.js';
import { deleteCollection } from './lifecycle.js';
import { rebuildIfOutdated, startRebuild } from './rebuild-job.js';

const DeletedCollectionType = builder.objectRef<Collection>('DeletedCollection').implement({
  fields: (t) => ({
    id: t.exposeID('id'),
    name: t.exposeString('name'),
    deletedAt: t.field({ type: 'DateTime', resolve: ({ deletedAt }) => new Date(Number(deletedAt)) }),
    restorableUntil: t.field({
      type: 'DateTime',
      resolve: ({ deletedAt }) => new Date(Number(deletedAt) + RESTORABLE_MILLISECONDS),
    }),
  }),
});

const ViewInput = builder.inputType('ViewInput', {
  description: 'What is left out takes its default.',
  fields: (t) => ({
    size: t.int(),
    mode: t.field({ type: ViewModeType }),
    window: t.floatList(),
    channels: t.intList(),
    stacks: t.field({ type: StackModeType }),
  }),
});

function whereRestorable({ services, viewer }: Context, id?: number): Promise<Collection[]> {
  return services.db.prisma.collection.findMany({
    where: {
      AND: whereVisibleTo(viewer),
      id,
      deletedAt: { gt: new Date(Date.now() - RESTORABLE_MILLISECONDS) },
    },
    orderBy: { deletedAt: 'desc' },
  });
}

builder.objectFields(CollectionType, (t) => ({
  defaultMeasure: t.string({
    description: 'What `similar` uses when it is given none.',
    resolve: async (collection, _, { services }) =>
      (await resolveDefaultMeasure(services, collection)).measure.spec,
  }),
  defaultMeasureWarning: t.string({
    nullable: true,
    description:
      'Set while `auto` replaces the chosen default, whose vectors, tuning or measure file are missing.',
    resolve: async (collection, _, { services }) =>
      (await resolveDefaultMeasure(services, collection)).warning,
  }),
}));

builder.queryFields((t) => ({
  collections: t.field({
    authScopes: { role: 'reader' },
    type: [CollectionType],
    resolve: (_, __, context) =>
      context.services.db.prisma.collection.findMany({
        where: whereAccessible(context),
        orderBy: { name: 'asc' },
      }),
  }),
  collection: t.field({
    authScopes: { role: 'reader' },
    type: CollectionType,
    nullable: true,
    description: 'Null if there is none of this name.',
    args: { name: t.arg.string({ required: true }) },
    resolve: (_, { name }, context) => findCollection(context, name),
  }),
  deletedCollections: t.field({
    authScopes: { role: 'collection-admin' },
    type: [DeletedCollectionType],
    resolve: (_, __, context) => whereRestorable(context),
  }),
}));

builder.mutationFields((t) => ({
  createCollection: t.field({
    authScopes: { role: 'admin' },
    type: CollectionType,
    args: { name: t.arg.string({ required: true }) },
    resolve: (_, { name }, { services }) => createCollection(services, name),
  }),
  renameCollection: t.field({
    authScopes: { role: 'collection-admin' },
    type: CollectionType,
    args: { name: t.arg.string({ required: true }), to: t.arg.string({ required: true }) },
    resolve: async (_, { name, to }, context) =>
      renameCollection(context.services, await requireCollection(context, name), to),
  }),
  deleteCollection: t.field({
    authScopes: { role: 'collection-admin' },
    type: DeletedCollectionType,
    description: `Can be undone for ${LIMITS.restorableDays} days. Imported folders are never touched.`,
    args: { name: t.arg.string({ required: true }) },
    resolve: async (_, { name }, context) =>
      deleteCollection(context.services, await requireCollection(context, name)),
  }),
  restoreCollection: t.field({
    authScopes: { role: 'collection-admin' },
    type: CollectionType,
    description: 'Brings back a deleted collection, under its old name unless another is given.',
    args: { id: t.arg.id({ required: true }), name: t.arg.string() },
    async resolve(_, { id, name }, context) {
      const [deleted] = await whereRestorable(context, parseId(id));
      if (!deleted) {
        const message = `There is no deleted collection "${id}". The query "deletedCollections" lists them.`;
        throw new KolmoError('UNKNOWN_COLLECTION', message);
      }
      const restored = await restoreCollection(context.services, deleted, name ?? deleted.name);
      await rebuildIfOutdated(context.services, restored);
      return restored;
    },
  }),
  setDefaultMeasure: t.field({
    authScopes: { role: 'curator' },
    type: CollectionType,
    description: 'Refuses a measure whose vectors or tuning the collection lacks.',
    args: { collection: t.arg.string({ required: true }), measure: t.arg.string({ required: true }) },
    async resolve(_, { collection, measure }, context) {
      const found = await requireCollection(context, collection);
      const data = { defaultMeasure: (await parseUsableMeasure(context.services, found, measure)).spec };
      return context.services.db.prisma.collection.update({ where: { id: found.id }, data });
    },
  }),
  setView: t.field({
    authScopes: { role: 'curator' },
    type: JobType,
    description:
      'Rebuilds the signatures in the background. The old view serves until the job switches to the new.',
    args: { collection: t.arg.string({ required: true }), view: t.arg({ type: ViewInput, required: true }) },
    resolve: async (_, { collection, view }, context) =>
      startRebuild(context.services, await requireCollection(context, collection), parseView(view)),
  }),
}));
