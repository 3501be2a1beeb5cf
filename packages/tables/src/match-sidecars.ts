/** Finds the image of an annotation file: by its name without the extension, and then by its directories. */
import type { TimeSlicer } from '@kolmo/core';
import { foldPath, type KeyMatcher, removeExtension } from './key-matcher.js';
import type { LabelRow } from './label-file.js';

/** Directories that part annotations from images, and so differ between the paths of the two. */
const LAYOUT_DIRECTORY = /^(labels|images|annotations|jpegimages)$/;

/** From the innermost outwards. */
function listDirectories(path: string): string[] {
  return foldPath(path)
    .split('/')
    .slice(0, -1)
    .filter((name) => !LAYOUT_DIRECTORY.test(name))
    .reverse();
}

function countCommon(a: readonly string[], b: readonly string[]): number {
  const index = a.findIndex((name, depth) => name !== b[depth]);
  return index < 0 ? a.length : index;
}

/** Keys by each prefix of their `listDirectories`: `all` with that prefix, and those for which it is `complete`. */
type DirectoryIndex = Map<string, { all: string[]; complete: string[] }>;

function indexByDirectories(keys: readonly string[]): DirectoryIndex {
  const index: DirectoryIndex = new Map();
  for (const key of keys) {
    const names = listDirectories(key);
    for (let depth = 0; depth <= names.length; depth++) {
      const entry = index.getOrInsert(names.slice(0, depth).join('/'), { all: [], complete: [] });
      entry.all.push(key);
      if (depth === names.length) entry.complete.push(key);
    }
  }
  return index;
}

/**
 * The keys that match the most of the directories `names`. A key must match all of its own directories, or at least
 * `minDepth` of `names`; the former scores higher.
 */
function findBestKeys(
  index: DirectoryIndex,
  names: readonly string[],
  minDepth: number,
): { keys: readonly string[]; score: number } {
  for (let depth = names.length; depth >= 0; depth--) {
    const entry = index.get(names.slice(0, depth).join('/'));
    if (entry?.complete.length) return { keys: entry.complete, score: 2 * depth + 1 };
    if (entry && depth >= minDepth) return { keys: entry.all, score: 2 * depth };
  }
  return { keys: [], score: 0 };
}

export interface SidecarMatch {
  readonly row: LabelRow;
  /** Empty if no image fits. Undefined if the sidecar's name leads nowhere, so that `row.file` decides. */
  readonly keys?: readonly string[];
  readonly isAmbiguous?: boolean;
}

/**
 * `train/labels/1.txt` fits `images/train/1.jpg` and `1.jpg`, but not `val/1.jpg`. The directories that all sidecars
 * share need not match. Of several sidecars for one image, only those with the most matching directories count.
 */
export async function matchSidecars(
  rows: readonly LabelRow[],
  matcher: KeyMatcher,
  timeSlicer: TimeSlicer,
): Promise<SidecarMatch[]> {
  const directories = await timeSlicer.map(rows, ({ sidecar }) => listDirectories(sidecar!.stem));
  const root = directories[0].toReversed();
  const rootDepth = directories.reduce(
    (depth, names) => Math.min(depth, countCommon(root, names.toReversed())),
    root.length,
  );
  const bestByKey = new Map<string, { score: number; directories: Set<string> }>();
  const indexes = new Map<readonly string[], DirectoryIndex>();
  const matches = await timeSlicer.map(rows, (row, index) => {
    const own = directories[index];
    const name = foldPath(row.sidecar!.stem).split('/').at(-1)!;
    // The longest suffix that any key ends in selects the candidates.
    const candidates = [own.slice(0, 2), own.slice(0, 1), []]
      .map((names) => matcher.findByStem([...names.toReversed(), name].join('/')))
      .find((keys) => keys.length > 0);
    if (!candidates) return { row };
    const directoryIndex =
      candidates.length === 1
        ? indexByDirectories(candidates)
        : indexes.getOrInsertComputed(candidates, indexByDirectories);
    const { keys: bestKeys, score } = findBestKeys(directoryIndex, own, own.length - rootDepth);
    const stated = bestKeys.filter((key) => `/${foldPath(key)}`.endsWith(`/${foldPath(row.file)}`));
    const keys = stated.length > 0 ? stated : bestKeys;
    for (const key of keys) {
      if (score > (bestByKey.get(key)?.score ?? -1)) bestByKey.set(key, { score, directories: new Set() });
      if (score === bestByKey.get(key)!.score) bestByKey.get(key)!.directories.add(own.join('/'));
    }
    return { row, keys, score };
  });
  return timeSlicer.map(matches, ({ row, keys, score }) => {
    if (!keys) return { row };
    const ownKeys = keys.filter((key) => bestByKey.get(key)!.score === score);
    // A raw file and its JPEG share one XMP sidecar.
    const imageCount = row.sidecar!.isShared
      ? new Set(ownKeys.map((key) => removeExtension(foldPath(key)))).size
      : ownKeys.length;
    const isContested = ownKeys.some((key) => bestByKey.get(key)!.directories.size > 1);
    return { row, keys: ownKeys, isAmbiguous: imageCount > 1 || isContested };
  });
}
