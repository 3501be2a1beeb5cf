import type { Measure } from '@kolmo/distance';
import type { Hits } from '@kolmo/index';

export interface WorkOptions {
  /** Runs at low priority, behind queries that someone waits for. */
  readonly background?: boolean;
  readonly signal?: AbortSignal;
  readonly onProgress?: (done: number, total: number) => void;
}

/** An example within one query. It loads each of its features once. */
export interface QueryExample {
  /** Undefined for an external example. */
  readonly id?: number;
  loadFeature(measure: Measure): Promise<Uint8Array>;
}

export interface RerankedHits extends Hits {
  /** Those of the first hits, as far as ordering them computed distances. */
  readonly distances: Float64Array;
  /** How many candidates were omitted because they have no feature. */
  readonly unmeasuredCount: number;
}

/**
 * Orders retrieved images by something that the index does not hold, such as a measure's features. A re-ranking that
 * needs only the indexed vectors, such as diffusion, is a `ShortlistScorer` instead, and runs in the index's task.
 */
export interface Reranker {
  /** The best `limit` of `ids`. Ties keep the order of `ids`. */
  rerankHits(examples: readonly QueryExample[], ids: Uint32Array, limit: number): Promise<RerankedHits>;
}
