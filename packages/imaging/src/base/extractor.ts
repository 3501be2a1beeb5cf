import {
  detailMeasure,
  fidelityMeasure,
  miniature,
  parseMeasure,
  type Feature,
  type Measure,
} from '@kolmo/distance';
import { exampleKeypointFeature } from '@kolmo/distance/keypoints';

/** What an `Analyser` needs of a measure. The spec crosses to the decoder, which resolves it to the feature. */
export type Extractor = Pick<Measure, 'spec' | 'feature'>;

/** A feature that no measure uses, so its spec is its key. */
export const miniatureExtractor: Extractor = { spec: miniature.key, feature: miniature };

/** The image's samples as a lossless TIFF. A decoder writes it, since no raster has them. */
export const tiffExtractor: Extractor = {
  spec: 'tiff-file',
  feature: { input: 'hash', key: 'tiff-file', extract: () => new Uint8Array() },
};

const PIXELS_PREFIX = 'encoder-input/';

/** The RGB bytes of the image, resized to a square of this `side`. */
export function createPixelExtractor(side: number): Extractor {
  const key = PIXELS_PREFIX + side;
  return { spec: key, feature: { input: 'raster', key, size: side, extract: ({ data }) => data } };
}

export function resolveFeature(spec: string): Feature {
  if (spec === exampleKeypointFeature.key) return exampleKeypointFeature;
  if (spec.startsWith(PIXELS_PREFIX))
    return createPixelExtractor(Number(spec.slice(PIXELS_PREFIX.length))).feature;
  const unregistered = [miniatureExtractor, tiffExtractor, detailMeasure, fidelityMeasure].find(
    (extractor) => extractor.spec === spec,
  );
  return (unregistered ?? parseMeasure(spec)).feature;
}
