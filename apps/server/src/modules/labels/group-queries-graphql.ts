import { normaliseName } from '../../platform/common/text.js';
import { builder } from '../../platform/graphql/builder.js';
import { CollectionType } from '../collections/graphql.js';
import { findNextQueryKey } from './relevance-repository.js';

builder.objectField(CollectionType, 'nextGroupQuery', (t) =>
  t.string({
    nullable: true,
    description:
      "The key of a group's next query, in key order and wrapping around. Null if it has no query.",
    args: {
      group: t.arg.string({ required: true }),
      after: t.arg.string({ description: 'A key. Omitted, the first query is returned.' }),
    },
    resolve({ id }, { group, after }, { services }) {
      return findNextQueryKey(services.db, id, normaliseName(group), after ?? '');
    },
  }),
);
