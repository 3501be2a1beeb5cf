import { Readable } from 'node:stream';
import { ApolloServer, HeaderMap, type ApolloServerPlugin } from '@apollo/server';
import {
  ApolloServerPluginCacheControlDisabled,
  ApolloServerPluginLandingPageDisabled,
  ApolloServerPluginSchemaReportingDisabled,
  ApolloServerPluginUsageReportingDisabled,
} from '@apollo/server/plugin/disabled';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { GraphQLError, Kind, OperationTypeNode, type DocumentNode, type GraphQLSchema } from 'graphql';
import { LRUCache } from 'lru-cache';
import { getRequestCredential } from '../auth/credentials.js';
import { unauthenticated } from '../auth/viewer.js';
import { LIMITS } from '../common/limits.js';
import type { Log } from '../common/log.js';
import type { Services } from '../dependencies/dependencies.js';
import type { Context } from '../graphql/context.js';
import { checkCost } from '../graphql/cost.js';
import { formatError } from '../graphql/format-error.js';
import { releaseContext, stringifyAndRelease } from '../graphql/release.js';
import { parseQuery } from '../graphql/size.js';
import { createDisconnectSignal, getCaller, identifyCaller } from './caller.js';
import { acceptJson } from './json-body.js';
import type { Monitor } from './monitor.js';
import { subscriptionHandler } from './subscriptions.js';

/** Whether a request asks only for mutations that need no key. Not even the schema is shown without one. */
function isAnonymousOperation(schema: GraphQLSchema, { definitions }: DocumentNode): boolean {
  const mutations = schema.getMutationType()?.getFields() ?? {};
  return definitions.every(
    (definition) =>
      definition.kind !== Kind.OPERATION_DEFINITION ||
      (definition.operation === OperationTypeNode.MUTATION &&
        definition.selectionSet.selections.every((selection) => {
          const field = selection.kind === Kind.FIELD && mutations[selection.name.value];
          return field && field.extensions.allowsAnonymous === true;
        })),
  );
}

/** Queries that are known to be within the limits of size. */
const checkedQueries = new LRUCache<string, true>({
  maxSize: 2 ** 20,
  sizeCalculation: (_, query) => query.length + 1,
});

/** Rejects queries that are too large to validate. Apollo reports malformed requests. */
function checkRequest(schema: GraphQLSchema, request: FastifyRequest, search: string): void {
  const { viewer } = getCaller(request);
  const { query } = Object(
    request.method === 'GET' ? Object.fromEntries(new URLSearchParams(search)) : request.body,
  ) as { query?: unknown };
  if (typeof query === 'string') {
    if (viewer && checkedQueries.get(query)) return;
    try {
      if (isAnonymousOperation(schema, parseQuery(query))) return;
      if (viewer) checkedQueries.set(query, true);
    } catch (error) {
      if (viewer && !(error instanceof GraphQLError)) throw error;
    }
  }
  if (!viewer) throw unauthenticated();
}

/** Apollo formats an error without its request, whose log has the request's id. */
const logs = new WeakMap<object, Log | undefined>();

function observer(schema: GraphQLSchema, monitor: Monitor): ApolloServerPlugin<Context> {
  return {
    requestDidStart: () =>
      Promise.resolve({
        didResolveOperation({ document, operation, request: { variables }, contextValue: { reply } }) {
          if (!operation || !reply) return Promise.resolve();
          monitor.noteOperation(reply.request, operation);
          try {
            checkCost(schema, { document, operation, variables });
            return Promise.resolve();
          } catch (error) {
            const originalError = error as Error;
            const extensions = { http: { status: 413 } };
            return Promise.reject(new GraphQLError(originalError.message, { originalError, extensions }));
          }
        },
        didEncounterErrors({ errors, contextValue }) {
          for (const error of errors) logs.set(error, contextValue.reply?.log);
          return Promise.resolve();
        },
        willSendResponse({ response: { body }, contextValue }) {
          const { reply } = contextValue;
          const [error] = (body.kind === 'single' && body.singleResult.errors) || [];
          if (error && reply) monitor.noteFailure(reply.request, String(error.extensions?.code));
          if (!error && body.kind === 'single') releaseContext(contextValue);
          return Promise.resolve();
        },
      }),
  };
}

export async function graphqlRoute(
  parent: FastifyInstance,
  services: Services,
  schema: GraphQLSchema,
  monitor: Monitor,
): Promise<void> {
  const apollo = new ApolloServer<Context>({
    schema,
    logger: services.log,
    introspection: true,
    includeStacktraceInErrorResponses: false,
    persistedQueries: false,
    // It would refuse a plain GET. The cookie has a guard of its own, in requestCredential.
    csrfPrevention: false,
    stopOnTerminationSignals: false,
    stringifyResult: stringifyAndRelease,
    plugins: [
      observer(schema, monitor),
      ApolloServerPluginLandingPageDisabled(),
      ApolloServerPluginCacheControlDisabled(),
      // An APOLLO_KEY that is in the environment for another program would turn these on.
      ApolloServerPluginUsageReportingDisabled(),
      ApolloServerPluginSchemaReportingDisabled(),
    ],
    formatError: (formatted, error) =>
      formatError(formatted, error, logs.get(error as object) ?? services.log),
  });
  await apollo.start();
  parent.addHook('onClose', () => apollo.stop());

  const { access } = services;
  const recognise = (request: FastifyRequest): ReturnType<typeof identifyCaller> =>
    identifyCaller(access, request, getRequestCredential(access, request));

  async function handleRequest(request: FastifyRequest, reply: FastifyReply): Promise<string | Readable> {
    const search = request.url.replace(/^[^?]*/, '');
    checkRequest(schema, request, search);
    const input = Object.entries(request.headers).map(([name, value]) => [name, String(value)] as const);
    const {
      status = 200,
      headers,
      body,
    } = await apollo.executeHTTPGraphQLRequest({
      httpGraphQLRequest: {
        method: request.method,
        headers: new HeaderMap(input),
        search,
        body: request.body,
      },
      context: () =>
        Promise.resolve({ services, ...getCaller(request), signal: createDisconnectSignal(reply), reply }),
    });
    reply.code(status).headers({ 'cache-control': 'no-store', ...Object.fromEntries(headers) });
    return body.kind === 'complete' ? body.string : Readable.from(body.asyncIterator);
  }

  await parent.register((app, _, registered) => {
    acceptJson(app);
    app.post('/graphql', {
      bodyLimit: LIMITS.requestBytes,
      // Runs before the body is read, so that an anonymous client cannot make the server buffer a large one.
      async onRequest(request) {
        const isSmall = Number(request.headers['content-length']) <= LIMITS.anonymousRequestBytes;
        if (!(await recognise(request)).viewer && !isSmall) throw unauthenticated();
      },
      handler: handleRequest,
    });
    // Some clients send short queries this way unless told otherwise. Apollo runs no mutation by GET.
    app.route({
      method: 'GET',
      url: '/graphql',
      exposeHeadRoute: false,
      handler: (request, reply) => recognise(request).then(() => handleRequest(request, reply)),
      wsHandler: subscriptionHandler(services, schema),
    });
    registered();
  });
}
