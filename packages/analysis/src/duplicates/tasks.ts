/** The steps of a search for duplicates that run on worker threads. */
import { unpackByteTable, getTableItem, type ByteTable } from '@kolmo/core';
import {
  ANCHOR_ROW_COUNT,
  compareCopies,
  compareFidelity,
  computeAnchorOutlines,
  copyDistance,
  type FileEncoding,
  type Hypothesis,
  OUTLINE_BYTES,
  type PairComparison,
  testHypothesis,
} from '@kolmo/distance';
import { LRUCache } from 'lru-cache';
import { TreeSearch, type OutlineTrees, type Candidate } from './tree.js';

export { findResidualNeighbours } from './residuals.js';
export { buildKdTrees } from './tree.js';

const searches = new LRUCache<string, TreeSearch>({
  max: 1,
  ttl: 30_000,
  ttlAutopurge: true,
  updateAgeOnGet: true,
});

export function extractOutlines(fingerprints: ByteTable): Int8Array {
  const size = ANCHOR_ROW_COUNT * OUTLINE_BYTES;
  const outlines = new Int8Array(fingerprints.ends.length * size);
  unpackByteTable(fingerprints).forEach((fingerprint, index) =>
    outlines.set(computeAnchorOutlines(fingerprint), index * size),
  );
  return outlines;
}

export interface CandidatesTask {
  /** A thread caches the trees under this key. */
  readonly cacheKey: string;
  readonly trees: OutlineTrees;
  /** For each content, the root of its component. A content's own component is left out of its candidates. */
  readonly roots: Uint32Array;
  /** If set, each content's own side is left out too. */
  readonly sides?: Uint8Array;
  readonly contents: readonly number[];
  readonly fingerprints: ByteTable;
  readonly count: number;
}

export function findCandidates({
  cacheKey,
  trees,
  roots,
  sides,
  contents,
  fingerprints,
  count,
}: CandidatesTask): Candidate[][] {
  const search = searches.get(cacheKey) ?? new TreeSearch(trees);
  searches.set(cacheKey, search);
  return contents.map((content, index) =>
    search.findCandidates(
      getTableItem(fingerprints, index),
      count,
      (other) => roots[other] === roots[content] || (!!sides && sides[other] === sides[content]),
    ),
  );
}

export interface ScreeningTask {
  /** Two for each pair: the probed image's, then the anchored image's. */
  readonly fingerprints: ByteTable;
  /** For each pair, the alignment to test. With `isThorough`, others are tried if it fails. */
  readonly hypotheses: readonly (Hypothesis & { readonly isThorough: boolean })[];
  readonly maxDistance: number;
}

/** For each pair, whether an alignment brings it within `maxDistance`. */
export function screenPairs({ fingerprints, hypotheses, maxDistance }: ScreeningTask): boolean[] {
  return hypotheses.map((hypothesis, pair) => {
    const [probed, anchored] = [2 * pair, 2 * pair + 1].map((index) => getTableItem(fingerprints, index));
    if ((testHypothesis(probed, anchored, hypothesis)?.distance ?? 1) <= maxDistance) return true;
    return hypothesis.isThorough && copyDistance(probed, anchored) <= maxDistance;
  });
}

export interface ComparisonTask {
  readonly fingerprints: ByteTable;
  readonly details: ByteTable;
  /** Indices into both tables: an image, then its reference. */
  readonly pairs: readonly (readonly number[])[];
}

export function compareDetails({ fingerprints, details, pairs }: ComparisonTask): PairComparison[] {
  return pairs.map((pair) => {
    const [image, reference] = pair.map((index) => ({
      fingerprint: getTableItem(fingerprints, index),
      detail: getTableItem(details, index),
    }));
    return compareCopies(image, reference);
  });
}

/** Each list has two consecutive entries per pair of images. */
export interface FidelityTask {
  readonly fingerprints: ByteTable;
  readonly profiles: ByteTable;
  readonly files: readonly FileEncoding[];
}

/** For each pair, the advantage of its first image over its second. */
export function compareFidelities({ fingerprints, profiles, files }: FidelityTask): number[] {
  const images = files.map((file, index) => ({
    ...file,
    fingerprint: getTableItem(fingerprints, index),
    profile: getTableItem(profiles, index),
  }));
  return Array.from({ length: images.length / 2 }, (_, pair) =>
    compareFidelity(images[2 * pair], images[2 * pair + 1]),
  );
}
