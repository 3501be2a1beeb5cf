import { realpath } from 'node:fs/promises';
import { join, sep } from 'node:path';
import { type ArchiveComparison, compareWithArchive } from '@kolmo/analysis';
import { KolmoError } from '@kolmo/core';
import type { ImageDirectory } from '../local/directory.js';
import type { SheetImage } from '../reports/contact-sheet.js';
import { count, printJson, printSkipped, printTable, warn } from '../terminal/output.js';
import { runSearch, type SearchedImage, UNREAD_REASON, withDirectory } from './duplicates-search.js';
import type { DuplicatesOptions } from './duplicates.js';

interface OpenDirectory {
  readonly directory: ImageDirectory;
  /** With links resolved. */
  readonly root: string;
}

/**
 * The images of each side. A file that both directories reach, by nesting or by a link, must not be its own source.
 * It belongs to the innermost directory that holds it, and otherwise to the archive.
 */
function divideImages(incoming: OpenDirectory, archive: OpenDirectory): SearchedImage[][] {
  const sides = [incoming, archive];
  const paths = sides.map(({ directory }) => new Set(directory.images.map(({ source }) => source.path)));
  const getDepth = ({ root }: OpenDirectory, path: string): number =>
    path.startsWith(join(root, sep)) ? root.length : 0;
  return sides.map(({ directory }, side) =>
    directory.images
      .filter(
        ({ source: { path } }) =>
          !paths[1 - side].has(path) || getDepth(incoming, path) > getDepth(archive, path) === (side === 0),
      )
      .map((image) => ({ directory, image })),
  );
}

async function writeSheet(
  outputPath: string,
  title: string,
  summary: string,
  images: readonly SearchedImage[],
  { matches, newIds }: ArchiveComparison,
): Promise<void> {
  const { writeContactSheet } = await import('../reports/contact-sheet.js');
  const toSheetImage = (id: number, caption: string): SheetImage => {
    const { path, source } = images[id].image;
    return { path, source, caption, isHighlighted: caption === 'source' };
  };
  const sections = [
    { heading: 'New', images: newIds.toSorted((a, b) => a - b).map((id) => toSheetImage(id, 'new')) },
    ...matches
      .toSorted((a, b) => a.id - b.id)
      .map(({ id, sourceId, isBetter }) => ({
        heading: images[id].image.path,
        images: [toSheetImage(id, isBetter ? 'better' : 'archived'), toSheetImage(sourceId, 'source')],
      })),
  ].filter((section) => section.images.length > 0);
  await writeContactSheet(outputPath, { title, summary, sections });
}

async function printComparison(
  incoming: OpenDirectory,
  archive: OpenDirectory,
  { json, html }: DuplicatesOptions,
): Promise<void> {
  const [incomingImages, archiveImages] = divideImages(incoming, archive);
  const images = [...incomingImages, ...archiveImages];
  const archiveIds = new Set(archiveImages.map((_, index) => incomingImages.length + index));
  const result = await runSearch(incoming.directory, [archive.root], images, (search, options) =>
    compareWithArchive(search, archiveIds, options),
  );
  const getPath = (id: number): string => images[id].image.path;
  const matches = result.matches
    .toSorted((a, b) => a.id - b.id)
    .map(({ id, sourceId, distance, isBetter }) => ({
      path: getPath(id),
      source: getPath(sourceId),
      distance,
      isBetter,
    }));
  const newPaths = result.newIds.toSorted((a, b) => a - b).map(getPath);
  const [skipped, skippedInArchive] = [incoming, archive].map(({ directory }) => [
    ...directory.skipped,
    ...result.unread
      .filter((id) => images[id].directory === directory)
      .map((id) => ({ path: getPath(id), reason: UNREAD_REASON })),
  ]);
  const summary = `The archive has ${count(matches.length, 'image')} already, and lacks ${newPaths.length}.`;
  if (html) await writeSheet(html, `${incoming.root} against ${archive.root}`, summary, images, result);
  if (json) return printJson({ matches, new: newPaths, skipped, skippedInArchive });
  printSkipped([
    ...skipped,
    ...skippedInArchive.map(({ path, reason }) => ({ path: join(archive.root, path), reason })),
  ]);
  const rows = [
    ...matches.map(({ path, source, isBetter }) => [isBetter ? 'better' : 'archived', path, source]),
    ...newPaths.map((path) => ['new', path, '']),
  ];
  if (rows.length > 0) printTable(['status', 'path', 'source'], rows);
  warn(`${summary} No file was changed.`);
  if (matches.some(({ isBetter }) => isBetter))
    warn('"better" marks an image of which the archive has only a smaller, cropped or otherwise worse copy.');
}

export function listArchived(
  incomingPath: string,
  archivePath: string,
  options: DuplicatesOptions,
): Promise<void> {
  return withDirectory(incomingPath, (incoming) =>
    withDirectory(archivePath, async (archive) => {
      const [incomingRoot, archiveRoot] = await Promise.all(
        [incomingPath, archivePath].map((path) => realpath(path)),
      );
      if (incomingRoot === archiveRoot) {
        throw new KolmoError(
          'INVALID_OPTION',
          `Expected another directory than ${incomingPath} for --against. Omit it to find the copies within one directory.`,
        );
      }
      return printComparison(
        { directory: incoming, root: incomingRoot },
        { directory: archive, root: archiveRoot },
        options,
      );
    }),
  );
}
