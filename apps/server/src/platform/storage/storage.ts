import { join } from 'node:path';
import { DirectoryStore, type BlobStore } from '../files/blob-store.js';
import type { BucketOptions, S3Store } from './s3-store.js';

/** File storage: the data directory, or the same names in a bucket. */
export interface Storage {
  /** The storage location, for error messages. */
  readonly location: string;
  readonly uploads: BlobStore;
  readonly renditions: BlobStore;
  /** Holds the mark of the database that the files belong to. */
  readonly owner: BlobStore;
  /** Without a bucket, an archive stays in the data directory where it arrived. */
  readonly archives?: S3Store;
}

const DIRECTORIES = ['uploads', 'thumbnails', 'owner', 'archives'];

/** The prefixes that Kolmo writes below, which are no source of images. Empty without a bucket. */
export function listBucketDirectories({ location, archives }: Storage): string[] {
  return archives ? DIRECTORIES.map((directory) => location + directory) : [];
}

function createStores(open: (directory: string) => BlobStore): Omit<Storage, 'location'> {
  return { uploads: open('uploads'), renditions: open('thumbnails'), owner: open('owner') };
}

export async function openStorage(dataDir: string, options?: BucketOptions): Promise<Storage> {
  if (!options)
    return {
      location: dataDir,
      ...createStores((directory) => new DirectoryStore(join(dataDir, directory))),
    };
  // The SDK is slow to load.
  const open = (await import('./s3-store.js')).openBucket(options);
  return {
    location: `s3://${options.bucket}/${options.prefix}`,
    ...createStores(open),
    archives: open('archives'),
  };
}
