import cookie from '@fastify/cookie';
import cors from '@fastify/cors';
import websocket from '@fastify/websocket';
import { KolmoError } from '@kolmo/core';
import type { FastifyError, FastifyInstance } from 'fastify';
import type { GraphQLSchema } from 'graphql';
import { RateLimited } from '../auth/rate-limit.js';
import { toFailure, type Failure } from '../common/errors.js';
import { LIMITS } from '../common/limits.js';
import type { Log } from '../common/log.js';
import type { Services } from '../dependencies/dependencies.js';
import { dashboardRoute } from './dashboard-route.js';
import { fileRoutes } from './file-route.js';
import type { FileRoute } from './files.js';
import { graphqlRoute } from './graphql-route.js';
import { SAFE_HEADERS } from './headers.js';
import { Monitor, type RunScoreReader } from './monitor.js';

const STATUS: Record<string, number> = {
  UNAUTHENTICATED: 401,
  FORBIDDEN: 403,
  UNREADABLE_FILE: 404,
  LIMIT_EXCEEDED: 413,
  RATE_LIMITED: 429,
  INTERNAL_SERVER_ERROR: 500,
  DATABASE_UNAVAILABLE: 503,
  STORAGE_UNAVAILABLE: 503,
  SHARD_UNAVAILABLE: 503,
  SHARD_OUTDATED: 503,
  DISK_FULL: 507,
};

function describeError(error: FastifyError, log: Log): Failure & { status: number } {
  if (error.code === 'FST_ERR_CTP_BODY_TOO_LARGE') {
    const message = `A request may hold ${LIMITS.requestBytes / 2 ** 20} MB at most. Send fewer or smaller files.`;
    return { status: 413, code: 'LIMIT_EXCEEDED', message };
  }
  if (error.code === 'FST_ERR_CTP_INVALID_MEDIA_TYPE')
    return { status: 415, code: 'BAD_REQUEST', message: 'Send JSON, with "Content-Type: application/json".' };
  const status = error.statusCode ?? 500;
  if (status < 500 && !(error instanceof KolmoError))
    return { status, code: 'BAD_REQUEST', message: error.message };
  const failure = toFailure(error, log);
  return { status: STATUS[failure.code] ?? (failure.code.startsWith('UNKNOWN_') ? 404 : 400), ...failure };
}

export interface Api {
  schema: GraphQLSchema;
  fileRoutes: readonly FileRoute[];
  readRunScores: RunScoreReader;
}

export async function addRoutes(
  app: FastifyInstance,
  services: Services,
  { schema, fileRoutes: routes, readRunScores }: Api,
): Promise<void> {
  app.addHook('onRequest', (request, reply, done) => {
    // On the raw response, where a static file's own policy replaces this one.
    for (const [name, value] of Object.entries(SAFE_HEADERS)) reply.raw.setHeader(name, value);
    reply.header('x-request-id', request.id);
    done();
  });
  app.setErrorHandler((error: FastifyError, request, reply) => {
    // A client that disconnects in the middle of a body is not a server error.
    if (request.raw.errored === error) return reply.code(400).send();
    const { status, code, message } = describeError(error, request.log);
    monitor.noteFailure(request, code);
    if (status === 401) reply.header('www-authenticate', 'Bearer');
    if (error instanceof RateLimited) reply.header('retry-after', error.seconds);
    reply.removeHeader('content-disposition').type('application/json');
    return reply.code(status).send({ errors: [{ message, extensions: { code } }] });
  });
  await app.register(cookie);
  // A page on any origin may use a key that it holds. It gets neither the cookie nor the CSRF header.
  await app.register(cors, {
    origin: '*',
    allowedHeaders: ['authorization', 'content-type'],
    exposedHeaders: ['content-disposition', 'retry-after', 'x-request-id'],
    maxAge: 7200,
  });

  const monitor = new Monitor(app, services, readRunScores);
  await app.register(websocket, { options: { maxPayload: LIMITS.socketMessageBytes } });
  await graphqlRoute(app, services, schema, monitor);
  await fileRoutes(app, services, routes);
  await dashboardRoute(app);
}
