import { initGraphQLTada } from 'gql.tada';
import type { introspection } from '@/generated/schema';

/** Parses an operation or fragment and types it from the server's schema. Operation names are cache keys. */
export const graphql = initGraphQLTada<{
  introspection: introspection;
  disableMasking: true;
  scalars: { DateTime: string; JSON: unknown; ID: string };
}>();

export type { ResultOf, VariablesOf } from 'gql.tada';
