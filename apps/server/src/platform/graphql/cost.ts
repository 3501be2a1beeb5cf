import { KolmoError } from '@kolmo/core';
import {
  getNamedType,
  getNullableType,
  isInterfaceType,
  isListType,
  isObjectType,
  Kind,
  valueFromASTUntyped,
  type DocumentNode,
  type FieldNode,
  type GraphQLField,
  type GraphQLNamedType,
  type GraphQLSchema,
  type OperationDefinitionNode,
  type SelectionSetNode,
} from 'graphql';
import { LIMITS } from '../common/limits.js';
import { getFragments } from './size.js';

/** The assumed length of a list that has no `first` argument. */
const UNPAGED_LENGTH = 10;
/** A field with arguments makes its own database or index query. */
const LOOKUP_COST = 10;

interface Request {
  document: DocumentNode;
  operation: OperationDefinitionNode;
  variables?: Readonly<Record<string, unknown>> | null;
}

/** Estimates the number of values in the response to a valid operation. */
export function estimateCost(schema: GraphQLSchema, { document, operation, variables }: Request): number {
  const fragments = getFragments(document);
  const defaults = (operation.variableDefinitions ?? []).map(({ variable, defaultValue }) => [
    variable.name.value,
    defaultValue && valueFromASTUntyped(defaultValue),
  ]);
  const values = { ...Object.fromEntries(defaults), ...variables } as Record<string, unknown>;

  function pageSize(field: GraphQLField<unknown, unknown>, node: FieldNode): number | undefined {
    const argument = field.args.find(({ name }) => name === 'first');
    if (!argument) return undefined;
    const input = node.arguments?.find(({ name }) => name.value === 'first');
    const size = (input && valueFromASTUntyped(input.value, values)) ?? argument.defaultValue;
    // The field's resolver rejects a size that is out of range.
    return typeof size === 'number' ? Math.min(Math.max(size, 1), LIMITS.pageSize) : LIMITS.pageSize;
  }

  /** `page` is the size that the parent field requested, if `type` is a page. */
  function cost({ selections }: SelectionSetNode, type?: GraphQLNamedType | null, page?: number): number {
    let sum = 0;
    for (const node of selections) {
      if (node.kind !== Kind.FIELD) {
        const inner = node.kind === Kind.FRAGMENT_SPREAD ? fragments.get(node.name.value) : node;
        const condition = inner?.typeCondition && schema.getType(inner.typeCondition.name.value);
        if (inner) sum += cost(inner.selectionSet, condition ?? type, page);
        continue;
      }
      const field =
        isObjectType(type) || isInterfaceType(type) ? type.getFields()[node.name.value] : undefined;
      sum += field?.args.length ? LOOKUP_COST : 1;
      if (!field || !node.selectionSet) continue;
      const [inner, size] = [getNamedType(field.type), pageSize(field, node)];
      sum += isListType(getNullableType(field.type))
        ? (size ?? page ?? UNPAGED_LENGTH) * cost(node.selectionSet, inner)
        : cost(node.selectionSet, inner, size);
    }
    return sum;
  }

  return cost(operation.selectionSet, schema.getRootType(operation.operation));
}

export function checkCost(schema: GraphQLSchema, request: Request): void {
  const cost = estimateCost(schema, request);
  if (cost <= LIMITS.queryCost) return;
  const [max, requested] = [LIMITS.queryCost, cost].map((number) => number.toLocaleString('en'));
  throw new KolmoError(
    'LIMIT_EXCEEDED',
    `A query may have a cost of ${max} at most, but this one has ${requested}. Ask for smaller pages or fewer fields.`,
  );
}
