import { binaryPatterns, PATTERNS_LENGTH } from '../features/binary-patterns.js';
import { floatsFeature } from '../features/floats.js';
import { defineMeasure } from '../base/measure.js';
import { metricOptions, vectorDistance } from '../metrics/metric.js';

export const lbp = defineMeasure({
  name: 'lbp',
  summary:
    'For texture and coarse layout when colour should not count. Local binary patterns; try metric=mp.',
  options: metricOptions,
  create: (options) =>
    vectorDistance('lbp', floatsFeature('lbp/1', binaryPatterns), PATTERNS_LENGTH, options),
});
