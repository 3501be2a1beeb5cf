/** Finds which of a set of incoming images an archive already has. Copies within either set are of no interest. */
import type { FeatureLoader, WorkOptions } from '@kolmo/search';
import { type ContentPair, Contents } from './contents.js';
import { createLinks, findComponents } from './graph.js';
import { type DuplicateSearch, type Scan, scanContents } from './scan.js';

/** Besides the copies that the scan has compared with an incoming image, the largest few that those lead to are tried. */
const MAX_INDIRECT_SOURCE_COUNT = 4;
/** In the unit of `compareFidelity`: about a third more real pixels, or a tenth more of the scene. */
const MIN_ADVANTAGE = 0.25;

export interface ArchiveMatch {
  /** Of the incoming image. */
  readonly id: number;
  /** Its best copy in the archive. */
  readonly sourceId: number;
  /** Under the measure `copy`. */
  readonly distance: number;
  /** Whether the incoming image is clearly closer to the original, as when the archive has only a thumbnail or a crop. */
  readonly isBetter: boolean;
}

export interface ArchiveComparison {
  /** In the order of the entries, as are the new images. */
  readonly matches: ArchiveMatch[];
  /** The incoming images that have no copy in the archive. A variant is new. */
  readonly newIds: number[];
  /** Images of either set whose files could not be read. An incoming one is in neither list. */
  readonly unread: number[];
}

/** One loader for the images of several sets, each of which has a loader of its own. */
export function combineLoaders<ImageSet>(
  getSet: (id: number) => ImageSet,
  getLoader: (set: ImageSet) => FeatureLoader,
): FeatureLoader {
  return async (measure, ids, background) => {
    const features = new Map<number, Uint8Array | null>();
    for (const [set, setIds] of Map.groupBy(ids, getSet)) {
      const loaded = await getLoader(set)(measure, setIds, background);
      setIds.forEach((id, index) => features.set(id, loaded[index]));
    }
    return ids.map((id) => features.get(id) ?? null);
  };
}

/** Pairs of an incoming content and an archived one that may be its copy. */
function proposeSources(
  { candidates, comparer }: Scan,
  isArchived: (content: number) => boolean,
): ContentPair[] {
  const links = createLinks(comparer.listPairs('copy'));
  return findComponents([...candidates.keys()], links).flatMap((component) => {
    const largest = component.filter(isArchived).slice(0, MAX_INDIRECT_SOURCE_COUNT);
    return component
      .filter((content) => !isArchived(content))
      .flatMap((content) =>
        [...new Set([...largest, ...(links.get(content) ?? [])])]
          .filter(isArchived)
          .map((source): ContentPair => [content, source]),
      );
  });
}

/** The entries of `search` are those of both sets. Progress counts the incoming ones. */
export async function compareWithArchive(
  search: DuplicateSearch,
  archiveIds: ReadonlySet<number>,
  options: WorkOptions = {},
): Promise<ArchiveComparison> {
  const contents = new Contents(search.workerPool, search.load, search.entries, options);
  const incoming = search.entries.filter(({ id }) => !archiveIds.has(id));
  const reportProgress = (fraction: number): void =>
    options.onProgress?.(Math.floor(fraction * incoming.length), incoming.length);
  const sides = new Uint8Array(new SharedArrayBuffer(contents.count));
  contents.images.forEach((ids, content) => (sides[content] = Number(ids.some((id) => archiveIds.has(id)))));
  const scan = await scanContents(search, contents, reportProgress, sides);
  const { candidates, comparer, comparator, unread } = scan;
  const findSourceId = (content: number): number | undefined =>
    candidates.get(content)!.ids.find((id) => archiveIds.has(id));

  const proposed = proposeSources(scan, (content) => findSourceId(content) !== undefined).filter(
    ([content]) => !comparator.isIrreplaceable(content),
  );
  const results = await comparer.comparePairs(proposed);
  const copies = proposed.flatMap((pair, index) =>
    results[index].verdict === 'copy' ? [{ pair, distance: results[index].distance }] : [],
  );
  const advantages = await comparator.comparePairs(copies.map(({ pair }) => pair));
  // Of several sources, the one over which the incoming image has the least advantage is set last.
  const sources = new Map(
    copies
      .map((copy, index) => ({ ...copy, advantage: advantages[index] }))
      .sort((a, b) => b.advantage - a.advantage)
      .map(({ pair: [content, source], distance, advantage }) => [
        content,
        { sourceId: findSourceId(source)!, distance, isBetter: advantage > MIN_ADVANTAGE },
      ]),
  );

  const matchesById = new Map<number, ArchiveMatch>();
  for (const [content, { ids }] of candidates) {
    const identicalId = findSourceId(content);
    const source =
      identicalId === undefined
        ? sources.get(content)
        : { sourceId: identicalId, distance: 0, isBetter: false };
    if (source) for (const id of ids) matchesById.set(id, { id, ...source });
  }
  const unreadIds = new Set(unread.filter((id) => !matchesById.has(id)));
  reportProgress(1);
  return {
    matches: incoming.flatMap(({ id }) => matchesById.get(id) ?? []),
    newIds: incoming.map(({ id }) => id).filter((id) => !matchesById.has(id) && !unreadIds.has(id)),
    unread: [...unreadIds],
  };
}
