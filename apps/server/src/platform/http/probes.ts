import type { FastifyInstance } from 'fastify';
import type { Database } from '../database/database.js';

/** The liveness and readiness probes. */
export function addProbes(app: FastifyInstance, db: Database): void {
  app.get('/livez', () => ({ status: 'ok' }));
  app.get('/healthz', async (_, reply) => {
    const ready = await db.pool.query('SELECT 1').then(Boolean, () => false);
    return reply.code(ready ? 200 : 503).send({ status: ready ? 'ok' : 'no database' });
  });
}
