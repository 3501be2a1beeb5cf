import { findDuplicates } from '@kolmo/analysis';
import {
  assignSplits,
  checkRatios,
  findLeaks,
  getDefaultSplitNames,
  pickDiverseImages,
  type SplitImage,
} from '@kolmo/analysis/splits';
import { TimeSlicer } from '@kolmo/core';
import { folderLabel } from '@kolmo/imaging';
import { writeCsv } from '@kolmo/tables';
import { withIndex } from '../local/directory-index.js';
import { openDirectory } from '../local/directory.js';
import { count, print, printable, printJson, printSkipped, printTable, warn } from '../terminal/output.js';
import { runSearch, withDirectory } from './duplicates-search.js';
import type { SplitCommandOptions } from './split.js';

type NamedImage = SplitImage & { path: string };

function listPaths(images: readonly NamedImage[]): string[] {
  return images.map(({ path }) => path);
}

function printLeaks(images: readonly NamedImage[], relatedIds: number[][], json?: boolean): void {
  const leaks = findLeaks(images, relatedIds, ({ path }) =>
    path.includes('/') ? path.split('/')[0] : undefined,
  ).map(listPaths);
  if (leaks.length > 0) process.exitCode = 1;
  if (json) return printJson({ leaks });
  if (leaks.length > 0)
    printTable(
      ['leak', 'path'],
      leaks.flatMap((paths, index) => paths.map((path) => [String(index + 1), path])),
    );
  warn(`${count(leaks.length, 'leak')} among ${count(images.length, 'image')}.`);
}

export async function splitDirectory(dir: string, options: SplitCommandOptions): Promise<void> {
  checkRatios(options.ratios);
  await withDirectory(dir, async (directory) => {
    const { groups, variants } = await runSearch(
      directory,
      [],
      directory.images.map((image) => ({ directory, image })),
      findDuplicates,
    );
    const relatedIds = [...groups.map((group) => group.map(({ id }) => id)), ...variants];
    const images = directory.images.map(({ path, hash }, id) => ({
      id,
      path,
      hash,
      labels: [folderLabel(path) ?? []].flat(),
    }));
    printSkipped(directory.skipped);
    if (options.check) return printLeaks(images, relatedIds, options.json);
    const splits = assignSplits(images, relatedIds, options);
    const names = getDefaultSplitNames(splits.length);
    if (options.json) return printJson({ splits: splits.map(listPaths), names, skipped: directory.skipped });
    const rows = splits.flatMap((members, split) =>
      members.map(({ path, labels }) => [path, labels.join(), names[split]]),
    );
    process.stdout.write(await writeCsv([['file', 'label', 'split'], ...rows], new TimeSlicer()));
    warn(
      `${splits.map((members, split) => `${names[split]}: ${count(members.length, 'image')}`).join(', ')}. No file was changed.`,
    );
  });
}

export async function pickImages(dir: string, options: { count: number; json?: boolean }): Promise<void> {
  const directory = await openDirectory(dir);
  const ids = await withIndex(directory, (index) => pickDiverseImages(index, options.count)).finally(() =>
    directory.close(),
  );
  const paths = ids.map((id) => directory.images[id - 1].path);
  if (options.json) return printJson({ paths, skipped: directory.skipped });
  printSkipped(directory.skipped);
  for (const path of paths) print(printable(path));
}
