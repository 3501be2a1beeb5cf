import { EventEmitter, once } from 'node:events';
import { createServer, request } from 'node:http';
import { connect, type AddressInfo, type Socket } from 'node:net';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { seededRandom } from '@kolmo/distance';

const MAX_DELAY_MS = 250;

export type FaultyProxy = Awaited<ReturnType<typeof startFaultyProxy>>;

/** A proxy on loopback that delays every GraphQL request by a seeded amount, and holds or fails some on demand. */
export async function startFaultyProxy(targetUrl: string) {
  const { hostname: host, port } = new URL(targetUrl);
  const random = seededRandom(1);
  const sockets = new Set<Socket>();
  const failingOperations: string[] = [];
  const slowOperations = new Set<string>();
  const responses = new EventEmitter();
  let gate = Promise.resolve();

  const server = createServer(async (incoming, outgoing) => {
    const body = await buffer(incoming).catch(() => undefined);
    if (body?.length) {
      const operationName = /(?:query|mutation) (\w+)/.exec(String(body))?.[1] ?? '';
      outgoing.on('finish', () => responses.emit(operationName));
      await sleep(slowOperations.delete(operationName) ? 4 * MAX_DELAY_MS : random() * MAX_DELAY_MS);
      await gate;
      const failureIndex = failingOperations.indexOf(operationName);
      if (failureIndex >= 0) {
        failingOperations.splice(failureIndex, 1);
        return outgoing.writeHead(502).end();
      }
    }
    const { method, url: path, headers } = incoming;
    request({ host, port, method, path, headers }, (response) =>
      response.pipe(outgoing.writeHead(response.statusCode!, response.headers)),
    )
      .on('error', () => outgoing.destroy())
      .end(body);
  });
  server.on('connection', (socket) => sockets.add(socket));
  server.on('upgrade', ({ url, headers }, socket) => {
    const upstream = connect(Number(port), host).on('error', () => socket.destroy());
    const headerLines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${url} HTTP/1.1\r\n${headerLines.join('')}\r\n`);
    socket.on('error', () => {}).on('close', () => upstream.destroy());
    socket.pipe(upstream).pipe(socket);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');

  return {
    url: `http://127.0.0.1:${(server.address() as AddressInfo).port}`,
    /** Answers the next mutation of this name with status 502, without forwarding it. */
    failNext: (operationName: string) => void failingOperations.push(operationName),
    /** Delays the next operation of this name, so that it ends after those that are sent with it. */
    delayNext: (operationName: string) => void slowOperations.add(operationName),
    /** Resolves when the next response to an operation of this name has been sent. */
    waitForResponse: (operationName: string) => once(responses, operationName),
    /** Holds all GraphQL requests until `work` has ended. */
    async whileHolding<Result>(work: () => Promise<Result>): Promise<Result> {
      const { promise, resolve } = Promise.withResolvers<void>();
      gate = promise;
      return work().finally(resolve);
    },
    stop() {
      server.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
