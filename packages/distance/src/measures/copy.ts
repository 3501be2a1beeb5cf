import { COPY_DISTANCE, copyDistance } from '../copy/distance.js';
import { fingerprint } from '../copy/fingerprint.js';
import { defineMeasure } from '../base/measure.js';

/** `copy` tells copies from other images and nothing else, so its verdicts are `COPY` and `WEAK`. */
function scoreCopyDistance(distance: number): number {
  return distance <= COPY_DISTANCE
    ? 1 - (0.05 * distance) / COPY_DISTANCE
    : (0.49 * COPY_DISTANCE) / distance;
}

export const copy = defineMeasure({
  name: 'copy',
  summary:
    'For finding copies of one image, also resized, cropped, framed, rotated or mirrored. 0.15 or less means a copy or a close variant.',
  options: {},
  create: () => ({
    feature: fingerprint,
    symmetric: true,
    pairMicroseconds: 900,
    scoreDistance: scoreCopyDistance,
    open: (features) => ({
      distances: (query, rows) => Float64Array.from(rows, (row) => copyDistance(query, features[row])),
    }),
  }),
});
