import { subtle } from 'node:crypto';
import { readFile, stat } from 'node:fs/promises';
import { KolmoError } from '@kolmo/core';
import { MAX_FILE_BYTES, type Source } from '@kolmo/imaging';
import { Semaphore } from 'async-mutex';
import type { Image } from '../../generated/prisma/client.js';
import { isBucketUrl } from '../../platform/common/location.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';

/** SHA-256 in hexadecimal, computed off the main thread. */
export async function computeSha256(bytes: Uint8Array): Promise<string> {
  return Buffer.from(await subtle.digest('SHA-256', bytes as Uint8Array<ArrayBuffer>)).toString('hex');
}

/** A file's bytes and their hash, or undefined if it cannot be read. */
async function readHashed(path: string): Promise<{ bytes: Uint8Array; hash: string } | undefined> {
  try {
    if (isBucketUrl(path)) {
      const bytes = await (await import('../../platform/storage/source-buckets.js')).readObject(path);
      return { bytes, hash: await computeSha256(bytes) };
    }
    const stats = await stat(path);
    if (!stats.isFile() || stats.size > MAX_FILE_BYTES) return undefined;
    const bytes = await readFile(path);
    return { bytes, hash: await computeSha256(bytes) };
  } catch (error) {
    if (error instanceof KolmoError && error.code === 'STORAGE_UNAVAILABLE') throw error;
    return undefined;
  }
}

/** The bytes that an image was stored with, or undefined if its file has changed since. */
export async function readOriginal(
  { uploads }: Needs<'uploads'>,
  { hash, path }: { hash: string; path: string | null },
): Promise<Uint8Array | undefined> {
  const file = path === null ? undefined : await readHashed(path);
  return file?.hash === hash ? file.bytes : uploads.get(hash);
}

/** The columns of `Image` that `decodeOriginal` needs, as a Prisma `select`. */
export const ORIGINAL_COLUMNS = {
  hash: true,
  path: true,
  format: true,
  byteSize: true,
  width: true,
  height: true,
} as const;

export type Original = Pick<Image, keyof typeof ORIGINAL_COLUMNS>;

/** Bounds the estimated memory of this process's concurrent `decodeOriginal` calls. */
const DECODE_BUDGET_MB = 1000;
/** A larger estimate is capped at this: such files run one at a time, and leave room for small ones. */
const MAX_RESERVATION_MB = 0.75 * DECODE_BUDGET_MB;
const decodeBudget = new Semaphore(DECODE_BUDGET_MB);

/** The file plus its decoded pixels. Formats other than JPEG may hold 16-bit RGBA. */
function estimateDecodeBytes({ format, byteSize, width, height }: Original): number {
  return byteSize + width * height * (format === 'jpeg' ? 3 : 8);
}

/**
 * Calls `decode` with a source for a stored image, within the memory budget. The decoder process reads the file and
 * verifies its hash; only an upload in a bucket passes through this process. Returns undefined if the file is
 * missing or has changed, and no upload has the same content.
 */
export function decodeOriginal<Result>(
  { storage, uploads }: Needs<'storage' | 'uploads'>,
  original: Original,
  decode: (source: Source) => Promise<Result>,
): Promise<Result | undefined> {
  const { hash } = original;
  async function decodeFirstAvailable(): Promise<Result | undefined> {
    const uploadPath = storage.uploads.getLocalPath?.(hash);
    for (const path of [original.path, uploadPath]) {
      try {
        if (path) return await decode({ path, expectedHash: hash });
      } catch (error) {
        if (!(error instanceof KolmoError && error.code === 'UNREADABLE_FILE')) throw error;
      }
    }
    const bytes = uploadPath ? undefined : await uploads.get(hash);
    return bytes && decode({ bytes });
  }
  const reservedMegabytes = Math.min(MAX_RESERVATION_MB, Math.ceil(estimateDecodeBytes(original) / 1e6));
  // Small files may overtake large ones that are waiting for memory.
  const priority = reservedMegabytes > DECODE_BUDGET_MB - MAX_RESERVATION_MB ? 0 : 1;
  return decodeBudget.runExclusive(decodeFirstAvailable, reservedMegabytes, priority);
}
