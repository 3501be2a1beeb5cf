/** The kinds of location whose images are indexed in place. `BucketAnalyser` reads the images of both. */
import { opendir, readdir, stat } from 'node:fs/promises';
import { KolmoError } from '@kolmo/core';
import {
  getFileStamp,
  listImageObjects,
  listImages,
  systemCause,
  type ListedObject,
  type Listing,
  type ListOptions,
} from '@kolmo/imaging';
import { isBucketUrl, joinLocation, splitBucketUrl } from '../../platform/common/location.js';

export interface ImageSource {
  /** Why `root` cannot be imported, if it cannot. */
  findProblem(root: string): Promise<string | undefined>;
  /** Whether `root` can be read and has an entry. The mount point of an offline share has none. */
  isOnline(root: string): Promise<boolean>;
  listImages(root: string, options: ListOptions): Promise<Listing>;
  /** The entries directly below `root` that are directories, or links that may lead to one. */
  listDirectories(root: string): Promise<{ name: string; isLink: boolean }[]>;
  /** Undefined if the file cannot be read. */
  readVersion(path: string): Promise<{ size: number; stamp: string } | undefined>;
}

const directorySource: ImageSource = {
  findProblem: (root) =>
    stat(root).then((stats) => (stats.isDirectory() ? undefined : 'it is a file'), systemCause),
  async isOnline(root) {
    const directory = await opendir(root).catch(() => undefined);
    try {
      return Boolean(await directory?.read());
    } finally {
      await directory?.close();
    }
  },
  listImages,
  async listDirectories(root) {
    const entries = await readdir(root, { withFileTypes: true }).catch((error: unknown) => {
      throw new KolmoError(
        'UNREADABLE_FOLDER',
        `The folder "${root}" cannot be read: ${systemCause(error)}.`,
      );
    });
    return entries
      .filter((entry) => entry.isDirectory() || entry.isSymbolicLink())
      .map((entry) => ({ name: entry.name, isLink: entry.isSymbolicLink() }));
  },
  readVersion: (path) =>
    stat(path, { bigint: true }).then(
      (stats) => ({ size: Number(stats.size), stamp: getFileStamp(stats) }),
      () => undefined,
    ),
};

function loadBuckets(): Promise<typeof import('../../platform/storage/source-buckets.js')> {
  return import('../../platform/storage/source-buckets.js');
}

async function hasObjects(root: string): Promise<boolean> {
  // A page may be empty although later ones are not.
  for await (const { objects } of (await loadBuckets()).listObjects(`${root}/`, { pageSize: 1 }))
    if (objects.length > 0) return true;
  return false;
}

async function* generateObjectPages(
  root: string,
  { only, exclude = [], signal }: ListOptions,
): AsyncGenerator<ListedObject[]> {
  const { listObjects } = await loadBuckets();
  const rootKeyLength = splitBucketUrl(`${root}/`).key.length;
  const excludedPrefixes = exclude.map((url) => `${url}/`).filter((prefix) => !`${root}/`.startsWith(prefix));
  const isBelowOther = (name: string): boolean => only!.some((other) => name.startsWith(`${other}/`));
  for (const selected of only ? new Set(only.filter((name) => !isBelowOther(name))) : ['']) {
    for await (const { objects } of listObjects(joinLocation(root, selected), { signal })) {
      yield objects
        .map(({ key, ...version }) => {
          const name = key.slice(rootKeyLength);
          return { ...version, name, path: `${root}/${name}` };
        })
        .filter(({ name }) => !selected || `${name}/`.startsWith(`${selected}/`))
        .filter(({ path }) => !excludedPrefixes.some((prefix) => path.startsWith(prefix)));
    }
  }
}

const bucketSource: ImageSource = {
  findProblem: async (root) => ((await hasObjects(root)) ? undefined : 'no object has this prefix'),
  isOnline: (root) => hasObjects(root).catch(() => false),
  listImages: async (root, options) =>
    listImageObjects(generateObjectPages(root, options), (await loadBuckets()).readObject),
  async listDirectories(root) {
    const pages = await Array.fromAsync((await loadBuckets()).listObjects(`${root}/`, { delimiter: '/' }));
    const names = pages.flatMap(({ prefixes }) => prefixes.map((prefix) => prefix.split('/').at(-2)!));
    return names.filter(Boolean).map((name) => ({ name, isLink: false }));
  },
  readVersion: async (url) => (await loadBuckets()).readObjectVersion(url),
};

export function getImageSource(location: string): ImageSource {
  return isBucketUrl(location) ? bucketSource : directorySource;
}
