import { builder } from '../../platform/graphql/builder.js';
import { requireCollection } from '../collections/lookup.js';
import { SourceType } from '../imports/graphql.js';
import { requireSource } from '../imports/sources.js';
import { setWatched } from './watch-sources.js';

builder.objectField(SourceType, 'watched', (t) =>
  t.exposeBoolean('isWatched', { description: 'Whether its changes are imported as they happen.' }),
);

builder.mutationField('watchSource', (t) =>
  t.field({
    authScopes: { role: 'admin' },
    type: SourceType,
    description: 'Starts or stops importing the changes of a source as they happen.',
    args: {
      collection: t.arg.string({ required: true }),
      path: t.arg.string({ required: true }),
      watched: t.arg.boolean({ required: true, defaultValue: true }),
    },
    async resolve(_, { collection, path, watched }, context) {
      const { services, viewer } = context;
      return setWatched(
        services,
        await requireSource(services, viewer, await requireCollection(context, collection), path),
        watched,
      );
    },
  }),
);
