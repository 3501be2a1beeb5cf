import { createHash } from 'node:crypto';
import { KolmoError } from '@kolmo/core';
import { PREFIX_SIGNATURE_KEYS, unpackFloats, type Measure, type VectorFeature } from '@kolmo/distance';
import type { EvaluationImage } from '@kolmo/evaluation';
import { loadFeatures, usesSignature, type FeatureLoader, type FeatureSource } from '@kolmo/search';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { getView } from '../collections/view.js';
import { createFeatureSource } from '../features/features.js';
import { readVectors } from '../features/vector-repository.js';
import { readFilesByHash, readVectorDigests } from './feature-repository.js';
import type { Run } from './run.js';

function createMissingImageError({ spec }: Measure, { name }: EvaluationImage): KolmoError {
  return new KolmoError(
    'UNREADABLE_FILE',
    `Measure "${spec}" needs the picture "${name}", which is gone or has changed. Put it back and retry, or delete it from the collection and repeat the run.`,
  );
}

/**
 * Loads features by the content that a run recorded, so an image or a vector that has been replaced since cannot
 * stand in for it. One that is gone fails the run, which would otherwise score something it did not record.
 * `images` are in the order of their positions.
 */
export function createRunFeatureLoader(
  services: Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads'>,
  run: Run,
  images: readonly EvaluationImage[],
): FeatureLoader {
  const { db } = services;
  const positions = new Map(images.map(({ id }, position) => [id, position]));
  const source = createFeatureSource(services, getView(run), true);

  const loadVectors = async (
    feature: VectorFeature,
    requested: readonly EvaluationImage[],
  ): Promise<(Uint8Array | null)[]> => {
    const digests = await readVectorDigests(
      db,
      run,
      feature.vectors,
      requested.map(({ id }) => positions.get(id)!),
    );
    const vectors = await readVectors(db, feature.vectors, [...digests.keys()]);
    return requested.map(({ id, name }) => {
      if (!digests.has(id)) return null;
      const vector = vectors.get(id);
      if (vector && createHash('sha256').update(vector).digest('hex') === digests.get(id))
        return feature.extract(unpackFloats(vector));
      throw new KolmoError(
        'VECTOR_CHANGED',
        `The vector of "${name}" is gone or has changed since the run was started. Put it back and retry, or repeat the run.`,
      );
    });
  };

  const recordedSource: FeatureSource<EvaluationImage> = {
    store: source.store,
    loadVectors,
    async extractFeatures(measure, requested, write) {
      const originals = await readFilesByHash(
        db,
        run,
        requested.map(({ hash }) => hash),
      );
      await source.extractFeatures(measure, originals, write);
    },
  };

  return async (measure, ids) => {
    const requested = ids.map((id) => images[positions.get(id)!]);
    const features = await loadFeatures(recordedSource, measure, requested);
    // An image whose file was offline at an upgrade keeps its earlier signature, as it does in the index.
    for (const key of usesSignature(measure) && features.includes(null) ? PREFIX_SIGNATURE_KEYS : []) {
      const earlier = await source.store.readFeatures(
        { ...measure.feature, key },
        requested.map(({ hash }) => hash),
      );
      earlier.forEach((signature, index) => (features[index] ??= signature));
    }
    if (measure.feature.input === 'raster' && features.includes(null))
      throw createMissingImageError(measure, requested[features.indexOf(null)]);
    return features;
  };
}
