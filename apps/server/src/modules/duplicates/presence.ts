import type { Analyser } from '@kolmo/imaging';
import type { StoredImage } from '../imports/repository.js';
import { findVanishedImages } from '../imports/stored-images.js';

export type StoredFile = Pick<StoredImage, 'id' | 'hash' | 'byteSize' | 'path' | 'stamp'>;

/** The ids of the images whose files have their imported content now. An upload has no path, and always counts. */
export async function findPresentFiles(
  analyser: Analyser,
  files: readonly StoredFile[],
  signal: AbortSignal,
): Promise<Set<number>> {
  const withPaths = files.filter(({ path }) => path !== null);
  const vanished = new Set(await findVanishedImages(analyser, withPaths, signal));
  return new Set(files.filter((file) => !vanished.has(file)).map(({ id }) => id));
}
