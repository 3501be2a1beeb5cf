/** Writes a valid call of any field from its types. */
import {
  getNamedType,
  getNullableType,
  isEnumType,
  isInputObjectType,
  isLeafType,
  isListType,
  isNonNullType,
  isObjectType,
} from 'graphql';
import type { GraphQLArgument, GraphQLField, GraphQLInputField, GraphQLInputType } from 'graphql';
import { base64 } from './pictures.js';

export type Field = GraphQLField<unknown, unknown>;
type Input = GraphQLArgument | GraphQLInputField;

/** Every text is the collection's name, unless it must have a form or differ from it. */
function text(name: string, word: string): string {
  if (/measure/i.test(name)) return 'context';
  if (name === 'into') return `${word} too`;
  if (/colour/i.test(name)) return '#123456';
  return name === 'base64' ? base64(1) : word;
}

function literal(type: GraphQLInputType, name: string, word: string): string {
  const inner = getNullableType(type);
  if (isListType(inner)) return `[${literal(inner.ofType, name, word)}]`;
  if (isEnumType(inner)) return inner.getValues()[0].name;
  if (isInputObjectType(inner)) {
    const fields = Object.values(inner.getFields());
    const only = inner.isOneOf && (fields.find(({ name }) => /^keys?$/.test(name)) ?? fields[0]);
    return `{ ${only ? `${only.name}: ${literal(only.type, only.name, word)}` : assignments(fields, word)} }`;
  }
  const scalars: Record<string, string> = {
    ID: '"1"',
    Int: '1',
    Float: '0.5',
    Boolean: 'true',
    JSON: '{ a: 1 }',
  };
  const value = inner.name === 'String' ? JSON.stringify(text(name, word)) : scalars[inner.name];
  if (!value) throw new Error(`There is no example of the scalar ${inner.name}. Add one.`);
  return value;
}

function isId({ type }: Input): boolean {
  const named = getNamedType(type);
  return isInputObjectType(named)
    ? Object.values(named.getFields()).filter(isNeeded).some(isId)
    : named.name === 'ID';
}

const isNeeded = (input: Input) => isNonNullType(input.type) && input.defaultValue === undefined;

/** What is required, and all that can name a collection, an image or a row. */
function assignments(inputs: readonly Input[], word: string): string {
  return inputs
    .filter(
      (input) =>
        isNeeded(input) || isId(input) || ['collection', 'keys', 'add', 'metadata'].includes(input.name),
    )
    .map(({ name, type }) => `${name}: ${literal(type, name, word)}`)
    .join(', ');
}

export function takesId({ args }: Field): boolean {
  return args.some(isId);
}

export function isPlain(field: Field): boolean {
  return isLeafType(getNamedType(field.type)) && field.args.length === 0;
}

/** The field with its arguments, aimed at the collection `word` and at the rows with the id 1. */
export function call(field: Field, word: string, inside?: string): string {
  const given = assignments(field.args, word);
  const type = getNamedType(field.type);
  const leaves = isObjectType(type) ? Object.values(type.getFields()).filter(isPlain) : [];
  const selection = inside ?? ['__typename', ...leaves.map(({ name }) => name)].join(' ');
  return `${field.name}${given && `(${given})`}${isLeafType(type) ? '' : ` { ${selection} }`}`;
}
