import { builder } from '../../platform/graphql/builder.js';
import { CollectionType } from '../collections/graphql.js';
import { requireCollection } from '../collections/lookup.js';
import { JobType } from '../jobs/graphql.js';
import { startIndexMove } from './index-job.js';

const IndexKindType = builder.enumType('IndexKind', {
  description: "Where a collection's sketches are stored and searched.",
  values: {
    MEMORY: { description: 'In the memory of each server process.' },
    SHARDS: { description: 'In the PostgreSQL servers of `KOLMO_SHARD_URLS`, with pgvector.' },
  } as const,
});

builder.objectFields(CollectionType, (t) => ({
  indexKind: t.expose('indexKind', { type: IndexKindType }),
  availableIndexKinds: t.field({
    type: [IndexKindType],
    description: 'The kinds that this server is configured for.',
    resolve: (_, __, { services }) =>
      services.shards.isConfigured ? (['MEMORY', 'SHARDS'] as const) : (['MEMORY'] as const),
  }),
}));

builder.mutationFields((t) => ({
  setIndexKind: t.field({
    authScopes: { role: 'admin' },
    type: JobType,
    description:
      'Builds the index anew in the background, even if its kind stays. The old index serves until the job switches to the new.',
    args: {
      collection: t.arg.string({ required: true }),
      kind: t.arg({ type: IndexKindType, required: true }),
    },
    resolve: async (_, { collection, kind }, context) =>
      startIndexMove(context.services, await requireCollection(context, collection), kind),
  }),
}));
