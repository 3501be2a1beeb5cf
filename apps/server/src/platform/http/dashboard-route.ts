import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { Stream, type Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import fastifyStatic from '@fastify/static';
import { KolmoError } from '@kolmo/core';
import type { FastifyInstance, FastifyReply } from 'fastify';
import { addBasePath, getPublicUrl } from '../common/public-url.js';
import { dashboardPolicy } from './headers.js';

/** Next.js fixes its base path at build time, so the dashboard is built with this one (its `url/base-path.ts`). */
const BASE_PATH_PLACEHOLDER = '/__kolmo_base_path__';
const TEXT_TYPES = /^(text\/|application\/javascript)/;

/** Substitutes the base path in one of the dashboard's text files, and sets the headers that depend on the result. */
function renderFile(reply: FastifyReply, template: string): string {
  const content = template.replaceAll(BASE_PATH_PLACEHOLDER, getPublicUrl().basePath);
  reply.removeHeader('content-length');
  if (String(reply.getHeader('content-type')).startsWith('text/html')) {
    reply.header('content-security-policy', dashboardPolicy(content));
  }
  return content;
}

async function serveStaticFiles(app: FastifyInstance, { root }: { root: string }): Promise<void> {
  app.addHook('onSend', async (request, reply, payload) => {
    const location = reply.getHeader('location');
    if (location) reply.header('location', addBasePath(String(location)));
    const isTextFile =
      request.method === 'GET' &&
      reply.statusCode === 200 &&
      TEXT_TYPES.test(String(reply.getHeader('content-type')));
    return isTextFile && payload instanceof Stream
      ? renderFile(reply, await text(payload as Readable))
      : payload;
  });
  app.addHook('onRequest', ({ headers }, _, done) => {
    // A 304 for a page would bring a policy without its script hashes, and miss a change of the base path.
    if (headers.accept?.includes('text/html')) {
      delete headers['if-none-match'];
      delete headers['if-modified-since'];
    }
    done();
  });
  await app.register(fastifyStatic, {
    root,
    redirect: true,
    cacheControl: false,
    acceptRanges: false,
    setHeaders(reply, path) {
      // These files have their content's hash in their name.
      const immutable = path.includes(join('_next', 'static'));
      reply.header('cache-control', immutable ? 'public, max-age=31536000, immutable' : 'no-cache');
      reply.header('content-security-policy', dashboardPolicy());
    },
  });
}

export async function dashboardRoute(app: FastifyInstance): Promise<void> {
  const manifest = createRequire(import.meta.url).resolve('@kolmo/dashboard/package.json');
  const root = join(dirname(manifest), 'out');
  await app.register(serveStaticFiles, { root });
  app.setNotFoundHandler(async (request, reply) => {
    const wantsPage = request.method === 'GET' && request.headers.accept?.includes('text/html');
    const html = wantsPage && (await readFile(join(root, '404.html'), 'utf8').catch(() => ''));
    if (!html) throw new KolmoError('UNKNOWN_ROUTE', 'There is nothing here. GraphQL is at POST /graphql.');
    return renderFile(reply.code(404).type('text/html; charset=utf-8'), html);
  });
}
