/** The first stage of planning an import: find the images that the files are, byte for byte. */
import { sep } from 'node:path';
import { contains, type Analyser } from '@kolmo/imaging';
import type { Source } from '../../generated/prisma/client.js';
import { Matcher } from '../images/matcher.js';
import { getFileKey } from './keys.js';
import type { StoredImage } from './repository.js';
import { findVanishedImages, hashFiles, type SourceFile } from './stored-images.js';

export type ImageMatcher = Matcher<StoredImage, SourceFile>;

export interface ContentMatch {
  matcher: ImageMatcher;
  /** The images whose content is no longer at their path. Some of them are matched with another file. */
  vanishedImages: Set<StoredImage>;
  /** The other sources of which at least half of the images have moved to this one. */
  replacedSourceIds: Set<number | null>;
}

/** The numbers of trailing path components to compare, so that a moved directory keeps equal files apart. */
export const SUFFIX_LENGTHS = [4, 3, 2, 1];

export function getPathSuffix({ path }: { path: string | null }, componentCount: number): string {
  return path!.split(sep).slice(-componentCount).join(sep);
}

export function isInDirectory({ path }: StoredImage, source: Source): boolean {
  return path !== null && contains(source.path, path);
}

/** The sources other than `source` in which at least half of the images meet `predicate`. */
function findMajoritySources(
  images: readonly StoredImage[],
  source: Source,
  predicate: (image: StoredImage) => boolean,
): Set<number | null> {
  const balances = new Map<number, number>();
  for (const image of images) {
    if (image.sourceId !== null && image.sourceId !== source.id)
      balances.set(image.sourceId, (balances.get(image.sourceId) ?? 0) + (predicate(image) ? 1 : -1));
  }
  return new Set([...balances].flatMap(([id, balance]) => (balance >= 0 ? id : [])));
}

/** It reads only the files that have changed and have the size of an unmatched image. */
export async function matchContent(
  analyser: Analyser,
  source: Source,
  images: readonly StoredImage[],
  files: readonly SourceFile[],
  signal: AbortSignal,
): Promise<ContentMatch> {
  const matcher = new Matcher(images, files);
  const getVersion = ({ path, stamp }: StoredImage | SourceFile): unknown => path && `${stamp} ${path}`;
  matcher.matchBy(getVersion, getVersion);
  for (const [image, file] of matcher.matches) file.hash = image.hash;

  const sizes = new Set([...matcher.unmatchedImages].map(({ byteSize }) => byteSize));
  const possibleMatches = [...matcher.unmatchedFiles].filter(({ size }) => sizes.has(size));
  await hashFiles(analyser, possibleMatches, signal);
  const getLocation = ({ path, hash }: StoredImage | SourceFile): unknown => path && hash && hash + path;
  matcher.matchBy(getLocation, getLocation);
  // The same content under the same key is one image, even while its former file exists.
  matcher.matchBy(
    ({ hash, key }) => hash + key,
    (file) => file.hash && file.hash + getFileKey(source, file),
  );

  // The listing covers this source. Files of other sources are checked only if this import concerns them.
  const hashes = new Set(
    images.some(({ sourceId }) => sourceId !== source.id) ? files.map(({ hash }) => hash) : [],
  );
  const overlappingIds = findMajoritySources(images, source, ({ hash }) => hashes.has(hash));
  const unmatched = [...matcher.unmatchedImages].filter(({ path }) => path !== null);
  const isConcerned = (image: StoredImage): boolean =>
    image.sourceId !== source.id &&
    (hashes.has(image.hash) || overlappingIds.has(image.sourceId) || isInDirectory(image, source));
  const vanishedImages = new Set([
    ...unmatched.filter(({ sourceId }) => sourceId === source.id),
    ...(await findVanishedImages(analyser, unmatched.filter(isConcerned), signal)),
  ]);
  for (const length of SUFFIX_LENGTHS) {
    matcher.matchBy(
      (image) => vanishedImages.has(image) && image.hash + getPathSuffix(image, length),
      (file) => file.hash && file.hash + getPathSuffix(file, length),
    );
  }
  matcher.matchBy(
    (image) => vanishedImages.has(image) && image.hash,
    ({ hash }) => hash,
  );

  const hasMoved = (image: StoredImage): boolean => (matcher.matches.get(image) ?? image).path !== image.path;
  return { matcher, vanishedImages, replacedSourceIds: findMajoritySources(images, source, hasMoved) };
}
