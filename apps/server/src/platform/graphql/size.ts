import { KolmoError } from '@kolmo/core';
import {
  GraphQLError,
  Kind,
  parse,
  type DocumentNode,
  type FragmentDefinitionNode,
  type SelectionSetNode,
} from 'graphql';
import { LIMITS } from '../common/limits.js';

function createTooLargeError(limit: number, what: string): KolmoError {
  return new KolmoError(
    'LIMIT_EXCEEDED',
    `A query may have ${limit.toLocaleString('en')} ${what} at most. Split it.`,
  );
}

export function getFragments({ definitions }: DocumentNode): Map<string, FragmentDefinitionNode> {
  const fragments = definitions.filter((definition) => definition.kind === Kind.FRAGMENT_DEFINITION);
  return new Map(fragments.map((fragment) => [fragment.name.value, fragment]));
}

/** Refuses a document that is too deep or too wide once its fragments are spread. */
function checkSize(document: DocumentNode): void {
  const fragments = getFragments(document);
  const seen = new Set<SelectionSetNode>();
  const total = { fields: 0, aliases: 0, rootFields: 0 };

  /** One response path. Validation compares all selections of it pairwise. */
  interface ResponsePath {
    selected: number;
    below: Map<string, ResponsePath>;
  }
  const newPlace = (): ResponsePath => ({ selected: 0, below: new Map() });

  // Spreads count as fields, so a cycle of fragments ends at a limit too.
  function walk(set: SelectionSetNode, depth: number, { below }: ResponsePath): void {
    if (depth > LIMITS.queryDepth) throw createTooLargeError(LIMITS.queryDepth, 'levels');
    seen.add(set);
    for (const selection of set.selections) {
      if (++total.fields > LIMITS.queryFields) throw createTooLargeError(LIMITS.queryFields, 'fields');
      const name = selection.kind === Kind.FIELD ? (selection.alias ?? selection.name).value : '...';
      const position = below.get(name) ?? newPlace();
      below.set(name, position);
      if (++position.selected > LIMITS.repeats)
        throw createTooLargeError(LIMITS.repeats, 'repeats of a field or spread');
      if (selection.kind === Kind.FIELD) {
        if (depth === 1 && ++total.rootFields > LIMITS.rootFields)
          throw createTooLargeError(LIMITS.rootFields, 'root fields');
        if (selection.alias && ++total.aliases > LIMITS.aliases)
          throw createTooLargeError(LIMITS.aliases, 'aliases');
        if (selection.selectionSet) walk(selection.selectionSet, depth + 1, position);
      } else {
        const inner =
          selection.kind === Kind.FRAGMENT_SPREAD ? fragments.get(selection.name.value) : selection;
        if (inner) walk(inner.selectionSet, depth, { selected: 0, below });
      }
    }
  }

  for (const kind of [Kind.OPERATION_DEFINITION, Kind.FRAGMENT_DEFINITION] as const) {
    for (const definition of document.definitions) {
      if (definition.kind === kind && !seen.has(definition.selectionSet))
        walk(definition.selectionSet, kind === Kind.OPERATION_DEFINITION ? 1 : 2, newPlace());
    }
  }
}

/**
 * Parses a query within the limits of size, or throws a KolmoError. A syntax error stays a GraphQLError. This
 * must come before validation, whose time grows with the square of what is limited here.
 */
export function parseQuery(text: string): DocumentNode {
  try {
    const document = parse(text, { maxTokens: LIMITS.queryTokens });
    checkSize(document);
    return document;
  } catch (error) {
    // The parser recurses once for each bracket.
    if (error instanceof RangeError) throw createTooLargeError(LIMITS.queryDepth, 'levels');
    const tooLong = error instanceof GraphQLError && error.message.endsWith('tokens. Parsing aborted.');
    throw tooLong ? createTooLargeError(LIMITS.queryTokens, 'tokens') : error;
  }
}
