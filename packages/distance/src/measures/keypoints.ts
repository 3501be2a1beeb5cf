import { defineMeasure } from '../base/measure.js';
import { exampleKeypointFeature, keypointFeature } from '../keypoints/features.js';
import { readKeypoints } from '../keypoints/format.js';
import { alignKeypoints } from '../keypoints/verify.js';

/** Only nearly identical pixels agree this well. A filled-in form or the next frame of a burst is further. */
const MAX_COPY_DISTANCE = 0.03;

function scoreDistance(distance: number): number {
  if (distance <= MAX_COPY_DISTANCE) return 1 - distance;
  return distance < 1 ? 0.5 + 0.44 * Math.sqrt(1 - distance) : 0;
}

export const keypoints = defineMeasure({
  name: 'keypoints',
  summary:
    'For finding the source of a crop, a screenshot or a collage, and where it is. It lists verified matches only.',
  options: {},
  create: () => ({
    feature: keypointFeature,
    exampleFeature: exampleKeypointFeature,
    aligns: true,
    symmetric: false,
    pairMicroseconds: 2000,
    scoreDistance,
    open: (features) => ({
      distances(query, rows) {
        const example = readKeypoints(query);
        return Float64Array.from(
          rows,
          (row) => alignKeypoints(example, readKeypoints(features[row]))?.distance ?? 1,
        );
      },
    }),
  }),
});
