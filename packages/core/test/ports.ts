import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';

const PORTS_PER_WORKER = 1000;
/** Each Jest worker has its own range. All are below 32768, where the system's ephemeral ports start. */
const FIRST_PORT = 12_000 + PORTS_PER_WORKER * (Number(process.env.JEST_WORKER_ID ?? 0) % 20);

/** Random, so that concurrent runs of Jest rarely try the same ports. */
let nextOffset = randomInt(PORTS_PER_WORKER);

/**
 * Unused loopback ports for a program that binds them later. A port from `listen(0)` could meanwhile be assigned to
 * another test's server.
 */
export async function findFreePorts(count: number): Promise<number[]> {
  const ports: number[] = [];
  while (ports.length < count) {
    const port = FIRST_PORT + (nextOffset++ % PORTS_PER_WORKER);
    const server = createServer().listen(port, '127.0.0.1');
    try {
      await once(server, 'listening');
      await once(server.close(), 'close');
      ports.push(port);
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'EADDRINUSE') throw error;
    }
  }
  return ports;
}
