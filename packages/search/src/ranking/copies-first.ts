/** Puts the verified copies of the examples at the head of a ranking under `auto`. */
import type { Hits, IdFilter } from '@kolmo/index';
import { readLumaGrid } from '../copies/copy-code.js';
import { buildCodeRequest } from '../copies/copy-index.js';
import { readCopyFeatures, scoreCopy } from '../copies/verify-copy.js';
import { signatureMeasure } from '../features/signature.js';
import type { QueryExample } from '../rerank/reranker.js';
import type { Snapshot } from '../snapshot/snapshot.js';

/** The most candidates of one example whose signatures are loaded. Further exact copies have equal sketches, and follow. */
const MAX_VERIFIED_COUNT = 48;

export interface Copy {
  readonly id: number;
  readonly score: number;
}

function deleteIds(ids: Set<number>, idLists: readonly ArrayLike<number>[]): void {
  for (const list of idLists)
    for (let index = 0; ids.size > 0 && index < list.length; index++) ids.delete(list[index]);
}

function applyFilter(candidateIds: Iterable<number>, { within, excludedIds = [] }: IdFilter): number[] {
  const ids = new Set(candidateIds);
  deleteIds(ids, excludedIds);
  if (!within) return [...ids];
  const outsideIds = new Set(ids);
  deleteIds(outsideIds, [within.ids]);
  return [...ids.difference(outsideIds)];
}

async function findCopiesOfExample(
  { space, reader, featureTables }: Snapshot,
  example: QueryExample,
  filter: IdFilter,
  background?: boolean,
): Promise<Copy[]> {
  const signature = await example.loadFeature(signatureMeasure);
  const grid = readLumaGrid(signature);
  if (!grid) return [];
  const { codeIndex } = reader;
  const distances = codeIndex
    ? await codeIndex.findCodes(buildCodeRequest(grid, codeIndex.bucketBits))
    : space.copyIndex.findCandidates(grid);
  const candidateIds = applyFilter(distances.keys(), filter);
  if (candidateIds.length === 0) return [];
  const features = readCopyFeatures(signature, grid);
  const ids = (await reader.sortIds(candidateIds))
    .sort((a, b) => distances.get(a)! - distances.get(b)!)
    .subarray(0, MAX_VERIFIED_COUNT);
  const signatures = await featureTables.loadFeatures(signatureMeasure, ids, background);
  return signatures.flatMap((candidate, index) => {
    const candidateGrid = candidate && readLumaGrid(candidate);
    const score = candidateGrid ? scoreCopy(features, readCopyFeatures(candidate, candidateGrid)) : undefined;
    return score === undefined ? [] : { id: ids[index], score };
  });
}

/** The copies of any of `examples` that pass `filter` and are not among `seenIds`, the closest first. */
export async function findCopies(
  snapshot: Snapshot,
  examples: readonly QueryExample[],
  { filter, seenIds = [] }: { filter: IdFilter; seenIds?: readonly ArrayLike<number>[] },
  background?: boolean,
): Promise<Copy[]> {
  const lists = await Promise.all(
    examples.map((example) => findCopiesOfExample(snapshot, example, filter, background)),
  );
  const copies = lists.flat().sort((a, b) => b.score - a.score);
  const unseenIds = new Set(copies.map(({ id }) => id));
  deleteIds(unseenIds, seenIds);
  return copies.filter(({ id }) => unseenIds.delete(id));
}

/** `copies`, then the other `hits`, up to `limit` in all. */
export function prependCopies(
  copies: readonly Copy[],
  hits: Hits,
  limit: number,
): Hits & { scores?: number[] } {
  if (copies.length === 0) return hits;
  const copyIds = new Set(copies.map(({ id }) => id));
  const isOther = (_: number, rank: number): boolean => !copyIds.has(hits.ids[rank]);
  const otherIds = hits.ids.filter(isOther);
  const ids = new Uint32Array(copies.length + otherIds.length);
  ids.set([...copyIds]);
  ids.set(otherIds, copies.length);
  const similarities = new Float64Array(ids.length).fill(1);
  similarities.set(hits.similarities!.filter(isOther), copies.length);
  return {
    ids: ids.subarray(0, limit),
    tieCount: hits.tieCount,
    similarities,
    scores: copies.map(({ score }) => score),
  };
}
