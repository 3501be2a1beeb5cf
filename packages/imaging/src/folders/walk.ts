import { isUtf8 } from 'node:buffer';
import { lstatSync, type BigIntStats } from 'node:fs';
import { lstat, open, readdir, realpath } from 'node:fs/promises';
import { basename, join, sep } from 'node:path';
import { KolmoError } from '@kolmo/core';
import { isSystemError, systemCause } from '../base/failures.js';
import { SNIFF_BYTES } from '../formats/sniff.js';
import {
  classify,
  compareText,
  escapeNameBytes,
  hasImageName,
  isSystemName,
  KEY_COLLISION,
  type Skipped,
} from './names.js';

export interface FoundFile {
  /** The relative path, with `/` and in NFC. */
  key: string;
  /** Absolute, with links resolved. */
  path: string;
  /** Changes when the file does, even if an edit keeps its size and modification time. */
  stamp: string;
}

export interface NamedFile extends FoundFile {
  /** The relative path as it is stored. */
  name: string;
}

export interface Listing {
  /** Sorted by key. */
  files: FoundFile[];
  skipped: Skipped[];
}

export interface ListOptions {
  /** Links may lead only below these folders. Unset, they may lead anywhere. */
  allowedRoots?: readonly string[];
  /** Folders to leave out. */
  exclude?: readonly string[];
  signal?: AbortSignal;
  /** Lists only these files and directories, given relative to the root and with `/`. Absent ones are ignored. */
  only?: readonly string[];
  /** Allows synchronous calls while the file system answers quickly. They take a fraction of the CPU time. */
  mayBlock?: boolean;
}

/** A file, folder or link: where it is, and its relative path as the file system spells it. */
interface Place {
  path: string;
  name: string;
}

/** A sub-folder that holds a file of this name is Kolmo's own, such as a data directory, and is left out. */
export const OWN_FOLDER_MARK = '.kolmo';

/** Enough calls in flight to hide a network share's latency. */
const CALLS_AT_ONCE = 64;

/** The time that synchronous calls may take: at first, and for each further entry. */
const BLOCKING_BUDGET_MS = { initial: 20, perEntry: 0.03 };

/** Finds the images below a folder. It opens only the files whose names do not tell what they are. */
export async function listImages(root: string, options: ListOptions = {}): Promise<Listing> {
  const allowed = options.allowedRoots && (await realPaths(options.allowedRoots));
  const excluded = await realPaths(options.exclude ?? []);
  try {
    const path = await realpath(root);
    if (allowed && !allowed.some((folder) => contains(folder, path))) {
      throw new KolmoError('FORBIDDEN', `"${root}" is outside the folders that may be imported.`);
    }
    const others = excluded.filter((folder) => !contains(folder, path));
    return await new Walk(path, allowed, others, options).run(options.only);
  } catch (error) {
    if (!isSystemError(error)) throw error;
    throw new KolmoError('UNREADABLE_FOLDER', `The folder "${root}" cannot be read: ${systemCause(error)}.`);
  }
}

export function getFileStamp({ size, mtimeNs, ctimeNs }: BigIntStats): string {
  return `${size}:${mtimeNs}:${ctimeNs}`;
}

/** The part of a stamp that a rename or a move keeps: a hint that two files are one, never a proof. */
export function stampAcrossMoves(stamp: string): string {
  return stamp.slice(0, stamp.lastIndexOf(':'));
}

class Walk {
  private readonly found: NamedFile[] = [];
  private readonly skipped: Skipped[] = [];
  private readonly seen = new Set<string>();
  private folders: Place[] = [];
  private links: Place[] = [];
  private blockingBudgetMs = BLOCKING_BUDGET_MS.initial;

  constructor(
    private readonly root: string,
    private readonly allowed: string[] | undefined,
    private readonly excluded: string[],
    private readonly options: ListOptions,
  ) {}

  /** Links go last and in order, so that a file keeps its own name, or else always the same link's. */
  async run(only?: readonly string[]): Promise<Listing> {
    if (!only) await this.readFolder({ path: this.root, name: '' });
    for (const name of only ?? []) await this.readNamedEntry(name);
    await this.descend();
    while (this.links.length > 0) {
      for (const link of this.links.splice(0).sort((a, b) => compareText(a.name, b.name))) {
        await this.attempt(link, () => this.follow(link));
        await this.descend();
      }
    }
    return createListing(this.found, this.skipped);
  }

  /** Reads one entry, unless a walk from the root would not reach it. */
  private async readNamedEntry(name: string): Promise<void> {
    const parts = name.split('/');
    let directory = { path: this.root, name: '' };
    for (const [depth, part] of parts.entries()) {
      const path = join(directory.path, part);
      const stats = await lstat(path).catch(() => undefined);
      if (!stats || isSystemName(part)) return;
      if (depth === parts.length - 1) return this.readEntry(directory, Buffer.from(part));
      if (!stats.isDirectory() || (await lstat(join(path, OWN_FOLDER_MARK)).catch(() => undefined))?.isFile())
        return;
      directory = { path, name: parts.slice(0, depth + 1).join('/') };
    }
  }

