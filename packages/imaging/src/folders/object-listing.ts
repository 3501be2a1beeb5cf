/** Selects the images among the objects of a bucket, by the rules for a directory's files. */
import { posix } from 'node:path';
import { KolmoError } from '@kolmo/core';
import pMap from 'p-map';
import { SNIFF_BYTES } from '../formats/sniff.js';
import { classify, isSystemName, type Skipped } from './names.js';
import { createListing, type Listing, type NamedFile } from './walk.js';

const SNIFF_CONCURRENCY = 16;

export interface ListedObject extends Omit<NamedFile, 'key'> {
  readonly size: number;
}

/** A name like "notes.txt". Opening each such object would cost a request, so only the others are recognised by content. */
function hasExtension(name: string): boolean {
  return /^\.[a-z][a-z\d]{0,7}$/i.test(posix.extname(name));
}

/** Each object's `name` is its key below the listed prefix. `readStart` returns its first `byteCount` bytes. */
export async function listImageObjects(
  pages: AsyncIterable<readonly ListedObject[]>,
  readStart: (path: string, byteCount: number) => Promise<Buffer>,
): Promise<Listing> {
  const found: NamedFile[] = [];
  const skipped: Skipped[] = [];
  const visit = async ({ size, ...object }: ListedObject): Promise<void> => {
    const segments = object.name.split('/').filter(Boolean);
    // A key that ends in a slash marks a directory.
    if (segments.length === 0 || object.name.endsWith('/') || segments.some(isSystemName)) return;
    const key = segments.join('/').normalize('NFC');
    try {
      const start =
        size === 0 || hasExtension(key) ? Buffer.alloc(0) : await readStart(object.path, SNIFF_BYTES);
      const kind = classify(posix.basename(key), start);
      if (kind === 'image') found.push({ ...object, key });
      else if (kind !== 'other') skipped.push({ path: key, reason: kind.reason });
    } catch (error) {
      if (!(error instanceof KolmoError && error.code === 'UNREADABLE_FILE')) throw error;
      skipped.push({ path: key, reason: error.message });
    }
  };
  for await (const objects of pages) await pMap(objects, visit, { concurrency: SNIFF_CONCURRENCY });
  return createListing(found, skipped);
}
