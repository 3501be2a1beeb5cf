/** Computes and stores the vectors that an encoder's set lacks. */
import { KolmoError } from '@kolmo/core';
import type { Raster, VectorEncoder } from '@kolmo/distance';
import { decodeEncoderInput, encodeImages } from '@kolmo/imaging';
import type { Collection } from '../../generated/prisma/client.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { getView } from '../collections/view.js';
import { requireSetEncoder } from '../features/vector-encoders.js';
import { storeVectors, type VectorSet } from '../features/vector-repository.js';
import type { Change } from '../images/change.js';
import { decodeOriginal } from '../images/originals.js';
import { readHashes, readUnencodedImages } from './repository.js';

export type EncodingServices = Needs<'analyser' | 'backgroundAnalyser' | 'db' | 'storage' | 'uploads'>;

export interface EncodedBatch {
  readonly vectors: { imageId: number; hash: string; vector: Float32Array }[];
  readonly failures: { key: string; reason: string; isEncoderError: boolean }[];
}

/** If a batch fails, each image is tried alone, so that one image cannot keep the others from their vectors. */
async function encodeEach(
  encoder: VectorEncoder,
  rasters: Raster[],
  background: boolean,
): Promise<(Float32Array | KolmoError)[]> {
  try {
    return await encodeImages(encoder, rasters, background);
  } catch (error) {
    if (!(error instanceof KolmoError && error.code === 'ENCODER_FAILED')) throw error;
    if (rasters.length === 1) return [error];
    const outcomes: (Float32Array | KolmoError)[] = [];
    for (const raster of rasters) outcomes.push(...(await encodeEach(encoder, [raster], background)));
    return outcomes;
  }
}

/** Encodes those of `ids` that have no vector in `set`. */
export async function encodeBatch(
  services: EncodingServices,
  collection: Collection,
  set: VectorSet,
  ids: readonly number[],
  background: boolean,
): Promise<EncodedBatch> {
  const encoder = requireSetEncoder(set);
  const analyser = background ? services.backgroundAnalyser : services.analyser;
  const images = await readUnencodedImages(services.db, set, ids);
  const batch: EncodedBatch = { vectors: [], failures: [] };
  const rasters = await Promise.all(
    images.map(async (image) => {
      try {
        const raster = await decodeOriginal(services, image, (source) =>
          decodeEncoderInput(analyser, encoder, source, getView(collection)),
        );
        if (raster) return raster;
        throw new KolmoError('UNREADABLE_FILE', 'The file is gone or has changed.');
      } catch (error) {
        if (!(error instanceof KolmoError)) throw error;
        batch.failures.push({ key: image.key, reason: error.message, isEncoderError: false });
      }
    }),
  );
  const outcomes = await encodeEach(
    encoder,
    rasters.filter((raster) => !!raster),
    background,
  );
  images
    .filter((_, index) => rasters[index])
    .forEach(({ id, key, hash }, index) => {
      const outcome = outcomes[index];
      if (outcome instanceof KolmoError)
        batch.failures.push({ key, reason: outcome.message, isEncoderError: true });
      else batch.vectors.push({ imageId: id, hash, vector: outcome });
    });
  return batch;
}

/** Stores nothing for a set that has been deleted, or for an image whose content has changed since it was encoded. */
export async function storeBatch(change: Change, set: VectorSet, { vectors }: EncodedBatch): Promise<void> {
  if ((await change.tx.vectorSet.count({ where: { id: set.id } })) === 0) return;
  const hashes = await readHashes(
    change.tx,
    vectors.map(({ imageId }) => imageId),
  );
  await storeVectors(
    change,
    set,
    vectors.filter(({ imageId, hash }) => hashes.get(imageId) === hash),
  );
}