  private async descend(): Promise<void> {
    while (this.folders.length > 0) {
      const some = this.folders.splice(-8);
      await Promise.all(some.map((folder) => this.attempt(folder, () => this.readFolder(folder))));
    }
  }

  private async readFolder(folder: Place): Promise<void> {
    const entries = await readdir(folder.path, { encoding: 'buffer' });
    const mark = Buffer.from(OWN_FOLDER_MARK);
    const marked = folder.name && entries.some((entry) => entry.equals(mark));
    if (marked && (await lstat(join(folder.path, OWN_FOLDER_MARK))).isFile()) return;
    for (let start = 0; start < entries.length; start += CALLS_AT_ONCE) {
      this.options.signal?.throwIfAborted();
      await Promise.all(
        entries.slice(start, start + CALLS_AT_ONCE).map((entry) => this.readEntry(folder, entry)),
      );
    }
  }

  private async readEntry(folder: Place, entry: Buffer): Promise<void> {
    const base = isUtf8(entry) ? entry.toString() : escapeNameBytes(entry);
    if (isSystemName(base)) return;
    const place = { path: join(folder.path, base), name: folder.name ? `${folder.name}/${base}` : base };
    await this.attempt(place, async () => {
      if (isUtf8(entry)) return this.visit(place, await this.readStats(place.path));
      const stats = await lstat(Buffer.concat([Buffer.from(folder.path + sep), entry]));
      if (stats.isDirectory() || hasImageName(base))
        this.skip(place, 'The name is not valid UTF-8. Rename it.');
    });
  }

  private readStats(path: string): BigIntStats | Promise<BigIntStats> {
    this.blockingBudgetMs += BLOCKING_BUDGET_MS.perEntry;
    if (!this.options.mayBlock || this.blockingBudgetMs < 0) return lstat(path, { bigint: true });
    const start = process.uptime();
    const stats = lstatSync(path, { bigint: true });
    this.blockingBudgetMs -= 1000 * (process.uptime() - start);
    return stats;
  }

  private async visit(place: Place, stats: BigIntStats): Promise<void> {
    const { path, name } = place;
    if (this.seen.has(path) || this.excluded.some((folder) => contains(folder, path))) return;
    this.seen.add(path);
    if (stats.isSymbolicLink()) this.links.push(place);
    else if (stats.isDirectory()) this.folders.push(place);
    else if (stats.isFile()) {
      const kind = hasImageName(name) ? 'image' : classify(basename(name), await readStart(path));
      const stamp = getFileStamp(stats);
      if (kind === 'image') this.found.push({ key: name.normalize('NFC'), name, path, stamp });
      else if (kind !== 'other') this.skip(place, kind.reason);
    }
  }

  private async follow(link: Place): Promise<void> {
    const path = await realpath(link.path);
    // A link back up is a loop, and would bring in the folder's neighbours too.
    if (contains(path, this.root)) return;
    if (this.allowed && !this.allowed.some((folder) => contains(folder, path))) {
      return this.skip(link, 'The link leads outside the folders that may be imported.');
    }
    await this.visit({ path, name: link.name }, await lstat(path, { bigint: true }));
  }

  private async attempt(place: Place, work: () => Promise<void>): Promise<void> {
    try {
      await work();
    } catch (error) {
      if (!isSystemError(error)) throw error;
      this.skip(place, `It cannot be read: ${systemCause(error)}.`);
    }
  }

  private skip({ name }: Place, reason: string): void {
    this.skipped.push({ path: name.normalize('NFC'), reason });
  }
}

/** Sorts both lists, and skips all but one of the files that share a key. */
export function createListing(found: NamedFile[], skipped: Skipped[]): Listing {
  const files: FoundFile[] = [];
  // Among the spellings of one key, the composed one sorts last by code unit, and it is the one that stays.
  found.sort((a, b) => compareText(a.key, b.key) || compareText(b.name, a.name));
  for (const { key, name, path, stamp } of found) {
    if (files.at(-1)?.key === key) skipped.push({ path: name, reason: KEY_COLLISION });
    else files.push({ key, path, stamp });
  }
  return { files, skipped: skipped.sort((a, b) => compareText(a.path, b.path)) };
}

async function readStart(path: string): Promise<Buffer> {
  const file = await open(path);
  try {
    const { buffer, bytesRead } = await file.read(Buffer.alloc(SNIFF_BYTES));
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

/** Resolves the links in these paths, and drops those that do not exist. */
async function realPaths(paths: readonly string[]): Promise<string[]> {
  const results = await Promise.allSettled(paths.map((path) => realpath(path)));
  return results.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []));
}

/** Whether a path is the folder or lies below it. Both must be absolute with their links resolved, or `s3://` URLs. */
export function contains(folder: string, path: string): boolean {
  const separator = folder.startsWith('s3://') ? '/' : sep;
  return path === folder || path.startsWith(folder.endsWith(separator) ? folder : folder + separator);
}
