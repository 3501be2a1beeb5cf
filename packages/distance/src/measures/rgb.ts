import { colourHistogram, HISTOGRAM_LENGTH } from '../features/colour-histogram.js';
import { floatsFeature } from '../features/floats.js';
import { defineMeasure } from '../base/measure.js';
import { metricOptions, vectorDistance } from '../metrics/metric.js';

export const rgb = defineMeasure({
  name: 'rgb',
  summary: 'For matching by colour alone, wherever it is in the image. A fast baseline of colour histograms.',
  options: metricOptions,
  create: (options) =>
    vectorDistance('rgb', floatsFeature('rgb/1', colourHistogram), HISTOGRAM_LENGTH, options),
});
