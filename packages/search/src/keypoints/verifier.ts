/** Ranks by keypoints: takes the index's candidates in order, and verifies them until several in a row have failed. */
import { splitIntoBatches } from '@kolmo/core';
import { countTies } from '@kolmo/core/math';
import {
  composeHomographies,
  createScaling,
  invertHomography,
  mapPoint,
  type Alignment,
} from '@kolmo/distance/keypoints';
import type { IdFilter } from '@kolmo/index';
import type { QueryExample, RerankedHits, WorkOptions } from '../rerank/reranker.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { keypointMeasure, type KeypointSpace, type KeypointState } from './space.js';
import { keypointTasks } from './task-table.js';

/** This few images are all verified. That also finds steep views, whose codes differ too much for the index. */
export const MAX_VERIFIED_WITHOUT_INDEX = 64;
const MAX_CONSECUTIVE_FAILURES = 3;
const ROUND_SIZES = { first: 4, max: 64 };
/** The index's order is only roughly that of the distances, so this many matches beyond a page are verified. */
const SURPLUS_MATCH_COUNT = 40;

/** In fractions of an image's sides. */
export interface ExampleRegion {
  readonly left: number;
  readonly top: number;
  readonly width: number;
  readonly height: number;
}

export interface VerifierOptions extends WorkOptions {
  readonly exact?: boolean;
  readonly maxDistance?: number;
  /** The part of its image that the first example is. Alignments are given in the whole image. */
  readonly region?: ExampleRegion;
}

export interface VerificationRequest {
  readonly like: readonly QueryExample[];
  readonly filter: IdFilter;
  readonly seenIds?: readonly ArrayLike<number>[];
  readonly limit: number;
}

export interface VerifiedHits extends RerankedHits {
  readonly alignments: readonly Alignment[];
  readonly exact: boolean;
}

function mapFromRegion(alignment: Alignment, { left, top, width, height }: ExampleRegion): Alignment {
  const toImage = createScaling(width, height, left, top);
  return {
    ...alignment,
    examplePolygon: alignment.examplePolygon.map((point) => mapPoint(toImage, point)),
    homography: composeHomographies(invertHomography(toImage), alignment.homography),
  };
}

function collectIds(lists: readonly ArrayLike<number>[]): Set<number> {
  return new Set(lists.flatMap((list) => Array.from(list)));
}

/** Those of a few `ids` that pass `filter`, in their order. */
function filterIds(ids: readonly number[], { within, excludedIds = [] }: IdFilter): number[] {
  const rejectedIds = new Set(within ? ids : []);
  for (let index = 0; within && index < within.ids.length; index++) rejectedIds.delete(within.ids[index]);
  const excluded = collectIds(excludedIds);
  return ids.filter((id) => !rejectedIds.has(id) && !excluded.has(id));
}

export class KeypointVerifier {
  constructor(
    private readonly snapshot: Snapshot,
    private readonly space: KeypointSpace,
    private readonly options: VerifierOptions,
  ) {}

  async rankMatches({ like, filter, seenIds = [], limit }: VerificationRequest): Promise<VerifiedHits> {
    const { reader } = this.snapshot;
    const { region, maxDistance = 1 } = this.options;
    const [state, features] = await Promise.all([
      this.space.open(this.snapshot, this.options),
      Promise.all(like.map((example) => example.loadFeature(keypointMeasure))),
    ]);
    const exact =
      this.options.exact || (await reader.countIds({ within: filter.within })) <= MAX_VERIFIED_WITHOUT_INDEX;
    const seen = collectIds(seenIds);
    const best = new Map<number, Alignment>();
    for (const [position, feature] of features.entries()) {
      const candidates = exact
        ? [...(await reader.listIds(filter))]
        : await this.#findCandidates(state, feature, filter);
      for (const [id, alignment] of await this.#verifyCandidates(
        feature,
        candidates,
        seen,
        exact ? undefined : limit,
      )) {
        if (alignment.distance > maxDistance || alignment.distance >= (best.get(id)?.distance ?? 1)) continue;
        best.set(id, region && position === 0 ? mapFromRegion(alignment, region) : alignment);
      }
    }
    const ids = (await reader.sortIds([...best.keys()]))
      .toSorted((a, b) => best.get(a)!.distance - best.get(b)!.distance)
      .slice(0, limit);
    const alignments = Array.from(ids, (id) => best.get(id)!);
    const distances = Float64Array.from(alignments, ({ distance }) => distance);
    const unmeasuredCount = state.unmeasuredIds.length && filterIds(state.unmeasuredIds, filter).length;
    return { ids, alignments, distances, exact, tieCount: countTies(distances), unmeasuredCount };
  }

  async #findCandidates({ index }: KeypointState, feature: Uint8Array, filter: IdFilter): Promise<number[]> {
    const candidates = await index.findCandidates(feature, this.options.background);
    return filterIds(
      candidates.map(({ id }) => id),
      filter,
    );
  }

  /** Without a `limit`, it verifies every candidate. A seen one counts as a success, so that later pages get as far. */
  async #verifyCandidates(
    example: Uint8Array,
    candidates: number[],
    seenIds: Set<number>,
    limit?: number,
  ): Promise<Map<number, Alignment>> {
    const matches = new Map<number, Alignment>();
    let lastSuccess = -1;
    for (let start = 0; start < candidates.length;) {
      this.options.signal?.throwIfAborted();
      const isFinished =
        start - lastSuccess > MAX_CONSECUTIVE_FAILURES || matches.size >= limit! + SURPLUS_MATCH_COUNT;
      if (limit !== undefined && isFinished) break;
      const roundSize =
        limit === undefined ? ROUND_SIZES.max : Math.min(ROUND_SIZES.max, Math.max(ROUND_SIZES.first, start));
      const round = candidates.slice(start, start + roundSize);
      const unseenIds = round.filter((id) => !seenIds.has(id));
      for (const [position, alignment] of (await this.#alignImages(example, unseenIds)).entries())
        if (alignment) matches.set(unseenIds[position], alignment);
      const last = round.findLastIndex((id) => seenIds.has(id) || matches.has(id));
      if (last >= 0) lastSuccess = start + last;
      start += round.length;
      if (limit === undefined) this.options.onProgress?.(start, candidates.length);
    }
    return matches;
  }

  async #alignImages(example: Uint8Array, ids: number[]): Promise<(Alignment | undefined)[]> {
    if (ids.length === 0) return [];
    const { load, workerPool } = this.snapshot.dependencies;
    const { background = false } = this.options;
    // A feature may be a view of a much larger buffer, all of which would be sent to the thread.
    const features = (await load(keypointMeasure, ids, background)).map(
      (feature) => feature && new Uint8Array(feature),
    );
    const batches = splitIntoBatches(features, Math.ceil(ids.length / workerPool.threads));
    const align = (targets: (Uint8Array | null)[]): Promise<(Alignment | undefined)[]> =>
      workerPool.run(keypointTasks, 'alignTargets', { example, targets }, background);
    return (await Promise.all([...batches].map(align))).flat();
  }
}
