/**
 * Finds the copies and variants in a collection, in time that grows about as the collection does:
 *
 * 1. Images with equal bytes count as one content (contents.ts).
 * 2. Trees of outlines name a few candidates for each content (tree.ts).
 * 3. Their fingerprints confirm or reject the candidates (links.ts).
 * 4. Pairs of linked contents (pairs.ts) are decoded again, and judged copies or variants (comparer.ts).
 * 5. Copies form groups (groups.ts), each around its most faithful member, the keeper (keepers.ts).
 */
import { COPY_DISTANCE } from '@kolmo/distance';
import type { WorkOptions } from '@kolmo/search';
import { type ContentPair, Contents } from './contents.js';
import { createLinks, findComponents } from './graph.js';
import { type ContentGroup, GroupBuilder } from './groups.js';
import { linkContents } from './links.js';
import {
  type CopySearch,
  type DuplicateSearch,
  listLinkedContents,
  PROGRESS,
  type Scan,
  scanContents,
} from './scan.js';

/**
 * Two or more images from the keeper down to the worst copy, each with its `copy` distance from the keeper. Images
 * with equal bytes stay in the order of the entries.
 */
export type DuplicateGroup = readonly { readonly id: number; readonly distance: number }[];

export interface Duplicates {
  /** The largest first. */
  readonly groups: DuplicateGroup[];
  /**
   * The ids of each set of images that show one scene or template with real changes, the largest set first. Of a group
   * of copies, only the keeper is listed.
   */
  readonly variants: number[][];
  /** Images without a fingerprint, which only equal bytes can group, and files that are gone, which are in no group. */
  readonly unread: number[];
}

function createProgressReporter(
  { entries }: CopySearch,
  { onProgress }: WorkOptions,
): (fraction: number) => void {
  return (fraction) => onProgress?.(Math.floor(fraction * entries.length), entries.length);
}

/** The ids of each set of images that copies and close variants connect. It compares fingerprints only. */
export async function findCopySets(search: CopySearch, options: WorkOptions = {}): Promise<number[][]> {
  const contents = new Contents(search.workerPool, search.load, search.entries, options);
  const { links } = await linkContents(
    contents,
    { maxDistance: COPY_DISTANCE },
    createProgressReporter(search, options),
  );
  return findComponents(listLinkedContents(contents, links), links).map((component) =>
    component.flatMap((content) => contents.images[content]),
  );
}

/** The sets of keepers whose groups some related pair connects. */
function findVariantSets({ candidates, comparer }: Scan, groups: readonly ContentGroup[]): number[][] {
  const keepers = new Map(
    groups.flatMap((group) => {
      const members = [...group.keys()];
      return members.map((content) => [content, members[0]]);
    }),
  );
  const links = createLinks(
    comparer
      .listPairs('variant', 'copy')
      .map(([a, b]): ContentPair => [keepers.get(a)!, keepers.get(b)!])
      .filter(([a, b]) => a !== b),
  );
  return findComponents(
    [...candidates.keys()].filter((content) => links.has(content)),
    links,
  );
}

export async function findDuplicates(
  search: DuplicateSearch,
  options: WorkOptions = {},
): Promise<Duplicates> {
  const contents = new Contents(search.workerPool, search.load, search.entries, options);
  const reportProgress = createProgressReporter(search, options);
  const scan = await scanContents(search, contents, reportProgress);
  const { candidates, links, comparer, comparator, unread } = scan;

  let groupedCount = 0;
  const contentGroups = await new GroupBuilder(contents, links, comparer, comparator).buildGroups(
    [...candidates.keys()],
    (count) =>
      reportProgress(
        PROGRESS.compared + ((1 - PROGRESS.compared) * (groupedCount += count)) / candidates.size,
      ),
  );
  const groups = contentGroups
    .map((group) =>
      [...group].flatMap(([content, distance]) =>
        candidates.get(content)!.ids.map((id) => ({ id, distance })),
      ),
    )
    .filter((group) => group.length > 1)
    .sort((a, b) => b.length - a.length);
  const variants = findVariantSets(scan, contentGroups)
    .map((set) => set.map((content) => candidates.get(content)!.ids[0]))
    .sort((a, b) => b.length - a.length);
  reportProgress(1);
  return { groups, variants, unread };
}
