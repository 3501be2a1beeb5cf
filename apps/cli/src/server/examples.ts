import { readFile, stat } from 'node:fs/promises';
import { KolmoError } from '@kolmo/core';
import { isSystemError, systemCause } from '@kolmo/imaging';
import { MAX_UPLOAD_BYTES } from './client.js';

/** How many examples are sent at a time. */
export const REQUEST_CONCURRENCY = 4;

/** Reads an image file as the GraphQL input `Example`. */
export async function readExample(path: string): Promise<{ base64: string }> {
  try {
    if ((await stat(path)).size > MAX_UPLOAD_BYTES)
      throw new KolmoError('LIMIT_EXCEEDED', `An upload may have ${MAX_UPLOAD_BYTES / 1e6} MB at most.`);
    return { base64: await readFile(path, 'base64') };
  } catch (error) {
    if (!isSystemError(error)) throw error;
    throw new KolmoError('UNREADABLE_FILE', `The file cannot be read: ${systemCause(error)}.`);
  }
}
