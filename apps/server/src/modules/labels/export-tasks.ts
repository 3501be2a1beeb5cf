/** The worker task of the export of class directories. */
import { hash } from 'node:crypto';
import { closeSync, constants, fstatSync, openSync, readSync } from 'node:fs';
import { crc32 } from 'node:zlib';
import { getFileStamp } from '@kolmo/imaging/walk';
import { move } from 'piscina';

export interface StoredFile {
  /** Where the file was imported from, and its stamp at that time. */
  readonly path: string | null;
  readonly stamp: string | null;
  /** Where an upload with the same content would be. */
  readonly uploadPath?: string;
  readonly hash: string;
  readonly byteSize: number;
}

/**
 * Whether the file at `path` starts with the content that has `expectedHash`, which is then in `destination`. As in an
 * import, a file that still has `expectedStamp` is not hashed again.
 */
function readVerified(
  path: string,
  destination: Uint8Array,
  expectedHash: string,
  expectedStamp?: string | null,
): boolean {
  let descriptor: number | undefined;
  try {
    // Without O_NONBLOCK, opening a named pipe would block.
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    if (readSync(descriptor, destination) < destination.length) return false;
    // After the read, so that a write during it is detected.
    if (expectedStamp && getFileStamp(fstatSync(descriptor, { bigint: true })) === expectedStamp) return true;
    return hash('sha256', destination) === expectedHash;
  } catch {
    return false;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/**
 * Fills `sharedBuffer`, or else returns a new buffer: for each file a 64-bit float, which is its CRC-32 or else -1 if
 * it was not read. Then each file's `byteSize` bytes.
 */
export function readFiles({
  files,
  sharedBuffer,
}: {
  files: readonly StoredFile[];
  sharedBuffer?: SharedArrayBuffer;
}): ArrayBuffer | undefined {
  let offset = 8 * files.length;
  const buffer = sharedBuffer ?? new ArrayBuffer(files.reduce((sum, { byteSize }) => sum + byteSize, offset));
  const checksums = new Float64Array(buffer, 0, files.length);
  files.forEach(({ path, stamp, uploadPath, hash, byteSize }, index) => {
    const bytes = new Uint8Array(buffer, offset, byteSize);
    const isRead =
      (path && readVerified(path, bytes, hash, stamp)) ||
      (uploadPath && readVerified(uploadPath, bytes, hash));
    checksums[index] = isRead ? crc32(bytes) : -1;
    offset += byteSize;
  });
  return buffer instanceof ArrayBuffer ? (move(buffer) as ArrayBuffer) : undefined;
}
