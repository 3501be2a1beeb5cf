import { createHash, randomUUID } from 'node:crypto';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { BlobContent } from './blob-store.js';

export interface ReceivedFile {
  readonly content: BlobContent;
  /** SHA-256, in hexadecimal. */
  readonly hash: string;
}

/** Ends the name of a temporary copy of a request's body. The sweep deletes those that a crash has left. */
export const SPOOL_SUFFIX = '.kolmo-upload.tmp';

/** The directory of uploads that are being received or unpacked. */
export function getSpoolDirectory(dataDir: string): string {
  return join(dataDir, 'archives');
}

export function createSpoolPath(dataDir: string): string {
  return join(getSpoolDirectory(dataDir), randomUUID() + SPOOL_SUFFIX);
}

/** Writes and hashes a temporary file, which the caller removes. */
export async function spoolFile(
  path: string,
  chunks: AsyncIterable<Buffer> | Iterable<Buffer>,
): Promise<ReceivedFile> {
  const hasher = createHash('sha256');
  async function* hashChunks(): AsyncIterable<Buffer> {
    for await (const chunk of chunks) yield hasher.update(chunk) && chunk;
  }
  await mkdir(dirname(path), { recursive: true });
  await writeFile(path, hashChunks(), { mode: 0o600 });
  return { content: { path }, hash: hasher.digest('hex') };
}
