import { KolmoError } from '@kolmo/core';
import { LIMITS } from '../../platform/common/limits.js';
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import { requireCollection } from '../collections/lookup.js';
import { getEditor } from '../history/editor.js';
import { EditType } from '../history/graphql.js';
import { ImageType } from '../images/graphql.js';
import { readImagesById } from '../images/repository.js';
import { labelImages } from '../labels/labels.js';
import {
  digestMembers,
  listClusters,
  listNewClassCandidates,
  requireCluster,
  type ImageCluster,
} from './clusters.js';
import { getPageOffsets, offsetArgs } from './ranked-page.js';

const loadImages = batched(async ({ db }, lists: readonly number[][]) => {
  const images = await readImagesById(db, lists.flat());
  return lists.map((ids) => ids.flatMap((id) => images.get(id) ?? []));
});

const ClusterType = builder.objectRef<ImageCluster>('Cluster').implement({
  description: 'Unlabelled images that look alike. One that gets a label leaves its cluster.',
  fields: (t) => ({
    id: t.exposeID('id', {
      description: 'Always names the same images. It may expire after the images of the collection change.',
    }),
    version: t.string({
      description: 'Changes when an image leaves the cluster or returns to it.',
      resolve: ({ members }) => digestMembers(members),
    }),
    imageCount: t.int({ resolve: ({ members }) => members.length }),
    images: t.field({
      type: [ImageType],
      description: 'The most typical first, so strays come last.',
      args: offsetArgs,
      resolve: ({ members }, args, context) =>
        loadImages(context, [...members.subarray(...getPageOffsets(args))]),
    }),
  }),
});

builder.queryFields((t) => ({
  clusters: t.field({
    authScopes: { role: 'reader' },
    type: [ClusterType],
    description: 'The clusters that hold unlabelled images, the largest first.',
    args: {
      collection: t.arg.string({ required: true }),
      count: t.arg.int({
        description: `How many to divide the collection into, up to ${LIMITS.clusters}. Omitted, its size decides.`,
      }),
    },
    resolve: async (_, { collection, count }, context) =>
      listClusters(context.services, await requireCollection(context, collection), count ?? undefined),
  }),
  newClassCandidates: t.field({
    authScopes: { role: 'reader' },
    type: [ClusterType],
    description:
      'Groups of unlabelled images that look alike and fit no label, the largest first. Name one with labelCluster.',
    args: { collection: t.arg.string({ required: true }) },
    resolve: async (_, { collection }, context) =>
      listNewClassCandidates(context.services, await requireCollection(context, collection)),
  }),
  cluster: t.field({
    authScopes: { role: 'reader' },
    type: ClusterType,
    args: { collection: t.arg.string({ required: true }), id: t.arg.id({ required: true }) },
    resolve: async (_, { collection, id }, context) =>
      requireCluster(context.services, await requireCollection(context, collection), id),
  }),
}));

builder.mutationField('labelCluster', (t) =>
  t.field({
    authScopes: { role: 'curator' },
    type: EditType,
    description: "Gives a cluster's images a label, with the origin SUGGESTED.",
    args: {
      collection: t.arg.string({ required: true }),
      id: t.arg.id({ required: true }),
      label: t.arg.string({ required: true }),
      ignoreCase: t.arg.boolean({ defaultValue: false, description: 'As in labelImages.' }),
      except: t.arg.stringList({ description: 'The keys of strays, which stay unlabelled.' }),
      version: t.arg.string({
        description: "The cluster's `version` as you saw it. Any other gives CLUSTER_CHANGED.",
      }),
    },
    async resolve(_, { id, label, except, ignoreCase, ...args }, context) {
      const collection = await requireCollection(context, args.collection);
      const { members } = await requireCluster(context.services, collection, id);
      if (args.version && args.version !== (await digestMembers(members))) {
        throw new KolmoError(
          'CLUSTER_CHANGED',
          'Some images of this cluster were labelled, unlabelled or deleted meanwhile. Check it, and name it again.',
        );
      }
      return labelImages(
        getEditor(context),
        collection,
        { ids: members, except },
        { add: [label], ignoreCase },
        'SUGGESTED',
      );
    },
  }),
);
