import type { Dirent } from 'node:fs';
import { readdir, readFile, rm, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { copyDurably, writeDurably } from './durable.js';

/** Bytes in memory, or the path of a local file. */
export type BlobContent = { bytes: Uint8Array } | { path: string };

/** Content-addressed files: each name starts with a hash. */
export interface BlobStore {
  /** The blob is durable once this resolves. Putting it again updates its modification time. */
  put(name: string, bytes: Uint8Array): Promise<void>;
  /** Like `put`, with the content of a local file, which is not read into memory. */
  putFile(name: string, path: string): Promise<void>;
  get(name: string): Promise<Uint8Array | undefined>;
  has(name: string): Promise<boolean>;
  /** The path that a blob has if it exists. Only a store on the file system has this method. */
  getLocalPath?(name: string): string;
  /** The names in batches, of all subdirectories or of one. A blob's subdirectory is its first two characters. */
  list(subdirectory?: string): AsyncIterable<string[]>;
  /**
   * Deletes a blob unless it was put after `time`, since the row that names a new one may not be committed yet.
   * Returns whether the blob is gone.
   */
  deleteIfOlder(name: string, time: Date): Promise<boolean>;
}

/** Whether a path relative to a store's root has the layout of a blob. Other files there are another program's. */
export function isBlobPath(path: string): boolean {
  return /^([\da-f]{2})\/\1[^/]*$/.test(path);
}

export function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error;
}

export class DirectoryStore implements BlobStore {
  readonly #directory: string;

  constructor(folder: string) {
    this.#directory = folder;
  }

  #getPath(name: string): string {
    return join(this.#directory, name.slice(0, 2), name);
  }

  getLocalPath(name: string): string {
    return this.#getPath(name);
  }

  put(name: string, bytes: Uint8Array): Promise<void> {
    return writeDurably(this.#getPath(name), bytes);
  }

  putFile(name: string, path: string): Promise<void> {
    return copyDurably(path, this.#getPath(name));
  }

  get(name: string): Promise<Uint8Array | undefined> {
    return readFile(this.#getPath(name)).catch(unlessMissing);
  }

  async has(name: string): Promise<boolean> {
    return (await stat(this.#getPath(name)).catch(unlessMissing)) !== undefined;
  }

  async *list(subdirectory?: string): AsyncIterable<string[]> {
    const readEntries = async (path: string): Promise<Dirent[]> =>
      (await readdir(path, { withFileTypes: true }).catch(unlessMissing)) ?? [];
    for (const directory of await readEntries(this.#directory)) {
      if (!directory.isDirectory() || !isBlobPath(`${directory.name}/${subdirectory ?? directory.name}`))
        continue;
      const entries = await readEntries(join(this.#directory, directory.name));
      yield entries
        .filter((entry) => !entry.isDirectory() && isBlobPath(`${directory.name}/${entry.name}`))
        .map(({ name }) => name);
    }
  }

  async deleteIfOlder(name: string, time: Date): Promise<boolean> {
    const stats = await stat(this.#getPath(name)).catch(unlessMissing);
    if (stats && stats.mtime >= time) return false;
    await rm(this.#getPath(name), { force: true });
    return true;
  }
}
