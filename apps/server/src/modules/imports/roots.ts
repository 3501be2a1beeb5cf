import { readlink, realpath } from 'node:fs/promises';
import { dirname, join, relative, resolve } from 'node:path';
import { KolmoError } from '@kolmo/core';
import { contains, type Listing } from '@kolmo/imaging';
import { isBucketUrl, joinLocation, resolveLocation } from '../../platform/common/location.js';
import { getImageSource } from './image-source.js';

export interface Directory {
  name: string;
  path: string;
}

export interface DirectoryListing {
  path?: string;
  parent?: string;
  folders: Directory[];
}

/** Resolves the links in as much of an absolute path as exists, including a link to a share that is offline. */
export async function resolveLinks(path: string): Promise<string> {
  if (isBucketUrl(path)) return path;
  const parent = dirname(path);
  return realpath(path).catch(async (error: NodeJS.ErrnoException) => {
    if (parent === path) return path;
    const directory = await resolveLinks(parent);
    const target = error.code === 'ENOENT' && (await readlink(path).catch(() => undefined));
    return target ? resolveLinks(resolve(directory, target)) : join(directory, relative(parent, path));
  });
}

export function isOnline(path: string): Promise<boolean> {
  return getImageSource(path).isOnline(path);
}

export function createOfflineError(path: string): KolmoError {
  return new KolmoError(
    'UNREADABLE_FOLDER',
    `The folder "${path}" has none of its images. If it is a share, mount it and retry. If it has moved or is gone for good, relocate or remove the source. No image was deleted.`,
  );
}

/** The directories and bucket prefixes that callers may import from. Links are resolved on each use, since a share may be mounted later. */
export class ImportRoots {
  readonly #roots: string[];
  readonly #excluded: string[];

  constructor(roots: readonly string[], excluded: readonly string[]) {
    this.#roots = roots.map(resolveLocation);
    this.#excluded = excluded.map((location) => (isBucketUrl(location) ? location : resolve(location)));
  }

  async #realRoots(): Promise<string[]> {
    return [...new Set(await Promise.all(this.#roots.map(resolveLinks)))];
  }

  async #isAllowed(realPath: string): Promise<boolean> {
    return (await this.#realRoots()).some((root) => contains(root, realPath));
  }

  /** The real path of an allowed directory. The refusal does not tell whether a path outside exists. */
  async require(path: string): Promise<string> {
    const real = await resolveLinks(resolveLocation(path));
    if (!(await this.#isAllowed(real))) {
      const allowed =
        this.#roots.length > 0 ? `Choose one below ${this.#roots.join(' or ')}, or start` : 'Start';
      throw new KolmoError(
        'FORBIDDEN',
        `"${path}" is outside the folders that may be imported. ${allowed} the server and its workers with --allow-import FOLDER.`,
      );
    }
    const cause = await getImageSource(real).findProblem(real);
    if (cause)
      throw new KolmoError(
        'UNREADABLE_FOLDER',
        `The folder "${path}" cannot be read: ${cause}. Check the path.`,
      );
    return real;
  }

  /** Like `require`. If no directory has exactly this path, ignores the white space and quotes around it. */
  requirePasted(path: string): Promise<string> {
    const cleanPath = path.trim().replace(/^["'“‘](.+)["'”’]$/s, '$1');
    return cleanPath === path || cleanPath === ''
      ? this.require(path)
      : this.require(path).catch(() => this.require(cleanPath));
  }

  /** Like `require`, and refuses an empty directory too, as a share is where it has not been mounted. */
  async requireMounted(path: string): Promise<void> {
    if (!(await isOnline(await this.require(path)))) throw createOfflineError(path);
  }

  async listImages(path: string, signal: AbortSignal, only?: readonly string[]): Promise<Listing> {
    return getImageSource(path).listImages(await this.require(path), {
      allowedRoots: this.#roots,
      exclude: this.#excluded,
      signal,
      only,
    });
  }

  /** The subdirectories of an allowed directory, or without one the roots. */
  async browse(requestedPath?: string): Promise<DirectoryListing> {
    if (!requestedPath) return { folders: (await this.#realRoots()).map((path) => ({ name: path, path })) };
    const path = await this.requirePasted(requestedPath);
    const entries = await getImageSource(path).listDirectories(path);
    const excluded = await Promise.all(this.#excluded.map(resolveLinks));
    const directories: Directory[] = [];
    for (const entry of entries) {
      const directory = { name: entry.name, path: joinLocation(path, entry.name) };
      if (entry.name.startsWith('.') || excluded.includes(directory.path)) continue;
      const isDirectory = !entry.isLink || (await this.require(directory.path).then(Boolean, () => false));
      if (isDirectory) directories.push(directory);
    }
    const byName = new Intl.Collator('en', { numeric: true });
    const parent = dirname(path);
    return {
      path,
      parent: parent !== path && (await this.#isAllowed(parent)) ? parent : undefined,
      folders: directories.sort((a, b) => byName.compare(a.name, b.name)),
    };
  }
}

declare module '../../platform/dependencies/dependencies.js' {
  interface Services {
    readonly importRoots: ImportRoots;
  }
}
