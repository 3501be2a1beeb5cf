import type { Feature } from '../base/measure.js';

const BATCH_BYTES = 32 * 2 ** 20;

/** How many of these features to extract or load at once: `maxCount`, or fewer if they are large. */
export function getBatchSize(feature: Feature, maxCount: number): number {
  const bytes = (feature.input === 'raster' && feature.estimatedBytes) || 1;
  return Math.max(1, Math.min(maxCount, Math.floor(BATCH_BYTES / bytes)));
}
