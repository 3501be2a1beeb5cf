/** The steps that a search within one set of images and a comparison of two sets share. */
import type { WorkerPool } from '@kolmo/core/workers';
import { MAX_DISTANCES } from '@kolmo/distance';
import type { Entry, FeatureLoader } from '@kolmo/search';
import { type ComparerDependencies, PairComparer } from './comparer.js';
import type { Contents } from './contents.js';
import type { Links } from './graph.js';
import { type FileInfo, type KeeperCandidate, KeeperComparator } from './keepers.js';
import { linkContents } from './links.js';
import { PairSelector } from './pairs.js';

/** The fractions of the progress that are reported when linking ends, and when the detailed comparisons do. */
export const PROGRESS = { linked: 0.6, compared: 0.9 };

export interface CopySearch {
  readonly workerPool: WorkerPool;
  readonly load: FeatureLoader;
  readonly entries: readonly Entry[];
}

export interface DuplicateSearch extends CopySearch, ComparerDependencies {
  /** Called only for images that may have copies. Gives null for a file that is gone or has changed. */
  inspectFiles(ids: readonly number[]): Promise<readonly (FileInfo | null)[]>;
}

export interface Scan {
  /** The contents that may have a copy and whose files exist, the largest first. */
  readonly candidates: ReadonlyMap<number, KeeperCandidate>;
  /** Along which to look for a content's copies. */
  readonly links: Links;
  readonly comparer: PairComparer;
  readonly comparator: KeeperComparator;
  /** Images without a fingerprint, and images whose files are gone. */
  readonly unread: number[];
}

/** The contents that have a link or several images. */
export function listLinkedContents({ images }: Contents, links: Links): number[] {
  return [...images.keys()].filter((content) => links.has(content) || images[content].length > 1);
}

/** With `sides`, only contents with different values are linked. `onProgress` receives the fraction that is done. */
export async function scanContents(
  search: DuplicateSearch,
  contents: Contents,
  onProgress: (fraction: number) => void,
  sides?: Uint8Array,
): Promise<Scan> {
  const { images } = contents;
  const graph = await linkContents(contents, { maxDistance: MAX_DISTANCES.variant, sides }, (fraction) =>
    onProgress(PROGRESS.linked * fraction),
  );

  const linked = listLinkedContents(contents, graph.links);
  const linkedIds = linked.flatMap((content) => images[content]);
  const files = new Map(
    (await search.inspectFiles(linkedIds)).map((file, index) => [linkedIds[index], file]),
  );
  const present = linked.flatMap((content): [number, KeeperCandidate][] => {
    const ids = images[content].filter((id) => files.get(id));
    return ids.length > 0 ? [[content, { ...files.get(ids[0])!, ids }]] : [];
  });
  // The largest file is the first guess at a keeper, and shows the most of a difference.
  const candidates = new Map(
    present.sort(([, a], [, b]) => b.width * b.height - a.width * a.height || b.byteSize - a.byteSize),
  );

  const comparer = new PairComparer(contents, search, candidates);
  let comparedCount = 0;
  const selector = new PairSelector(contents, graph, comparer, (count) =>
    onProgress(
      PROGRESS.linked +
        ((PROGRESS.compared - PROGRESS.linked) * (comparedCount += count)) / (candidates.size || 1),
    ),
  );
  const links = await selector.linkCandidates([...candidates.keys()]);
  const unread = new Set([
    ...[...contents.unread].flatMap((content) => images[content]),
    ...linkedIds.filter((id) => !files.get(id)),
  ]);
  const comparator = new KeeperComparator(contents, search.load, candidates);
  return { candidates, links, comparer, comparator, unread: [...unread].sort((a, b) => a - b) };
}
