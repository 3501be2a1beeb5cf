import { createHash, randomUUID } from 'node:crypto';
import { closeSync, fstatSync, mkdirSync, openSync, readdirSync, readSync } from 'node:fs';
import { linkSync, renameSync, rmdirSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { systemCause } from '@kolmo/imaging';
import { setting } from '@kolmo/server/settings';
import envPaths from 'env-paths';
import { warn } from '../terminal/output.js';
import { seal, unseal } from './sealed.js';

/** Raise it when the format of the cache's files changes. For decoded rasters, see `DECODER_VERSION`. */
const CACHE_VERSION = 1;
const PARTIAL = 'partial-';
const PARTIAL_NAME = /^partial-[\da-f-]{36}$/;
const SEALED_NAME = /^(marks$|[a-z]+-[\da-f]{24})/;
const ABANDONED_MILLISECONDS = 3_600_000;
/** A directory that is gone may be a share that is offline, so a cache goes by its age alone. */
const UNUSED_MILLISECONDS = 90 * 24 * 3_600_000;

export type ReadRange = (start: number, length: number) => Buffer;

export function cacheRoot(): string {
  return resolve(setting('KOLMO_CACHE_DIR') ?? envPaths('kolmo', { suffix: '' }).cache);
}

function versionRoot(): string {
  return join(cacheRoot(), `v${CACHE_VERSION}`);
}

/** KOLMO_CACHE_DIR may name a directory that holds other things too, so a name is only the first test of ownership. */
function cachePaths(): string[] {
  const names = attempt(() => readdirSync(versionRoot())) ?? [];
  return names.filter((name) => /^[\da-f]{24}$/.test(name)).map((name) => join(versionRoot(), name));
}

/** A file name that stands for these parts. */
export function cacheName(...parts: unknown[]): string {
  return createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 24);
}

/**
 * The cache of one directory of images. Files appear whole, by a rename, and never change in place, so
 * runs need no lock. Nothing here fails: what cannot be read is absent, and a failed write is only reported.
 */
export class CacheDirectory {
  private readonly path: string;
  private writable = true;

  /** Marks this directory's cache as used, and removes those that have long not been. */
  static of(imageRoot: string): CacheDirectory {
    const own = join(versionRoot(), cacheName(imageRoot));
    attempt(() => utimesSync(own, new Date(), new Date()));
    for (const directory of CacheDirectory.all()) {
      if (directory.isOlderThan('.', UNUSED_MILLISECONDS)) directory.removeOwnFiles();
    }
    const directory = new CacheDirectory(own);
    directory.removePartialFiles();
    return directory;
  }

  static all(): CacheDirectory[] {
    return cachePaths().map((path) => new CacheDirectory(path));
  }

  private constructor(path: string) {
    this.path = path;
  }

  private isOlderThan(name: string, ageMs: number): boolean {
    return attempt(() => Date.now() - statSync(join(this.path, name)).mtimeMs > ageMs) ?? false;
  }

  /** Removes the temporary files of killed runs. */
  private removePartialFiles(): void {
    for (const name of this.list(PARTIAL)) {
      if (PARTIAL_NAME.test(name) && this.isOlderThan(name, ABANDONED_MILLISECONDS)) this.remove(name);
    }
  }

  /** Removes the files whose checksum proves that Kolmo wrote them, and the directory if that empties it. */
  private removeOwnFiles(): void {
    const names = this.list('').filter((name) => SEALED_NAME.test(name) && this.read(name, unseal));
    if (names.length === 0) return;
    for (const name of names) this.remove(name);
    this.removePartialFiles();
    attempt(() => rmdirSync(this.path));
  }

  /** Takes over another cache's files by hard links, which cost no space and leave it whole. */
  adopt(other: CacheDirectory): void {
    attempt(() => mkdirSync(this.path, { recursive: true, mode: 0o700 }));
    for (const name of other.list('')) attempt(() => linkSync(join(other.path, name), join(this.path, name)));
  }

  list(prefix: string): string[] {
    return attempt(() => readdirSync(this.path).filter((name) => name.startsWith(prefix))) ?? [];
  }

  read<Result>(name: string, work: (read: ReadRange) => Result): Result | undefined {
    return attempt(() => {
      const file = openSync(join(this.path, name), 'r');
      try {
        const { size } = fstatSync(file);
        return work((start, length) => {
          const bytes = Buffer.alloc(Math.max(0, Math.min(length, size - start)));
          return bytes.subarray(0, readSync(file, bytes, 0, bytes.length, start));
        });
      } finally {
        closeSync(file);
      }
    });
  }

  /** Whether the file was written. */
  write(name: string, bytes: Uint8Array): boolean {
    if (!this.writable) return false;
    const partial = PARTIAL + randomUUID();
    try {
      mkdirSync(this.path, { recursive: true, mode: 0o700 });
      writeFileSync(join(this.path, partial), bytes);
      renameSync(join(this.path, partial), join(this.path, name));
    } catch (error) {
      this.writable = false;
      this.remove(partial);
      warn(
        `The cache in ${cacheRoot()} cannot be written: ${systemCause(error)}. Set KOLMO_CACHE_DIR to move it.`,
      );
    }
    return this.writable;
  }

  readValue<Value>(name: string): Value | undefined {
    return this.read(name, (read) => unseal<Value>(read).value);
  }

  writeValue(name: string, value: unknown): void {
    this.write(name, seal(value));
  }

  remove(name: string): void {
    attempt(() => rmSync(join(this.path, name)));
  }
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch {
    return undefined;
  }
}
