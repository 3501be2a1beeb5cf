import { Readable } from 'node:stream';
import { create as contentDisposition } from 'content-disposition';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { getDownloadCredential, getRequestCredential } from '../auth/credentials.js';
import { requireRole, requireWholeServer } from '../auth/viewer.js';
import { invalidInput } from '../common/errors.js';
import { checkLimit } from '../common/limits.js';
import { checkStorable } from '../common/text.js';
import type { Services } from '../dependencies/dependencies.js';
import { createDisconnectSignal, identifyCaller } from './caller.js';
import { FILES_PATH, type Download, type FileRequest, type FileRoute } from './files.js';

function parseSearchParams(query: object): FileRequest['query'] {
  const repeated = Object.entries(query).find(([, value]) => typeof value !== 'string');
  if (repeated) throw invalidInput(`The URL gives "${repeated[0]}" more than once.`);
  checkStorable(query, 'the URL');
  return query as FileRequest['query'];
}

async function authoriseRequest(
  services: Services,
  route: FileRoute,
  reply: FastifyReply,
): Promise<FileRequest> {
  const { request } = reply;
  const { access } = services;
  const credential = (route.method === 'GET' ? getDownloadCredential : getRequestCredential)(access, request);
  const viewer = requireRole((await identifyCaller(access, request, credential)).viewer, route.role);
  const context = { services, credential, viewer, reply, signal: createDisconnectSignal(reply) };
  const query = parseSearchParams(request.query as object);
  if (route.scope === 'server') requireWholeServer(viewer);
  return { context, query };
}

/** Waits for the first chunk, so that an early failure still gets its status and error code. */
async function awaitFirstChunk(chunks: AsyncIterable<string | Uint8Array>): Promise<Readable> {
  const stream = chunks instanceof Readable ? chunks : Readable.from(chunks, { objectMode: false });
  await new Promise((resolve, reject) => {
    stream.once('readable', resolve).once('end', resolve).once('error', reject);
  });
  return stream;
}

async function send(reply: FastifyReply, { name, type, body }: Download): Promise<FastifyReply> {
  const payload = typeof body === 'string' || body instanceof Uint8Array ? body : await awaitFirstChunk(body);
  const fileName = name.replace(/[\p{C}/\\:*?"<>|%]/gu, '_').replace(/^\.+/, '_');
  return reply.type(type).header('content-disposition', contentDisposition(fileName)).send(payload);
}

function limitBody(request: FastifyRequest, maxBytes: number): Readable {
  const check = (bytes: number): void => checkLimit(bytes, maxBytes, 'bytes in this upload');
  check(Number(request.headers['content-length']));
  async function* chunks(): AsyncGenerator<Buffer> {
    let bytes = 0;
    // The socket must stay open to send the error response.
    for await (const chunk of request.raw.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      check((bytes += chunk.length));
      yield chunk;
    }
  }
  return Readable.from(chunks(), { objectMode: false });
}

export async function fileRoutes(
  parent: FastifyInstance,
  services: Services,
  routes: readonly FileRoute[],
): Promise<void> {
  await parent.register((app, _, done) => {
    // The handler reads the body itself, whatever its type, and only once the caller is known.
    app.removeAllContentTypeParsers();
    app.addContentTypeParser('*', (_, __, parsed) => parsed(null));
    for (const route of routes) {
      app.route({
        method: route.method,
        url: `${FILES_PATH}/${route.name}`,
        exposeHeadRoute: false,
        async handler(request, reply) {
          reply.header('cache-control', 'no-store').header('cross-origin-resource-policy', 'same-origin');
          const admitted = await authoriseRequest(services, route, reply);
          if (route.method === 'GET') return send(reply, await route.handle(admitted));
          return route.handle({ ...admitted, body: limitBody(request, route.maxBytes) });
        },
      });
    }
    done();
  });
}
