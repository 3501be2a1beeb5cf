/** Plans the state transitions of docs/lifecycle.md for one import. Nothing here changes an image. */
import { relative } from 'node:path';
import type { Analysis } from '@kolmo/imaging';
import type { Source } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import type { JobContext } from '../../platform/queue/job.js';
import { hasDisplacedKey } from '../images/displaced-key.js';
import { assignKeys, getFileKey, type KeyAssignment } from './keys.js';
import { readConcernedImages } from './list-changes.js';
import { isInDirectory, matchContent } from './match-content.js';
import { compareWithPredecessors, findPredecessors, type EditComparison } from './match-edits.js';
import { readSourceImages, readStoredImages, type StoredImage } from './repository.js';
import type { SourceFile } from './stored-images.js';

/** In a larger collection on the shards, an import compares its files only with the images of its own source. */
const MAX_LISTED_IMAGES = 1_000_000;

export interface ImportInput {
  path: string;
  /** Undefined keeps what the source has. */
  keyPrefix?: string;
  labelsFromFolders?: boolean;
  removeMissing?: boolean;
  renameKeys?: boolean;
  /** Limits the import to these files and directories, given relative to `path` and with `/`. */
  changedPaths?: string[];
}

export type ImportJob = JobContext<ImportInput>;

export interface ImportPlan extends KeyAssignment {
  /** The source with the settings of this import. */
  source: Source;
  /** The file of each image that is present. Uploads are left out. */
  matches: Map<StoredImage, SourceFile>;
  /** The new content of those images of `matches` that were edited. */
  edits: Map<StoredImage, Analysis>;
  /** The files that have been decoded and are not in `matches`. */
  comparisons: EditComparison[];
  /** The files that are still to be decoded and added. */
  newFiles: SourceFile[];
  missingImages: StoredImage[];
  /** Those of `missingImages` that belong to this directory, so that `removeMissing` applies to them. */
  ownMissingImages: Set<StoredImage>;
  replacedSources: Source[];
}

export async function planImport(
  services: Needs<'backgroundAnalyser' | 'db' | 'tasks' | 'workerPool'>,
  job: ImportJob,
  storedSource: Source,
  files: readonly SourceFile[],
): Promise<ImportPlan> {
  const { db, backgroundAnalyser } = services;
  const { collection, input, signal } = job;
  const { keyPrefix = storedSource.keyPrefix, labelsFromFolders = storedSource.labelsFromFolders } = input;
  const source = { ...storedSource, keyPrefix, labelsFromFolders };
  const isTooLargeToList = collection.indexKind === 'SHARDS' && collection.imageCount > MAX_LISTED_IMAGES;
  const images = input.changedPaths
    ? await readConcernedImages(services, job, source, input.changedPaths, files)
    : await (isTooLargeToList ? readSourceImages(db, collection, source) : readStoredImages(db, collection));
  const sources = await db.prisma.source.findMany({ where: { collectionId: collection.id } });
  const { matcher, vanishedImages, replacedSourceIds } = await matchContent(
    backgroundAnalyser,
    source,
    images,
    files,
    signal,
  );
  const replacedSources = sources.filter(({ id }) => replacedSourceIds.has(id));
  if (input.keyPrefix === undefined && !images.some(({ sourceId }) => sourceId === source.id))
    source.keyPrefix = replacedSources[0]?.keyPrefix ?? keyPrefix;

  const isOwn = (image: StoredImage): boolean =>
    image.sourceId === source.id || replacedSourceIds.has(image.sourceId) || isInDirectory(image, source);
  const candidates = [...matcher.unmatchedImages].filter(
    (image) => replacedSourceIds.has(image.sourceId) || (vanishedImages.has(image) && isOwn(image)),
  );
  const predecessors = findPredecessors(matcher, candidates);
  const matches = new Map([...matcher.matches].filter(([{ path }]) => path !== null));
  const edits = new Map<StoredImage, Analysis>();
  const comparisons: EditComparison[] = [];
  for (const comparison of await compareWithPredecessors(services, job, predecessors)) {
    const { predecessor, file, outcome, isEdit } = comparison;
    if (isEdit && 'hash' in outcome && !matches.has(predecessor)) {
      matches.set(predecessor, file);
      edits.set(predecessor, outcome);
    } else {
      comparisons.push(comparison);
    }
  }

  const sourcePaths = new Map<number | null, string>(sources.map(({ id, path }) => [id, path]));
  const keepsKey = (image: StoredImage, file: SourceFile): boolean =>
    !input.renameKeys &&
    !hasDisplacedKey(image) &&
    (image.path === file.path ||
      relative(sourcePaths.get(image.sourceId)!, image.path!) === relative(source.path, file.path));
  const renames = new Map<StoredImage, string>();
  for (const [image, file] of matches)
    if (!keepsKey(image, file) && image.key !== getFileKey(source, file))
      renames.set(image, getFileKey(source, file));

  const newFiles = [...matcher.unmatchedFiles].filter((file) => !predecessors.has(file));
  const decodedFiles = comparisons.flatMap(({ file, outcome }) => ('hash' in outcome ? file : []));
  const missingImages = [...vanishedImages].filter((image) => !matches.has(image));
  const ownMissingImages = new Set(missingImages.filter(isOwn));
  const newKeys = [...decodedFiles, ...newFiles].map((file) => getFileKey(source, file));
  return {
    ...assignKeys({ images, renames, displaceableImages: ownMissingImages, newKeys }),
    source,
    matches,
    edits,
    comparisons,
    newFiles,
    missingImages,
    ownMissingImages,
    replacedSources,
  };
}
