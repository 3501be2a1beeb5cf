import { type GraphQLObjectType, isRequiredArgument } from 'graphql';
import { schema } from '../../../server/dist/app/schema.js';
import { getRequiredRole } from '../../../server/test/support/roles.ts';
import { code, table } from './markdown.ts';

export function schemaPage(): string[] {
  return [
    '# The GraphQL schema',
    'Each operation, with the least [role](../security.md#roles) that may use it. An argument with `?` may be omitted. ' +
      '[schema.graphql](../../apps/server/schema.graphql) describes every argument and type, and so does GraphiQL, ' +
      'at `/graphiql/` on your server. The installed package has that file as `kolmo/schema.graphql`.',
    ...[schema.getQueryType()!, schema.getMutationType()!, schema.getSubscriptionType()!].flatMap(section),
  ];
}

function section(type: GraphQLObjectType): string[] {
  const rows = Object.values(type.getFields()).map((field) => [
    code(field.name),
    field.args.map((arg) => arg.name + (isRequiredArgument(arg) ? '' : '?')).join(', '),
    code(field.type.toString()),
    getRequiredRole(field),
    field.description ?? '',
  ]);
  return [`## ${type.name}`, table(['field', 'arguments', 'gives', 'role', 'notes'], rows)];
}
