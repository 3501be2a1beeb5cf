import { coerceInputValue, validateInputValue, type GraphQLInputType, type GraphQLSchema } from 'graphql';
import { invalidInput } from '../../platform/common/errors.js';
import { LIMITS } from '../../platform/common/limits.js';
import {
  checkParameters,
  parseJsonParameter,
  type FileRequest,
  type FileRoute,
} from '../../platform/http/files.js';
import { defineUpload } from '../collections/file-routes.js';
import { toImageJson } from '../images/image-json.js';
import { withReceivedFile } from '../images/received-file.js';
import { resolveSimilar, type SearchOptions } from './graphql.js';

/** The arguments of `similar` that the URL may give. */
const TEXT_PARAMETERS = ['measure', 'after'];
const JSON_PARAMETERS = ['first', 'minScore', 'maxDistance', 'region', 'filter'];

function coerceParameter(name: string, value: unknown, type: GraphQLInputType): unknown {
  validateInputValue(value, type, ({ message }) => {
    throw invalidInput(`"${name}" is not valid. ${message}`);
  });
  return coerceInputValue(value, type);
}

function parseOptions(schema: GraphQLSchema, query: FileRequest['query']): SearchOptions {
  checkParameters(query, [...TEXT_PARAMETERS, ...JSON_PARAMETERS]);
  const entries = schema
    .getQueryType()!
    .getFields()
    .similar.args.filter(({ name }) => query[name] !== undefined)
    .flatMap(({ name, type }): [string, unknown][] => {
      if (TEXT_PARAMETERS.includes(name)) return [[name, query[name]]];
      if (!JSON_PARAMETERS.includes(name)) return [];
      return [[name, coerceParameter(name, parseJsonParameter(query, name), type)]];
    });
  return { first: 20, ...Object.fromEntries(entries) };
}

/** `similar`, with the example's file as the body. `schema` gives the types of its arguments. */
export function createSimilarRoute(schema: GraphQLSchema): FileRoute {
  return defineUpload('similar', { role: 'reader', maxBytes: LIMITS.requestBytes }, (request) => {
    const { context, collection, query } = request;
    const options = parseOptions(schema, query);
    return withReceivedFile(request, async ({ content }) => {
      const matches = await resolveSimilar(context, collection, content, options);
      const nodes = matches.nodes.map(({ distance, score, verdict, alignment, image }) => ({
        ...{ distance, score, verdict, alignment },
        image: toImageJson(context, image),
      }));
      return { ...matches, nodes };
    });
  });
}
