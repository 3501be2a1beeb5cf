/** The two sides of an import that covers only some paths of a source, at a cost that does not depend on its size. */
import type { Collection, Source } from '../../generated/prisma/client.js';
import { joinLocation } from '../../platform/common/location.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { readImagesAtPaths, type StoredImage } from './repository.js';
import { findVanishedImages, hashFiles, type SourceFile } from './stored-images.js';

/** The images that `files` may continue: those that were at or below `relativePaths`, and those whose content has moved. */
export async function readConcernedImages(
  { backgroundAnalyser, db }: Needs<'backgroundAnalyser' | 'db'>,
  { collection, signal }: { collection: Collection; signal: AbortSignal },
  source: Source,
  relativePaths: readonly string[],
  files: readonly SourceFile[],
): Promise<StoredImage[]> {
  await hashFiles(backgroundAnalyser, files, signal);
  const images = await readImagesAtPaths(
    db,
    collection,
    source,
    relativePaths,
    files.flatMap(({ hash }) => hash ?? []),
  );
  const listedPaths = new Set([
    ...files.map(({ path }) => path),
    ...relativePaths.map((path) => joinLocation(source.path, path)),
  ]);
  // The plan takes an image without a listed file for missing, so those that are elsewhere and intact are left out.
  const others = images.filter(({ path }) => !listedPaths.has(path!));
  const vanishedImages = new Set(await findVanishedImages(backgroundAnalyser, others, signal));
  return images.filter((image) => listedPaths.has(image.path!) || vanishedImages.has(image));
}
