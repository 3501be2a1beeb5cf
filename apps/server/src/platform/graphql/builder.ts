import type { FieldNullability, InputFieldMap, SchemaTypes, TypeParam } from '@pothos/core';
import SchemaBuilder from '@pothos/core';
import ScopeAuthPlugin from '@pothos/plugin-scope-auth';
import { Kind, valueFromASTUntyped, type ValueNode } from 'graphql';
import { requireRole, requireWholeServer, type Role } from '../auth/viewer.js';
import type { Failure } from '../common/errors.js';
import { parseExactNumber } from '../common/exact-json.js';
import type { Context } from './context.js';

/** `admin` needs a key for all collections. An admin key for some may use `collection-admin` fields on those. */
type RequiredRole = Role | 'collection-admin' | 'anyone';

type NeedsRole = { role: RequiredRole };

function checkRole({ viewer }: Context, role: RequiredRole): true {
  if (role !== 'anyone') requireRole(viewer, role === 'collection-admin' ? 'admin' : role);
  if (role === 'admin') requireWholeServer(viewer!);
  return true;
}

// Makes `authScopes` mandatory on root fields. Declaration merging must repeat Pothos's type parameters.
/* eslint-disable @typescript-eslint/no-namespace, @typescript-eslint/no-unused-vars */
declare global {
  namespace PothosSchemaTypes {
    interface QueryFieldOptions<
      Types extends SchemaTypes,
      Type extends TypeParam<Types>,
      Nullable extends FieldNullability<Type>,
      Args extends InputFieldMap,
      ResolveReturnShape,
    > {
      authScopes: NeedsRole;
    }
    interface MutationFieldOptions<
      Types extends SchemaTypes,
      Type extends TypeParam<Types>,
      Nullable extends FieldNullability<Type>,
      Args extends InputFieldMap,
      ResolveReturnShape,
    > {
      authScopes: NeedsRole;
    }
    interface SubscriptionFieldOptions<
      Types extends SchemaTypes,
      Type extends TypeParam<Types>,
      Nullable extends FieldNullability<Type>,
      Args extends InputFieldMap,
      ResolveShape,
      ResolveReturnShape,
    > {
      authScopes: NeedsRole;
    }
  }
}
/* eslint-enable */

export const builder = new SchemaBuilder<{
  Context: Context;
  AuthScopes: NeedsRole;
  DefaultFieldNullability: false;
  Scalars: {
    DateTime: { Input: never; Output: Date };
    JSON: { Input: object | string | number | boolean; Output: unknown };
  };
}>({
  defaultFieldNullability: false,
  plugins: [ScopeAuthPlugin],
  scopeAuth: {
    authorizeOnSubscribe: true,
    authScopes: (context) => ({ role: (role) => checkRole(context, role) }),
  },
});

builder.queryType({});
builder.mutationType({});
builder.subscriptionType({});

builder.scalarType('DateTime', {
  description: 'An instant, in ISO 8601.',
  serialize: (date) => date.toISOString(),
});

function parseJsonLiteral(node: ValueNode, variables?: Record<string, unknown> | null): unknown {
  if (node.kind === Kind.INT) return parseExactNumber(node.value);
  if (node.kind === Kind.LIST) return node.values.map((item) => parseJsonLiteral(item, variables));
  if (node.kind !== Kind.OBJECT) return valueFromASTUntyped(node, variables);
  return Object.fromEntries(
    node.fields.map(({ name, value }) => [name.value, parseJsonLiteral(value, variables)]),
  );
}

builder.scalarType('JSON', {
  description: 'Any JSON value. Integers keep all their digits.',
  serialize: (value) => value,
  parseValue: (value) => value as object,
  parseLiteral: (node, variables) => parseJsonLiteral(node, variables) as object,
});

export const FailureType = builder.objectRef<Failure>('Failure').implement({
  description: 'Why one item or one job failed. The codes are those of `extensions.code`.',
  fields: (t) => ({ code: t.exposeString('code'), message: t.exposeString('message') }),
});
