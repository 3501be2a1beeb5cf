import type { Options, OptionValues } from './options.js';
import type { Raster, RasterSize } from './raster.js';

/**
 * What a measure keeps of one image. A feature is plain bytes, so that it can be cached and shared between
 * threads. Its `key` names everything that the bytes depend on, with a version, as in `lbp/1`: measures with
 * equal keys share cached features, and a changed extractor takes a new key.
 */
export type Feature = RasterFeature | VectorFeature | IdentityFeature;

export interface RasterFeature {
  readonly input: 'raster';
  readonly key: string;
  /** `screen` and `full` are like `native`, but shrink images to 2²¹ and 8192² pixels. */
  readonly size: RasterSize | 'screen' | 'full';
  /** Set where a feature is too large to store. A loader then extracts it each time. */
  readonly isTransient?: boolean;
  /** Set where a feature can be large. It bounds batches, and a collection's features may then stay out of memory. */
  readonly estimatedBytes?: number;
  /** Whether `extract` should get `Raster.detail` with this raster, if the source is large enough to have any. */
  readonly needsDetail?: (raster: Raster) => boolean;
  /** `contentHash` (hexadecimal) identifies the source file, where the caller knows it. */
  extract(raster: Raster, contentHash?: string): Uint8Array;
}

/** Made from numbers that the user imported for an image. `vectors` names the imported set. */
export interface VectorFeature {
  readonly input: 'vector';
  readonly key: string;
  readonly vectors: string;
  extract(vector: Float32Array): Uint8Array;
}

/** Needs only the image's content hash (in hexadecimal), so nothing is decoded. */
export interface IdentityFeature {
  readonly input: 'hash';
  readonly key: string;
  extract(hash: string): Uint8Array;
}

/** The metrics that a vector set can have, and that its index serves. */
export const VECTOR_METRICS = ['euclidean', 'cosine'] as const;
export type VectorMetric = (typeof VECTOR_METRICS)[number];

/** Measures queries against the features that it was opened on. */
export interface Scanner {
  /** The distance from `query` to each feature that `rows` names by position. */
  distances(query: Uint8Array, rows: Uint32Array): Float64Array;
}

/** A measure with its options applied. Features may arrive at any byte offset and must not be written to. */
export interface Comparison {
  readonly feature: Feature;
  /** Replaces `feature` for an example that is not stored. */
  readonly exampleFeature?: RasterFeature;
  /** Set where the keypoint index retrieves the candidates, and only those that align with the example are results. */
  readonly aligns?: boolean;
  /** Whether d(x, y) = d(y, x) exactly, so that an evaluation computes each pair once. */
  readonly symmetric: boolean;
  /** The rough cost of one pair on one core. It decides between an exact scan and a shortlist. */
  readonly pairMicroseconds: number;
  /** Set where the collection's neighbour graph orders the results, and the distance only describes them. */
  readonly diffuses?: boolean;
  /** Set where the order comes from a tuning, which has seen labels and so may not be scored on them. */
  readonly learned?: boolean;
  /**
   * Set where a distance means the same in every collection: maps it to a score from 0 to 1, in which 0.95 or more is a
   * copy and less than 0.5 is weak. It must not rise with `distance`. Other measures are calibrated on the collection.
   */
  readonly scoreDistance?: (distance: number) => number;
  /** Set where the distance is this metric on a vector set, so that the set's index can retrieve the candidates. */
  readonly vectorMetric?: VectorMetric;
  /** Set where the vector set's own metric applies, if it has one. See `applySetMetric`. */
  readonly usesSetMetric?: boolean;
  /** For a measure that diffuses, a vector set that is one more view of the images. */
  readonly extraVectorSet?: string;
  /** Set where a distance depends on the collection: sums up its features for `open`. */
  readonly fit?: (population: readonly Uint8Array[]) => Uint8Array;
  open(features: readonly Uint8Array[], statistics?: Uint8Array): Scanner | Promise<Scanner>;
}

export interface Measure extends Comparison {
  readonly name: string;
  /** The name with the options that differ from their defaults; `parseMeasure` reads it back. */
  readonly spec: string;
}

export interface MeasureDefinition<Schema extends Options = Options> {
  readonly name: string;
  /** One sentence for help, forms and the reference page. */
  readonly summary: string;
  readonly options: Schema;
  create(options: OptionValues<Schema>): Comparison;
}

export function defineMeasure<Schema extends Options>(
  definition: MeasureDefinition<Schema>,
): MeasureDefinition {
  return definition;
}
