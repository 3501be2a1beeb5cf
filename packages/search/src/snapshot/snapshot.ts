import { parseMeasure, type Measure } from '@kolmo/distance';
import type { IndexReader, ShortlistScorer } from '@kolmo/index';
import type { IndexDependencies, SketchSpace } from '../encoder/sketch-space.js';
import type { DistanceScale } from '../scoring/verdict.js';
import { FeatureTables, type FeatureTable } from './feature-tables.js';
import { PromiseCache } from './promise-cache.js';

/** A collection at one moment. It owns the results that are valid until the next write. */
export class Snapshot {
  readonly reader: IndexReader;
  readonly featureTables: FeatureTables;
  /** The scorers of tunings by their keys. They are valid until the projection changes. */
  readonly scorers: PromiseCache<ShortlistScorer>;
  /** By measure spec. They are valid until the projection changes, or features change without their images. */
  readonly distanceScales: PromiseCache<DistanceScale | undefined>;
  readonly #caches = new Map<string, PromiseCache<unknown>>();

  /** It inherits from `previous` what a write does not invalidate. */
  constructor(
    readonly dependencies: IndexDependencies,
    readonly space: SketchSpace,
    previous?: Partial<Pick<Snapshot, 'featureTables' | 'scorers' | 'distanceScales'>>,
  ) {
    this.reader = space.index.openReader();
    this.featureTables = previous?.featureTables ?? new FeatureTables(dependencies.load);
    this.scorers = previous?.scorers ?? new PromiseCache(8);
    this.distanceScales = previous?.distanceScales ?? new PromiseCache(32);
  }

  /** This snapshot's cache `name`, which holds its latest `maxCount` results. Each name has one type of value. */
  getCache<Value>(name: string, maxCount: number): PromiseCache<Value> {
    return this.#caches.getOrInsertComputed(name, () => new PromiseCache(maxCount)) as PromiseCache<Value>;
  }

  /** Call it for images whose vectors were written. It costs no pass over the collection. */
  invalidateVectors(ids: readonly number[]): void {
    this.#caches.delete('feature tables');
    if (this.featureTables.invalidateVectors(ids, this.reader.size))
      this.distanceScales.deleteWhere((spec) => parseMeasure(spec).feature.input === 'vector');
  }

  getFeatureTable(measure: Measure, background?: boolean): Promise<FeatureTable | undefined> {
    return this.featureTables.getTable(measure, this.reader, this.getCache('feature tables', 8), background);
  }
}
