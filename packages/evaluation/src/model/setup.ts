export interface EvaluationImage {
  /** The caller's id, as its feature loader knows it. */
  readonly id: number;
  readonly name: string;
  /** The content hash, in hexadecimal. */
  readonly hash: string;
  readonly labels: readonly string[];
  /** The specimen, scene or source picture that the image shows. See `Protocol.excludeGroup`. */
  readonly group?: string | null;
}

/** Images that are all relevant to each of the group's queries. */
export interface QueryGroup {
  readonly name: string;
  readonly members: readonly number[];
  /** Left out, every member is a query. */
  readonly queries?: readonly number[];
}

export interface Judgement {
  readonly query: number;
  readonly image: number;
  /** The gain in nDCG. Zero or less means not relevant, as does no judgement. */
  readonly grade: number;
}

export type Relevance =
  /** At least one label in common. With one label an image, that is the same class. */
  | { readonly relevance: 'label' }
  /** The same set of labels. */
  | { readonly relevance: 'class' }
  | { readonly relevance: 'groups'; readonly groups: readonly QueryGroup[] }
  /** Every metric but nDCG counts a grade of `minGrade` or more as relevant; by default, any above zero. */
  | {
      readonly relevance: 'judgements';
      readonly judgements: readonly Judgement[];
      readonly minGrade?: number;
    };

export type GroundTruth = Relevance & {
  /** How many labels or judgements came from where, as in `{ typed: 120, suggested: 30 }`. */
  readonly origins?: Readonly<Record<string, number>>;
};

export interface Protocol {
  /** Keeps a query in its own results, where it counts as relevant. */
  readonly includeQuery?: boolean;
  /** Takes the images of a query's `group` out of its results. */
  readonly excludeGroup?: boolean;
  /** Takes files equal to a query out of its results. A split always does. */
  readonly excludeCopies?: boolean;
  /** Ranks unlabelled images too, as not relevant. Query groups and judgements always rank every image. */
  readonly distractors?: boolean;
  /** Only these images may be queries. */
  readonly queries?: readonly number[];
  /** Takes the queries out of the gallery: a seeded share of each class, or the images with these ids. */
  readonly split?: number | readonly number[];
  /** Sets of images, by id, that are edited copies of each other. A split keeps each on one side, like equal files. */
  readonly copySets?: readonly (readonly number[])[];
  /** One of two halves of the queries, so that options are chosen on some and reported on the others. */
  readonly half?: 'tuning' | 'test';
  /** At most this many queries, drawn by the seed. */
  readonly sample?: number;
}

/** The preprocessing of the images: working size in pixels a side, mode and intensity window. */
export interface ViewRecord {
  size: number;
  mode: 'whole' | 'patches';
  window: readonly [low: number, high: number] | null;
  /** Absent if all channels are read. */
  channels?: readonly number[];
}

/** All that an evaluation's figures depend on, apart from the measures. */
export interface Setup {
  readonly images: readonly EvaluationImage[];
  /** By default, at least one label in common. */
  readonly truth?: GroundTruth;
  readonly protocol?: Protocol;
  /** By default, those of 4, 8 and 20 that the gallery is large enough for. */
  readonly cutoffs?: readonly number[];
  readonly seed?: number;
  /** Scores the exact scan where a query would re-rank a shortlist. */
  readonly exact?: boolean;
  /** How many results of each query the report keeps. At least the largest cut-off; by default 20. */
  readonly depth?: number;
  /** The view under which the caller extracts features, for the reports. Omit it where there are no pixels. */
  readonly view?: Partial<ViewRecord>;
  readonly signal?: AbortSignal;
}

export const DEFAULT_CUTOFFS: readonly number[] = [4, 8, 20];
export const DEFAULT_SEED = 1;
export const DEFAULT_DEPTH = 20;
