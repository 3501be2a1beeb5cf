import type { WebSocket, WebsocketHandler } from '@fastify/websocket';
import type { FastifyRequest } from 'fastify';
import {
  getOperationAST,
  GraphQLError,
  OperationTypeNode,
  validate,
  type DocumentNode,
  type GraphQLFormattedError,
  type GraphQLSchema,
} from 'graphql';
import { CloseCode, type SubscribePayload } from 'graphql-ws';
import { makeHandler } from 'graphql-ws/use/@fastify/websocket';
import { getSocketCredential } from '../auth/credentials.js';
import { requireRole } from '../auth/viewer.js';
import { toFailure, type Failure } from '../common/errors.js';
import { checkLimit, LIMITS } from '../common/limits.js';
import type { Log } from '../common/log.js';
import type { Services } from '../dependencies/dependencies.js';
import type { Context } from '../graphql/context.js';
import { checkCost } from '../graphql/cost.js';
import { formatError } from '../graphql/format-error.js';
import { parseQuery } from '../graphql/size.js';
import { getCaller, identifyCaller } from './caller.js';

/** How soon an idle socket is closed after another process has revoked its key. It is sent nothing meanwhile. */
const RECHECK_INTERVAL_MS = 5000;
const TRY_AGAIN_LATER = 1013;

function readSubscription(
  schema: GraphQLSchema,
  { query, operationName, variables }: SubscribePayload,
): DocumentNode {
  const document = parseQuery(query);
  const [invalid] = validate(schema, document);
  if (invalid) throw invalid;
  const operation = getOperationAST(document, operationName);
  if (operation?.operation !== OperationTypeNode.SUBSCRIPTION)
    throw new GraphQLError('The WebSocket takes only subscriptions. Send queries and mutations by POST.');
  checkCost(schema, { document, operation, variables });
  return document;
}

function asGraphQLError({ code, message }: Failure): GraphQLError {
  return new GraphQLError(message, { extensions: { code } });
}

function format(errors: readonly GraphQLError[], log: Log): GraphQLFormattedError[] {
  return errors.map((error) => formatError(error.toJSON(), error, log));
}

export function subscriptionHandler(services: Services, schema: GraphQLSchema): WebsocketHandler {
  const { access } = services;

  /** Closes the socket unless `find` returns a viewer. graphql-ws would show a thrown error's text to the client. */
  async function closeUnlessAuthorised(
    socket: WebSocket,
    log: Log,
    find: () => Promise<unknown>,
  ): Promise<boolean> {
    try {
      if (await find()) return true;
      socket.close(CloseCode.Forbidden, 'Forbidden');
    } catch (error) {
      socket.close(TRY_AGAIN_LATER, toFailure(error, log).code);
    }
    return false;
  }
  const recheck = ({ socket, request }: { socket: WebSocket; request: FastifyRequest }): Promise<boolean> =>
    closeUnlessAuthorised(socket, request.log, () => access.viewer(getCaller(request).credential));

  const serve = makeHandler<Record<string, unknown>, { gone: AbortSignal }>({
    async onConnect({ extra, connectionParams }) {
      const { socket, request } = extra;
      const gone = new AbortController();
      extra.gone = gone.signal;
      const check = (): void => void recheck(extra);
      const timer = setInterval(check, RECHECK_INTERVAL_MS).unref();
      access.events.on('withdrawn', check);
      socket.once('close', () => {
        gone.abort();
        clearInterval(timer);
        access.events.off('withdrawn', check);
      });
      const credential = getSocketCredential(access, request, connectionParams);
      return closeUnlessAuthorised(
        socket,
        request.log,
        async () => (await identifyCaller(access, request, credential)).viewer,
      );
    },
    async onSubscribe({ extra: { request, gone }, subscriptions }, _, payload) {
      try {
        checkLimit(
          Object.keys(subscriptions).length,
          LIMITS.socketSubscriptions,
          'subscriptions on a WebSocket',
        );
        const caller = await identifyCaller(access, request, getCaller(request).credential);
        requireRole(caller.viewer, 'reader');
        const document = readSubscription(schema, payload);
        const contextValue: Context = { services, ...caller, signal: gone ?? AbortSignal.abort() };
        const { operationName, variables: variableValues } = payload;
        return { schema, document, operationName, variableValues, contextValue };
      } catch (error) {
        return [error instanceof GraphQLError ? error : asGraphQLError(toFailure(error, request.log))];
      }
    },
    // Nothing is sent on a socket that is closing.
    onNext: async ({ extra }, _, __, ___, { data, errors }) =>
      (await recheck(extra)) ? { data, errors: errors && format(errors, extra.request.log) } : {},
    onError: ({ extra }, _, __, errors) => format(errors, extra.request.log),
  });

  return function (socket, request) {
    // graphql-ws would log a write to a disconnected client as a server error.
    const send = socket.send.bind(socket);
    Object.assign(socket, { send: (data: string, sent: () => void) => send(data, () => sent()) });
    void serve.call(this, socket, request);
    // A bad or oversized frame is the caller's fault, and ws closes the socket with the code for it.
    socket.removeAllListeners('error').on('error', (err) => request.log.info({ err }, 'A WebSocket broke.'));
  };
}
