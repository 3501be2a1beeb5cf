import { gaborEnergies, GABOR_LENGTH } from '../features/gabor-energies.js';
import { floatsFeature } from '../features/floats.js';
import { defineMeasure } from '../base/measure.js';
import { metricOptions, vectorDistance } from '../metrics/metric.js';

export const gabor = defineMeasure({
  name: 'gabor',
  summary:
    'For the direction and scale of a texture when colour should not count. A fast baseline of Gabor filters.',
  options: metricOptions,
  create: (options) =>
    vectorDistance('gabor', floatsFeature('gabor/1', gaborEnergies), GABOR_LENGTH, options),
});
