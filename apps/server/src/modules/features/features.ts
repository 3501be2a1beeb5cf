import { splitIntoBatches } from '@kolmo/core';
import { unpackFloats, type Measure } from '@kolmo/distance';
import {
  inspectionMeasure,
  miniatureExtractor,
  type Extractor,
  type Source,
  type View,
} from '@kolmo/imaging';
import {
  loadFeatures as loadFromSource,
  signatureMeasure,
  usesSignature,
  type FeatureSource,
} from '@kolmo/search';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import {
  createFeatureStore,
  readAnyViewSignatures,
  readFeatureImages,
  readStoredFeatures,
  type FeatureImage,
} from './feature-repository.js';
import { readVectors } from './vector-repository.js';

/** Uploads from a bucket are held in memory while they are decoded. */
const DECODE_BATCH_SIZE = 64;

/** What is extracted together from a source's file. The signature comes first. */
export const FILE_EXTRACTORS: readonly Extractor[] = [
  signatureMeasure,
  miniatureExtractor,
  inspectionMeasure,
];

/**
 * The signatures of stored images, for an index. An image whose file is unavailable gets its signature from another
 * view or an earlier version, so that it stays searchable. A missing image's file is not read: the import that finds it
 * updates the index.
 */
export async function loadSignatures(
  services: Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads'>,
  view: View,
  ids: readonly number[],
  background: boolean,
): Promise<(Uint8Array | null)[]> {
  const signatures: Map<number, Uint8Array | null> = await readStoredFeatures(
    services.db,
    ids,
    signatureMeasure.feature.key,
    view,
  );
  const listMissingIds = (): number[] => ids.filter((id) => !signatures.get(id));
  const newIds = listMissingIds();
  if (newIds.length > 0) {
    const extracted = await loadFeatures(services, view, signatureMeasure, newIds, background, {
      skipMissing: true,
    });
    newIds.forEach((id, index) => signatures.set(id, extracted[index]));
  }
  const missingIds = listMissingIds();
  const substitutes =
    missingIds.length > 0 ? await readAnyViewSignatures(services.db, missingIds) : undefined;
  return ids.map((id) => signatures.get(id) ?? substitutes?.get(id) ?? null);
}

/** For a collection that awaits its rebuild: the stored signatures of the version `signatureKey`, where they exist. */
export async function loadOutdatedSignatures(
  services: Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads'>,
  { view, signatureKey }: { view: View; signatureKey: string },
  ids: readonly number[],
  background: boolean,
): Promise<(Uint8Array | null)[]> {
  const signatures: Map<number, Uint8Array | null> = await readStoredFeatures(
    services.db,
    ids,
    signatureKey,
    view,
  );
  const newIds = ids.filter((id) => !signatures.get(id));
  const loaded = newIds.length > 0 ? await loadSignatures(services, view, newIds, background) : [];
  newIds.forEach((id, index) => signatures.set(id, loaded[index]));
  return ids.map((id) => signatures.get(id) ?? null);
}

/** The features of stored images, computed and cached where they are new. Null where there is no vector or file. */
export async function loadFeatures(
  services: Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads'>,
  view: View,
  measure: Measure,
  ids: readonly number[],
  background: boolean,
  { skipMissing = false } = {},
): Promise<(Uint8Array | null)[]> {
  const { db } = services;
  const { feature } = measure;
  if (feature.input === 'vector') {
    const vectors = await readVectors(db, feature.vectors, ids);
    return ids
      .map((id) => vectors.get(id))
      .map((vector) => (vector ? feature.extract(unpackFloats(vector)) : null));
  }

  const rows = await readFeatureImages(db, ids, { featureKey: feature.key, view, skipMissing });
  const features = await loadFromSource(createFeatureSource(services, view, background), measure, rows);
  const byId = new Map(rows.map(({ id }, index) => [id, features[index]]));
  return ids.map((id) => byId.get(id) ?? null);
}

/** Decodes an image's file in its source directory, or else an upload of the same bytes. */
export function createFeatureSource(
  services: Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads'>,
  view: View,
  background: boolean,
): FeatureSource<FeatureImage> {
  const { db, storage, uploads } = services;
  const analyser = background ? services.backgroundAnalyser : services.analyser;
  const locateFile = ({ path }: FeatureImage): Promise<Source | undefined> =>
    Promise.resolve(path ? { path } : undefined);
  const locateUpload = async ({ hash }: FeatureImage): Promise<Source | undefined> => {
    const path = storage.uploads.getLocalPath?.(hash);
    if (path) return { path, expectedHash: hash };
    const bytes = await uploads.get(hash);
    return bytes && { bytes };
  };
  return {
    store: createFeatureStore(db, view),
    async extractFeatures(measure, images, write) {
      const decodedHashes = new Set<string>();
      for (const batch of splitIntoBatches(
        images.filter(({ isSkipped }) => !isSkipped),
        DECODE_BATCH_SIZE,
      )) {
        for (const locate of [locateFile, locateUpload]) {
          const extractors = locate === locateFile && usesSignature(measure) ? FILE_EXTRACTORS : [measure];
          const sources = await Promise.all(batch.filter(({ hash }) => !decodedHashes.has(hash)).map(locate));
          const outcomes = await analyser.analyseAll(
            sources.filter((source) => !!source),
            extractors,
            view,
          );
          const analyses = outcomes.filter((outcome) => 'hash' in outcome);
          await write(
            extractors.map(({ feature }) => feature),
            analyses,
          );
          for (const { hash } of analyses) decodedHashes.add(hash);
        }
      }
    },
  };
}
