import { isIPv6, type AddressInfo } from 'node:net';
import { KolmoError } from '@kolmo/core';
import { systemCause } from '@kolmo/imaging';
import type { FastifyInstance } from 'fastify';

export interface Address {
  port: number;
  host: string;
}

/** Returns the URL. */
export async function listen(app: FastifyInstance, { host, port }: Address): Promise<string> {
  await app.ready();
  await app.listen({ host, port }).catch((error: unknown) => {
    const message = `Cannot listen on ${host}, port ${port}: ${systemCause(error)}. Choose another with --port or --host.`;
    throw new KolmoError('CANNOT_LISTEN', message);
  });
  const reachable = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${(app.server.address() as AddressInfo).port}`;
}

/** Returns a function that stops listening, and resolves when the in-flight requests have completed. */
export function createDrainFunction(app: FastifyInstance): () => Promise<void> {
  let draining = false;
  // Node closes only the connections that are idle at first, and would keep the others alive after their response.
  app.addHook('onSend', (_, reply, __, done) => {
    if (draining) reply.header('connection', 'close');
    done();
  });
  app.addHook('onResponse', (_, __, done) => {
    if (draining) app.server.closeIdleConnections();
    done();
  });
  return () => {
    draining = true;
    return app.close();
  };
}
