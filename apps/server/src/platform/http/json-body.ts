import { Readable } from 'node:stream';
import { Semaphore } from 'async-mutex';
import type { FastifyInstance, FastifyReply, FastifyRequest } from 'fastify';
import { hasLongInteger, parseExactJson } from '../common/exact-json.js';
import { collectGarbage } from '../common/garbage-collection.js';
import { checkLimit, LIMITS } from '../common/limits.js';
import { removeBase64Files } from './base64-files.js';
import { checkJsonSize } from './json-size.js';

const MEGABYTE = 2 ** 20;

/** A body with a greater Content-Length is parsed as it arrives. That takes more time and less memory. */
const MAX_BUFFERED_BYTES = 4 * MEGABYTE;

/** The garbage of earlier bodies is collected before their total and that of a new one exceed this. */
const MAX_UNCOLLECTED_BYTES = 64 * MEGABYTE;

const streamedBodies = new WeakMap<FastifyRequest, unknown>();

/** Parses `chunks` into `streamedBodies`. Fastify, which would buffer them, reads an empty body instead. */
function divertToStreamParser(
  request: FastifyRequest,
  chunks: AsyncIterable<Buffer>,
  length: number,
): Readable {
  async function* parse(): AsyncIterable<Buffer> {
    const { parseJsonStream } = await import('./json-stream.js');
    streamedBodies.set(request, await parseJsonStream(chunks, length));
    // The parser's buffer is as large as the longest string.
    if (length > MAX_UNCOLLECTED_BYTES) collectGarbage();
    yield Buffer.alloc(0);
  }
  return Object.assign(Readable.from(parse(), { objectMode: false }), { receivedEncodedLength: length });
}

/** Makes `app` accept only JSON bodies, in bounded memory: large ones queue, and small ones never do. */
export function acceptJson(app: FastifyInstance): void {
  const parse = app.getDefaultJsonParser('error', 'error');
  app.removeAllContentTypeParsers();
  app.addContentTypeParser<string>('application/json', { parseAs: 'string' }, (request, text, done) => {
    if (streamedBodies.has(request)) return done(null, streamedBodies.get(request));
    try {
      checkJsonSize(text);
    } catch (error) {
      return done(error as Error);
    }
    // The default parser goes first in any case, since it refuses keys that poison prototypes.
    void parse(request, text, (error, body) =>
      done(error, !error && hasLongInteger(text) ? parseExactJson(text) : body),
    );
  });

  const budget = new Semaphore(LIMITS.requestBytes / MEGABYTE);
  let uncollectedBytes = 0;
  function prepareToParse(length: number): void {
    if ((uncollectedBytes += length) <= MAX_UNCOLLECTED_BYTES) return;
    collectGarbage();
    uncollectedBytes = length;
  }
  async function* withMemoryBudget(
    body: Readable,
    length: number,
    isStreamed: boolean,
    { raw }: FastifyReply,
  ): AsyncGenerator<Buffer> {
    let bytes = 0;
    for await (const chunk of body.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
      const wasSmall = bytes <= MEGABYTE;
      bytes += chunk.length;
      checkLimit(bytes, length, 'bytes in a request without a Content-Length');
      if (wasSmall && bytes > MEGABYTE) {
        const [, release] = await budget.acquire(Math.ceil(length / MEGABYTE));
        if (raw.closed) release();
        else raw.once('close', release);
        if (isStreamed) prepareToParse(length);
      }
      yield chunk;
    }
    if (!isStreamed && bytes > MEGABYTE) prepareToParse(bytes);
  }
  app.addHook('preParsing', (request, reply, body, done) => {
    const length = Number(request.headers['content-length'] ?? LIMITS.unannouncedRequestBytes);
    if (length <= MEGABYTE || length > LIMITS.requestBytes) return done(null, body);
    const isStreamed = 'content-length' in request.headers && length > MAX_BUFFERED_BYTES;
    const chunks = withMemoryBudget(body, length, isStreamed, reply);
    if (isStreamed) done(null, divertToStreamParser(request, chunks, length));
    else done(null, Readable.from(chunks, { objectMode: false }));
  });
  // Unlike the response's `close` event, this waits for the handler even if the client has disconnected.
  app.addHook('onSend', (request, _, __, done) => {
    const removal = removeBase64Files(request);
    if (removal) void removal.then(() => done());
    else done();
  });
}
