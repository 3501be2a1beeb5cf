/** The image files that a GraphQL request holds in base64. */
import { hash } from 'node:crypto';
import { rm } from 'node:fs/promises';
import { Mutex } from 'async-mutex';
import type { FastifyRequest } from 'fastify';
import { invalidInput } from '../common/errors.js';
import { decodeBase64 } from '../common/text.js';
import { createSpoolPath, spoolFile, type ReceivedFile } from '../files/spool.js';
import type { Context } from '../graphql/context.js';

/**
 * A file goes to the disk if it would exceed both the request's allowance and that of the whole process, since bytes
 * are copied several times on their way to a decoder.
 */
const MAX_BUFFERED_BYTES = { request: 2 ** 20, process: 8 * 2 ** 20 };
const SLICE_BYTES = 2 ** 20;

interface RequestFiles {
  /** One variable may be used by many fields. */
  readonly byText: Map<string, Promise<ReceivedFile>>;
  readonly spoolPaths: string[];
  bufferedBytes: number;
}

const filesByRequest = new WeakMap<FastifyRequest, RequestFiles>();
const spoolMutex = new Mutex();
let processBufferedBytes = 0;

function decodeInMemory(text: string): ReceivedFile {
  const bytes = decodeBase64(text);
  let digest: string | undefined;
  return {
    content: { bytes },
    // A search does not need it.
    get hash() {
      return (digest ??= hash('sha256', bytes));
    },
  };
}

async function decodeToDisk(text: string, path: string): Promise<ReceivedFile> {
  const bytes = decodeBase64(text);
  const slices = Array.from({ length: Math.ceil(bytes.length / SLICE_BYTES) }, (_, index) =>
    bytes.subarray(index * SLICE_BYTES, (index + 1) * SLICE_BYTES),
  );
  const file = await spoolFile(path, slices);
  // Frees the memory before the decoder needs as much. A smaller buffer may be part of Node's pool.
  if (bytes.length > SLICE_BYTES) (bytes.buffer as ArrayBuffer).transfer(0);
  return file;
}

/** Decodes base64 text or a `data:` URI. The file is available until the request's handler has finished. */
export function receiveBase64File({ services, reply }: Context, text: string): Promise<ReceivedFile> {
  // A WebSocket message is small.
  if (!reply) return Promise.resolve(decodeInMemory(text));
  // Fields may still run after another's error has ended the request.
  if (reply.sent) return Promise.reject(invalidInput('The request has ended.'));
  const files = filesByRequest.getOrInsertComputed(reply.request, () => ({
    byText: new Map(),
    spoolPaths: [],
    bufferedBytes: 0,
  }));
  return files.byText.getOrInsertComputed(text, async () => {
    const maxBytes = Math.ceil(0.75 * text.length);
    if (
      files.bufferedBytes + maxBytes <= MAX_BUFFERED_BYTES.request ||
      processBufferedBytes + maxBytes <= MAX_BUFFERED_BYTES.process
    ) {
      files.bufferedBytes += maxBytes;
      processBufferedBytes += maxBytes;
      return decodeInMemory(text);
    }
    const path = createSpoolPath(services.dataDir);
    files.spoolPaths.push(path);
    return spoolMutex.runExclusive(() => decodeToDisk(text, path));
  });
}

/** Undefined if the request has no temporary file. */
export function removeBase64Files(request: FastifyRequest): Promise<unknown> | undefined {
  const { spoolPaths: paths, bufferedBytes = 0 } = filesByRequest.get(request) ?? {};
  filesByRequest.delete(request);
  processBufferedBytes -= bufferedBytes;
  if (!paths?.length) return undefined;
  // The mutex orders this after the writes that a failed field has left in the queue.
  return spoolMutex.runExclusive(() => Promise.allSettled(paths.map((path) => rm(path, { force: true }))));
}
