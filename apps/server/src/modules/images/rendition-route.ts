import type { FastifyInstance } from 'fastify';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { getRemainingSeconds } from './rendition-url.js';
import { getRendition, SIDES, type Rendition } from './renditions.js';

export function renditionRoute(
  app: FastifyInstance,
  services: Needs<'access' | 'analyser' | 'db' | 'log' | 'renditions' | 'storage' | 'uploads'>,
): void {
  for (const rendition of Object.keys(SIDES) as Rendition[]) {
    app.get<{ Params: { collection: string; hash: string } }>(
      `/images/:collection/:hash/${rendition}.webp`,
      async ({ url, params }, reply) => {
        const seconds = await getRemainingSeconds(services.access, url);
        const bytes = await getRendition(services, Number(params.collection), params.hash, rendition);
        return reply
          .type('image/webp')
          .header('cache-control', `private, max-age=${seconds}, immutable`)
          .send(bytes);
      },
    );
  }
}
