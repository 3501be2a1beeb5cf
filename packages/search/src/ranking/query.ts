import type { Measure } from '@kolmo/distance';
import type { Alignment } from '@kolmo/distance/keypoints';
import type { IdSubset, ShortlistScorer } from '@kolmo/index';
import type { Example } from '../features/example.js';
import type { ExampleRegion } from '../keypoints/verifier.js';
import type { WorkOptions } from '../rerank/reranker.js';
import type { Verdict } from '../scoring/verdict.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import type { VectorSpace } from '../vectors/vector-space.js';

/** Provides the scorer of a `learned` measure. */
export interface Tuning {
  /** The scorer is cached under this key until the projection changes. */
  readonly cacheKey: string;
  fitScorer(snapshot: Snapshot, background?: boolean): Promise<ShortlistScorer>;
}

export interface Query extends WorkOptions {
  readonly like: readonly Example[];
  /** The part of its image that the first of `like` is. Alignments refer to the whole image. */
  readonly region?: ExampleRegion;
  /** Needs a measure that diffuses, and no `maxDistance`. */
  readonly unlike?: readonly Example[];
  /** Ids to leave out of the results, as stored examples are. */
  readonly exclude?: readonly number[];
  readonly measure: Measure;
  /** Required by a `learned` measure. */
  readonly tuning?: Tuning;
  /** The index of the set that a measure with a `vectorMetric` reads. Without it, every vector is loaded and measured. */
  readonly vectorSpace?: VectorSpace;
  readonly first: number;
  readonly after?: string;
  /** Keeps only the matches at this distance or less, and orders them by distance. */
  readonly maxDistance?: number;
  /** Ends the list before the first match with a lower score. */
  readonly minScore?: number;
  /** The ids that pass the caller's filter. */
  readonly within?: IdSubset;
  /** Measures every image, however long that takes. */
  readonly exact?: boolean;
  /** Receives the candidate ids before their distances are known. The last call includes every match of the page. */
  readonly onRanked?: (ids: number[]) => void;
}

export interface Match {
  readonly id: number;
  readonly distance: number;
  /** From 0 to 1. It never rises down a list, also across pages. */
  readonly score: number;
  readonly verdict: Verdict;
  /** Under a measure that aligns. */
  readonly alignment?: Alignment;
}

export interface MatchPage {
  readonly matches: Match[];
  /** Whether every image was measured, so that the order is the measure's own. */
  readonly exact: boolean;
  /** How many candidates were left out because they have no feature, such as an unreadable file or no vector. */
  readonly unmeasuredCount: number;
  readonly hasNextPage: boolean;
  readonly endCursor: string | null;
}

export interface QueryBatch {
  readonly measure: Measure;
  readonly queries: readonly {
    readonly example: Example;
    readonly exclude?: readonly number[];
    /** Required by a `learned` measure. */
    readonly tuning?: Tuning;
  }[];
  readonly includeQuery?: boolean;
  readonly exact?: boolean;
  readonly signal?: AbortSignal;
}

/** All images from the best down. `ties` counts the ranks that only the content hash decided. */
export interface Ranking {
  readonly ids: Uint32Array;
  readonly ties: number;
}

/** The rankings of a batch, in the order of its queries. */
export interface Rankings extends AsyncIterable<Ranking> {
  /** Those of a range of the queries. Ranges share the features and pairs that the batch caches. */
  between(first: number, end: number): AsyncIterable<Ranking>;
}
