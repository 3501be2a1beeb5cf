/** Ranks by an indexed vector set: the index proposes candidates, and their stored vectors give the exact distances. */
import { KolmoError, splitIntoSubarrays, TimeSlicer } from '@kolmo/core';
import { countTies, sliceScoredList, sortByValue } from '@kolmo/core/math';
import { createVectorMeasure, type Measure } from '@kolmo/distance';
import type { IdFilter, IndexReader } from '@kolmo/index';
import type { QueryExample, RerankedHits } from '../rerank/reranker.js';
import type { VectorSpace } from '../vectors/vector-space.js';

const DISTANCE_BATCH_SIZE = 128;

interface VectorQuery {
  readonly measure: Measure;
  readonly like: readonly QueryExample[];
  readonly filter: IdFilter;
  readonly limit: number;
  readonly maxDistance?: number;
  readonly exact?: boolean;
  readonly signal?: AbortSignal;
}

/** Each id's distance to the nearest example, or NaN if its vector has been removed meanwhile. */
async function computeDistances(
  space: VectorSpace,
  { measure, signal }: VectorQuery,
  examples: readonly Uint8Array[],
  ids: Uint32Array,
): Promise<Float64Array> {
  const distances = new Float64Array(ids.length).fill(NaN);
  const timeSlicer = new TimeSlicer(signal);
  let offset = 0;
  for (const batch of splitIntoSubarrays(ids, DISTANCE_BATCH_SIZE)) {
    const vectors = await space.readVectors(batch);
    const indices = [...vectors.keys()].filter((index) => vectors[index]);
    const scanner = await measure.open(indices.map((index) => vectors[index]!));
    const rows = Uint32Array.from(indices.keys());
    for (const example of indices.length > 0 ? examples : []) {
      scanner.distances(example, rows).forEach((distance, row) => {
        if (!(distances[offset + indices[row]] <= distance)) distances[offset + indices[row]] = distance;
      });
    }
    offset += batch.length;
    if (offset < ids.length && timeSlicer.isExpired) await timeSlicer.yieldToEventLoop();
  }
  return distances;
}

/** Null if `example` has no vector in the set, as may a query of an evaluation. */
export function loadOptionalVector(example: QueryExample, setName: string): Promise<Uint8Array | null> {
  return example.loadFeature(createVectorMeasure(setName)).catch((error: unknown) => {
    if (error instanceof KolmoError && error.code === 'NO_FEATURE') return null;
    throw error;
  });
}

export async function rankByVectors(
  reader: IndexReader,
  space: VectorSpace,
  query: VectorQuery,
): Promise<RerankedHits & { exact: boolean }> {
  const { measure, like, filter, limit, maxDistance = Infinity, exact, signal } = query;
  const examples = await Promise.all(like.map((example) => example.loadFeature(measure)));
  const results: Awaited<ReturnType<VectorSpace['findCandidates']>>[] = [];
  const timeSlicer = new TimeSlicer(signal);
  for (const example of examples) {
    if (timeSlicer.isExpired) await timeSlicer.yieldToEventLoop();
    results.push(await space.findCandidates(example, { limit, filter, exact }));
  }
  // Hash order breaks the ties.
  const ids = await reader.sortIds([...new Set(results.flatMap(({ ids }) => ids))]);
  const sorted = sortByValue({ items: ids, values: await computeDistances(space, query, examples, ids) });
  const end = sorted.values.findLastIndex((distance) => distance <= maxDistance) + 1;
  const { items, values } = sliceScoredList(sorted, 0, Math.min(end, limit));
  const [{ isExact, matchCount }] = results;
  return {
    ids: items,
    distances: values,
    tieCount: countTies(values),
    unmeasuredCount: Math.max(0, (await reader.countIds(filter)) - matchCount),
    exact: isExact,
  };
}
