// @kolmo/evaluation makes this, and @kolmo/search reads it. Neither may import the other.

/** All that a ranker learns of an evaluation. It gets no names. Ids count from 1, in order of content hash. */
export interface RankerInput {
  /** `imageIds[id - 1]` is the `EvaluationImage.id` of the image with that id. */
  readonly imageIds: readonly number[];
  readonly gallery: readonly { id: number; hash: string }[];
  /** `exclude` lists the gallery ids that the query's ranking must omit. */
  readonly queries: readonly { id: number; hash: string; exclude: readonly number[] }[];
  /** Only for cross-validating a `learned` measure, which must not see a query's labels when it ranks for that query. */
  readonly getLabels: (id: number) => readonly string[];
  /** Whether the queries are outside the gallery. */
  readonly split: boolean;
  readonly includeQuery: boolean;
  readonly exact: boolean;
  readonly signal?: AbortSignal;
}
