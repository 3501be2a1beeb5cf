/** The vectors that an encoder computes for a directory's images. They are cached like other features. */
import { splitIntoBatches } from '@kolmo/core';
import { createVectorMeasure, packFloats, unpackFloats, type VectorEncoder } from '@kolmo/distance';
import { decodeEncoderInput, encodeImages, type Analyser, type Source, type View } from '@kolmo/imaging';
import { Progress } from '../terminal/progress.js';
import type { ImageDirectory } from './directory.js';

export async function encodeSources(
  analyser: Analyser,
  encoder: VectorEncoder,
  sources: readonly Source[],
  view: View = {},
): Promise<Float32Array[]> {
  const rasters = await Promise.all(
    sources.map((source) => decodeEncoderInput(analyser, encoder, source, view)),
  );
  return encodeImages(encoder, rasters);
}

/** Encodes the images that the cache lacks, and returns a function that reads the vectors of image ids. */
export async function encodeDirectory(
  { images, cache }: ImageDirectory,
  encoder: VectorEncoder,
): Promise<(ids: readonly number[]) => Promise<(Float32Array | null)[]>> {
  const { name, version, dimensions, imageSize } = encoder;
  const key = `encoder ${name} ${version} ${dimensions} ${imageSize}`;
  const kind = { ...createVectorMeasure(name).feature, key };
  const readVectors = async (ids: readonly number[]): Promise<(Float32Array | null)[]> => {
    const features = await cache.readFeatures(
      kind,
      ids.map((id) => images[id - 1].hash),
    );
    return features.map((bytes) => bytes && unpackFloats(bytes));
  };
  const cached = await readVectors(images.map(({ id }) => id));
  const missing = images.filter((_, index) => !cached[index]);
  await Progress.during(`Encoding images with ${name}`, missing.length, async (progress) => {
    for (const batch of splitIntoBatches(missing, 4 * encoder.batchSize)) {
      const vectors = await encodeSources(
        cache.analyser,
        encoder,
        batch.map(({ source }) => source),
        cache.view,
      );
      const extractions = batch.map(({ hash }, index) => ({ hash, features: [packFloats(vectors[index])] }));
      await cache.writeFeatures([kind], extractions);
      progress.advance(batch.length);
    }
  });
  return readVectors;
}
