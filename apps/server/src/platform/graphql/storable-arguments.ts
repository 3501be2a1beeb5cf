import {
  defaultFieldResolver,
  isIntrospectionType,
  isObjectType,
  type GraphQLFieldResolver,
  type GraphQLSchema,
} from 'graphql';
import { checkStorable } from '../common/text.js';

type Resolver = GraphQLFieldResolver<unknown, unknown>;

function withArgumentCheck(resolve: Resolver): Resolver {
  return (parent, args, context, info) => {
    checkStorable(args, info.fieldName);
    return resolve(parent, args, context, info);
  };
}

/** Makes every field refuse arguments with text that PostgreSQL cannot store. */
export function requireStorableArguments(schema: GraphQLSchema): GraphQLSchema {
  for (const type of Object.values(schema.getTypeMap())) {
    if (!isObjectType(type) || isIntrospectionType(type)) continue;
    for (const field of Object.values(type.getFields()).filter(({ args }) => args.length > 0)) {
      field.resolve = withArgumentCheck(field.resolve ?? defaultFieldResolver);
      field.subscribe &&= withArgumentCheck(field.subscribe);
    }
  }
  return schema;
}
