import type { RasterFeature } from '../base/measure.js';
import { detectKeypoints } from './detect.js';
import { encodeKeypoints } from './encode.js';
import { RECORD_BYTES, type KeypointSet } from './format.js';
import type { Extent } from './polygon.js';

/** An image of up to `BASE_PIXELS` stores `BASE_COUNT` keypoints, and a larger one more, so that its parts are found. */
const BASE_COUNT = 480;
const BASE_PIXELS = 512 * 512;
const GROWTH_EXPONENT = 0.85;
/** A smaller image is enlarged first. */
const MIN_PIXELS = 200 * 200;
/** Well above the 2,700 neighbourhoods of the largest raster, so that those of low contrast get keypoints too. */
const MAX_EXAMPLE_COUNT = 5000;
const EXAMPLE_DENSITY = 2.5;

export function getStoredCount({ width, height }: Extent): number {
  return Math.round(BASE_COUNT * Math.max(1, (width * height) / BASE_PIXELS) ** GROWTH_EXPONENT);
}

function getExampleCount(image: Extent): number {
  return Math.min(MAX_EXAMPLE_COUNT, Math.round(EXAMPLE_DENSITY * getStoredCount(image)));
}

/** Whether the image had more keypoints than were described. */
export function isTruncated(image: KeypointSet): boolean {
  return [getStoredCount(image), getExampleCount(image)].includes(image.frames.length);
}

export const keypointFeature: RasterFeature = {
  input: 'raster',
  key: 'keypoints/1',
  size: 'screen',
  estimatedBytes: 4 * BASE_COUNT * RECORD_BYTES,
  extract: (raster) =>
    encodeKeypoints(
      raster,
      detectKeypoints(raster, {
        maxCount: getStoredCount(raster),
        rankPenalty: 3,
        minPixels: MIN_PIXELS,
        minPeakRatio: 1,
      }),
    ),
};

/** For an example that is not stored. It costs no memory later, so it is described more densely. */
export const exampleKeypointFeature: RasterFeature = {
  ...keypointFeature,
  key: 'example-keypoints/1',
  extract(raster) {
    const maxCount = getExampleCount(raster);
    return encodeKeypoints(
      raster,
      detectKeypoints(raster, { maxCount, rankPenalty: 12, minPixels: MIN_PIXELS, minPeakRatio: 0.85 }),
    );
  },
};
