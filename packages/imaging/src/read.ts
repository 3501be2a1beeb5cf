import { closeSync, constants, fstatSync, openSync, readFileSync } from 'node:fs';
import { KolmoError } from '@kolmo/core';
import type { Source } from './base/analysis.js';
import { systemCause } from './base/failures.js';
import { checkFileBytes } from './base/limits.js';
import { splitPage } from './base/pages.js';

/** The bytes of the whole file. It reads synchronously, since its process has nothing else to do meanwhile. */
export function readSource(source: Source): Buffer {
  if ('bytes' in source) {
    const { buffer, byteOffset, length } = source.bytes;
    checkFileBytes(length);
    return Buffer.from(buffer, byteOffset, length);
  }
  let file: number | undefined;
  try {
    // Without this flag, opening a named pipe would wait for ever.
    file = openSync(splitPage(source.path).filePath, constants.O_RDONLY | constants.O_NONBLOCK);
    const stats = fstatSync(file);
    if (!stats.isFile()) throw unreadable('it is not a regular file');
    checkFileBytes(stats.size);
    return readFileSync(file);
  } catch (error) {
    throw error instanceof KolmoError ? error : unreadable(systemCause(error));
  } finally {
    if (file !== undefined) closeSync(file);
  }
}

function unreadable(cause: string): KolmoError {
  return new KolmoError('UNREADABLE_FILE', `The file cannot be read: ${cause}.`);
}
