import type { GraphQLField } from 'graphql';

/** The role in a root field's `authScopes`, as the manual names it. */
export function getRequiredRole({ extensions }: GraphQLField<unknown, unknown>): string {
  const { authScopes } = extensions.pothosOptions as { authScopes: { role: string } };
  return authScopes.role.replace('collection-', '');
}
