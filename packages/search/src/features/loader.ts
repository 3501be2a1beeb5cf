/** Loads the features of stored images: from a `FeatureStore`, or else by decoding, after which they are stored. */
import type { Feature, Measure, VectorFeature } from '@kolmo/distance';

/** Null where an image has no feature, such as one without a vector or with an unreadable file. */
export type FeatureList = (Uint8Array | null)[];

/** Returns `measure.feature` for each of `ids`. An image without it is omitted from that measure's results. */
export type FeatureLoader = (
  measure: Measure,
  ids: readonly number[],
  background: boolean,
) => Promise<FeatureList>;

/** Features by content hash, under one set of preprocessing options: the command line's cache, or PostgreSQL. */
export interface FeatureStore {
  readFeatures(kind: Feature, hashes: readonly string[]): Promise<FeatureList>;
  /** `kinds` lists the features of each extraction, in order. */
  writeFeatures(kinds: readonly Feature[], extractions: readonly Extraction[]): Promise<void>;
}

/** The result of decoding one image: the hash of the bytes that were read, and the requested features in order. */
export interface Extraction {
  readonly hash: string;
  readonly features: readonly Uint8Array[];
}

export interface FeatureOwner {
  readonly hash: string;
  /** The store's answer, if the query that listed the image has joined it. That saves a round trip. */
  readonly storedFeature?: Uint8Array | null;
}

export interface FeatureSource<Image extends FeatureOwner> {
  readonly store: FeatureStore;
  /** Decodes those of `images` that it can, and passes each batch to `write`. It may extract further features. */
  extractFeatures(measure: Measure, images: Image[], write: FeatureStore['writeFeatures']): Promise<void>;
  /** Without it, no image has a vector. */
  loadVectors?(feature: VectorFeature, images: readonly Image[]): Promise<FeatureList>;
}

export async function loadFeatures<Image extends FeatureOwner>(
  source: FeatureSource<Image>,
  measure: Measure,
  images: readonly Image[],
): Promise<FeatureList> {
  const { feature } = measure;
  if (feature.input === 'hash') return images.map(({ hash }) => feature.extract(hash));
  if (feature.input === 'vector') return source.loadVectors?.(feature, images) ?? images.map(() => null);
  const stored = images.every(({ storedFeature }) => storedFeature !== undefined)
    ? images.map(({ storedFeature }) => storedFeature!)
    : await source.store.readFeatures(
        feature,
        images.map(({ hash }) => hash),
      );
  const missing = images.filter((_, index) => !stored[index]);
  if (missing.length === 0) return stored;
  // By the hash of the bytes that were read, so a file that has changed gives no feature to the image it once was.
  const extracted = new Map<string, Uint8Array>();
  await source.extractFeatures(measure, missing, (kinds, extractions) => {
    for (const { hash, features } of extractions)
      extracted.set(hash, features[kinds.findIndex(({ key }) => key === feature.key)]);
    return feature.isTransient ? Promise.resolve() : source.store.writeFeatures(kinds, extractions);
  });
  return images.map(({ hash }, index) => stored[index] ?? extracted.get(hash) ?? null);
}
