import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { Readable } from 'node:stream';
import { json } from 'node:stream/consumers';
import { KolmoError } from '@kolmo/core';
import type { BenchServer, ServerError } from '../common/server.js';
import { COLLECTION, picture } from './fixture.js';

export interface Probe {
  limit: string;
  /** What the refusal's code and message must match. Without it, the request must succeed. */
  names?: RegExp;
  /** The server may import from `folder`. */
  attempt: (server: BenchServer, folder: string) => Promise<unknown>;
}

export const IN = `collection: "${COLLECTION}"`;
const MEGABYTE = 2 ** 20;

export function past<Item>(limit: number, item: (at: number) => Item): Item[] {
  return Array.from({ length: limit + 1 }, (_, at) => item(at));
}

export function* spaces(bytes: number): Generator<Buffer> {
  const chunk = Buffer.alloc(MEGABYTE, ' ');
  for (let left = bytes; left > 0; left -= MEGABYTE) yield chunk.subarray(0, left);
}

/** Posts a body as it is, and throws the error of the answer, which may come before the body has gone. */
export async function post(
  server: BenchServer,
  path: string,
  body: Iterable<Buffer | string>,
  more: object = {},
): Promise<void> {
  const { url, adminKey } = server.running;
  const headers = { 'content-type': 'application/json', authorization: `Bearer ${adminKey}`, ...more };
  const sent = request(url + path, { method: 'POST', headers, agent: false });
  Readable.from(body).pipe(sent);
  const [response] = (await once(sent, 'response')) as [IncomingMessage];
  sent.on('error', () => {});
  const { errors } = (await json(response).finally(() => sent.destroy())) as { errors?: ServerError[] };
  if (errors) throw new KolmoError(errors[0].extensions.code, errors[0].message);
}

export function probe(limit: string, names: RegExp, attempt: Probe['attempt']): Probe {
  return { limit, names, attempt };
}

/** The message must hold the limit's figure. */
export function counted(
  limit: string,
  figure: number,
  attempt: (figure: number, server: BenchServer) => Promise<unknown>,
): Probe {
  const names = new RegExp(`\\b(${figure.toLocaleString('en')}|${figure})\\b`);
  return probe(limit, names, (server) => attempt(figure, server));
}

export function query(limit: string, figure: number, text: (figure: number) => string): Probe {
  return counted(limit, figure, (_, server) => server.ask(text(figure)));
}

export function variable(limit: string, figure: number, text: (figure: number) => string): Probe {
  return counted(limit, figure, (_, server) =>
    post(server, '/graphql', [`{"query":"{ viewer { name } }","variables":{"x":${text(figure)}}}`]),
  );
}

export function put(limit: string, figure: number, change: (figure: number) => object): Probe {
  return counted(limit, figure, (_, server) =>
    server.ask(
      `mutation ($key: String!, $base64: String!, $labels: [String!], $metadata: JSON) {
        putImage(${IN}, key: $key, base64: $base64, labels: $labels, metadata: $metadata) { key } }`,
      { key: 'probe', base64: picture(0), ...change(figure) },
    ),
  );
}
