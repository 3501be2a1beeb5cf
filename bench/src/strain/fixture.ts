import { KolmoError } from '@kolmo/core';
import { seededRandom } from '@kolmo/distance';
import { createClient } from 'graphql-ws';
import WebSocket from 'ws';
import type { BenchServer, ServerError } from '../common/server.js';

export const COLLECTION = 'strain';
export const CLASSES = 8;
const SIDE = 64;

/** Noisy stripes as a PPM, in base64. Seeds that are equal modulo CLASSES look alike. */
export function picture(seed: number): string {
  const [look, noise] = [seededRandom((seed % CLASSES) + 1), seededRandom(seed + 100)];
  const [period, ...colour] = [look(), look(), look(), look()];
  const pixels = Buffer.alloc(SIDE * SIDE * 3).map(
    (_, at) => 50 + 130 * colour[at % 3] + 25 * Math.sin(at * period) + 30 * noise(),
  );
  return Buffer.concat([Buffer.from(`P6 ${SIDE} ${SIDE} 255\n`), pixels]).toString('base64');
}

/** Makes the collection, with labelled images whose keys are 0, 1, 2 and so on. */
export async function fill(server: BenchServer, count: number): Promise<void> {
  const images = Array.from({ length: count }, (_, seed) => ({
    key: String(seed),
    base64: picture(seed),
    labels: [`class ${seed % CLASSES}`],
  }));
  await server.ask(
    `mutation ($images: [ImageInput!]!) {
      createCollection(name: "${COLLECTION}") { id }
      putImages(collection: "${COLLECTION}", images: $images) { key }
    }`,
    { images },
  );
}

export async function createKey(
  server: BenchServer,
  name: string,
  role: 'READER' | 'CURATOR',
): Promise<string> {
  const { createKey } = await server.ask<{ createKey: { secret: string } }>(
    `mutation ($name: String!) { createKey(name: $name, role: ${role}, collections: ["${COLLECTION}"]) { secret } }`,
    { name },
  );
  return createKey.secret;
}

/** Follows a subscription to its end, `times` over on one socket. An error or a closed socket is thrown. */
export async function follow(
  server: BenchServer,
  payload: { query: string; variables?: Record<string, unknown> },
  { key = server.running.adminKey, times = 1 } = {},
): Promise<void> {
  const url = `${server.running.url.replace('http', 'ws')}/graphql`;
  const client = createClient({ url, webSocketImpl: WebSocket, connectionParams: { key }, retryAttempts: 0 });
  async function once(): Promise<void> {
    for await (const { errors } of client.iterate(payload)) if (errors) throw new Error(errors[0].message);
  }
  await Promise.all(Array.from({ length: times }, once))
    .catch((thrown: Error | ServerError[] | WebSocket.CloseEvent) => {
      if (Array.isArray(thrown)) throw new KolmoError(thrown[0].extensions.code, thrown[0].message);
      throw thrown instanceof Error ? thrown : new KolmoError(String(thrown.code), 'The socket was closed.');
    })
    .finally(() => void Promise.resolve(client.dispose()).catch(() => {}));
}
