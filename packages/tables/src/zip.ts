import { KolmoError } from '@kolmo/core';
import { unzipSync } from 'fflate';
import { createTableError } from './table.js';

/** Unpacks the entries whose names `isRequested` accepts, unless they total more than `maxBytes`. */
export function unzipEntries(
  bytes: Uint8Array,
  isRequested: (name: string) => boolean,
  maxBytes: number,
): [name: string, bytes: Uint8Array][] {
  try {
    let byteCount = 0;
    unzipSync(bytes, {
      filter({ name, size, originalSize }) {
        if (isRequested(name)) byteCount += Math.max(size, originalSize);
        return false;
      },
    });
    if (byteCount > maxBytes)
      throw new KolmoError(
        'LIMIT_EXCEEDED',
        `The archive unpacks to more than ${maxBytes / 1e6} MB. Split it into smaller ones.`,
      );
    return Object.entries(unzipSync(bytes, { filter: ({ name }) => isRequested(name) }));
  } catch (error) {
    if (error instanceof KolmoError) throw error;
    throw createTableError(
      `The file is a damaged zip archive or XLSX workbook (${(error as Error).message}). Save it again.`,
    );
  }
}

export function listEntryNames(bytes: Uint8Array): string[] {
  const names = new Set<string>();
  unzipEntries(bytes, (name) => (names.add(name), false), 0);
  return [...names];
}
