/** The two sides that an import compares: the files of a directory, and the images of the collection. */
import { splitIntoBatches } from '@kolmo/core';
import { splitPage, type Analyser, type FoundFile } from '@kolmo/imaging';
import pMap from 'p-map';
import { getImageSource } from './image-source.js';
import type { StoredImage } from './repository.js';

export interface SourceFile extends Omit<FoundFile, 'key'> {
  /** The path below the source's directory. */
  relative: string;
  size: number;
  /** Set once the file has been hashed. */
  hash?: string;
}

const HASH_BATCH_SIZE = 32;
const HASH_CONCURRENCY = 4;
/** Enough calls in flight to hide a network share's latency. */
const STAT_CONCURRENCY = 64;

export function toSourceFile({ key, path, stamp }: FoundFile): SourceFile {
  return { relative: key, path, stamp, size: parseInt(stamp) };
}

/** Sets `hash` on each file. An unreadable file gets none, and the decoder will name the cause. */
export async function hashFiles(
  analyser: Analyser,
  files: readonly Pick<SourceFile, 'path' | 'hash'>[],
  signal: AbortSignal,
): Promise<void> {
  const hashBatch = async (batch: typeof files): Promise<void> => {
    const hashes = await analyser.hashes(batch.map(({ path }) => path));
    batch.forEach((file, index) => (file.hash = hashes[index]));
  };
  const unhashed = files.filter(({ hash }) => !hash);
  await pMap(splitIntoBatches(unhashed, HASH_BATCH_SIZE), hashBatch, {
    concurrency: HASH_CONCURRENCY,
    signal,
  });
}

/** Those of `images` whose path no longer holds their content. It hashes only files whose stamp has changed. */
export async function findVanishedImages<
  Image extends Pick<StoredImage, 'hash' | 'byteSize' | 'path' | 'stamp'>,
>(analyser: Analyser, images: readonly Image[], signal: AbortSignal): Promise<Image[]> {
  const files = images.map((image) => ({ image, path: image.path!, hash: undefined as string | undefined }));
  const changedFiles: typeof files = [];
  const checkFile = async (file: (typeof files)[number]): Promise<void> => {
    const version = await getImageSource(file.path).readVersion(splitPage(file.path).filePath);
    if (version?.size !== file.image.byteSize) return;
    if (version.stamp === file.image.stamp) file.hash = file.image.hash;
    else changedFiles.push(file);
  };
  await pMap(files, checkFile, { concurrency: STAT_CONCURRENCY, signal });
  await hashFiles(analyser, changedFiles, signal);
  return files.filter(({ image, hash }) => hash !== image.hash).map(({ image }) => image);
}
