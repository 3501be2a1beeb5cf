/** Implements the `Ranker` of `@kolmo/evaluation` structurally, so that neither package imports the other. */
import { KolmoError, TimeSlicer, type RankerInput } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import type { Measure } from '@kolmo/distance';
import { createFoldTunings, getFold, type TuningFactory } from './cross-validation.js';
import type { Example } from './features/example.js';
import type { FeatureLoader } from './features/loader.js';
import { pairsPerQuery, scansExactly } from './ranking/plan.js';
import type { QueryBatch, Ranking, Rankings } from './ranking/query.js';
import { SearchIndex } from './search-index.js';

export class EvaluationRanker {
  readonly countPairs = pairsPerQuery;
  readonly #workerPool: WorkerPool;
  readonly #load: FeatureLoader;
  readonly #createTuning?: TuningFactory;

  /** `load` receives the ids of `imageIds`. With `createTuning`, a learned measure is cross-validated. */
  constructor(workerPool: WorkerPool, load: FeatureLoader, createTuning?: TuningFactory) {
    this.#createTuning = createTuning;
    this.#workerPool = workerPool;
    this.#load = load;
  }

  isExact(measure: Measure, gallerySize: number, exact: boolean): boolean {
    return !measure.diffuses && (exact || scansExactly(measure, gallerySize));
  }

  /** Indexes the gallery alone, so the queries of a split affect neither its projection nor its statistics. */
  async openRankings(
    input: RankerInput,
  ): Promise<(measure: Measure, first: number, end: number) => AsyncIterable<Ranking>> {
    const { imageIds, gallery, split, includeQuery, exact, signal } = input;
    const load: FeatureLoader = (measure, ids) =>
      this.#load(
        measure,
        ids.map((id) => imageIds[id - 1]),
        true,
      );
    const createExternalExample = (id: number, hash: string): Example => ({
      hash,
      async feature(measure) {
        const [bytes] = await load(measure, [id], true);
        if (bytes) return bytes;
        throw new KolmoError(
          'NO_FEATURE',
          `The query has nothing that measure "${measure.spec}" can compare.`,
        );
      },
    });
    const foldTunings = this.#createTuning && createFoldTunings(this.#createTuning, gallery, input.getLabels);
    const queries = await new TimeSlicer(signal).map(input.queries, ({ id, hash, exclude }) => ({
      example: split ? createExternalExample(id, hash) : { id },
      exclude,
    }));
    const index = await SearchIndex.open({ workerPool: this.#workerPool, load, entries: gallery });
    // All query ranges of a measure use one batch, which caches features and pairwise distances.
    let batch: { spec: string; rankings: Rankings } | undefined;
    return (measure, first, end) => {
      const getTunedQueries = (): QueryBatch['queries'] =>
        queries.map((query, index) => ({
          ...query,
          tuning: foldTunings?.[getFold(input.queries[index].hash)],
        }));
      if (batch?.spec !== measure.spec)
        batch = {
          spec: measure.spec,
          rankings: index.rankAll({
            measure,
            queries: measure.learned ? getTunedQueries() : queries,
            includeQuery,
            exact,
            signal,
          }),
        };
      return batch.rankings.between(first, end);
    };
  }
}
