import { splitIntoBatches } from '@kolmo/core';
import { getBatchSize, type Feature, type Measure } from '@kolmo/distance';
import { Analyser, type Analysis, type Refusal, type Source, type View, viewKey } from '@kolmo/imaging';
import type { Extraction, FeatureList, FeatureStore } from '@kolmo/search/features';
import { type CacheDirectory, cacheName } from './directory.js';
import { SegmentStore } from './segment-store.js';

/** The features of one directory's images under one view: computed on workers, and kept in the cache. */
export class FeatureCache implements FeatureStore {
  readonly analyser = new Analyser();
  /** How many images this run had to decode. */
  decodedCount = 0;
  private readonly stores = new Map<string, SegmentStore>();

  constructor(
    readonly directory: CacheDirectory,
    readonly view: View | undefined,
    /** Sets apart the caches of one directory whose images differ, as whole files and tiles do. */
    private readonly variant: unknown,
  ) {}

  /** The name in the cache of something that depends on these images. */
  name(kind: string, ...parts: unknown[]): string {
    return `${kind}-${cacheName(viewKey(this.view), this.variant, ...parts)}`;
  }

  getSegments(feature: Feature): SegmentStore {
    return this.stores.getOrInsertComputed(
      feature.key,
      () =>
        new SegmentStore(
          this.directory,
          this.name('features', feature.key),
          getBatchSize(feature, MAX_BATCH_SIZE),
        ),
    );
  }

  readFeatures(feature: Feature, hashes: readonly string[]): Promise<FeatureList> {
    return Promise.resolve(this.getSegments(feature).get(hashes));
  }

  writeFeatures(kinds: readonly Feature[], extractions: readonly Extraction[]): Promise<void> {
    for (const [index, kind] of kinds.entries())
      this.getSegments(kind).put(new Map(extractions.map(({ hash, features }) => [hash, features[index]])));
    return Promise.resolve();
  }

  /** Decodes `sources`, and passes the features of those that are images to `write`. */
  async analyseSources(
    sources: readonly Source[],
    measures: readonly Measure[],
    onProgress: (count: number) => void,
    write: FeatureStore['writeFeatures'] = (kinds, extractions) => this.writeFeatures(kinds, extractions),
  ): Promise<(Analysis | Refusal)[]> {
    const results = await this.analyser.analyseAll(sources, measures, this.view, onProgress);
    await write(
      measures.map(({ feature }) => feature),
      results.filter((result) => 'hash' in result),
    );
    if (measures.length > 0) this.decodedCount += sources.length;
    return results;
  }

  async close(live: ReadonlySet<string>): Promise<void> {
    await this.analyser.close();
    for (const store of this.stores.values()) store.compact(live);
  }
}

/** The images between two writes to the cache, which is the most that a killed run loses. */
const MAX_BATCH_SIZE = 256;

export function splitIntoDecodeBatches<Item>(
  items: readonly Item[],
  measures: readonly Measure[],
  imagesPerItem = 1,
): Iterable<Item[]> {
  const imageCount = Math.min(
    MAX_BATCH_SIZE,
    ...measures.map(({ feature }) => getBatchSize(feature, MAX_BATCH_SIZE)),
  );
  return splitIntoBatches(items, Math.ceil(imageCount / Math.min(imagesPerItem, 4)));
}
