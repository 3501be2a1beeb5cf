import { packFloats } from '../features/floats.js';
import { DEFAULT_VECTOR_SET, importedFeature } from '../features/imported.js';
import { defineMeasure, VECTOR_METRICS } from '../base/measure.js';
import { choice, identifier } from '../base/options.js';
import { metricOptions, vectorDistance } from '../metrics/metric.js';

/** A guess for estimates of time: the length of a network's embedding. */
const TYPICAL_LENGTH = 512;

type Metric = typeof metricOptions.metric.default;

export const vector = defineMeasure({
  name: 'vector',
  summary:
    'For searching by vectors that you import, such as the embeddings of a network that recognises objects.',
  options: {
    set: identifier('The vector set', DEFAULT_VECTOR_SET),
    ...metricOptions,
    metric: choice<Metric | 'auto'>(
      "How two vectors are compared (auto is the set's metric, or euclidean if it has none)",
      ['auto', ...(metricOptions.metric.words as Metric[])],
      'auto',
    ),
  },
  create({ set, ...options }) {
    const metric = options.metric === 'auto' ? 'euclidean' : options.metric;
    const feature = importedFeature(
      set === DEFAULT_VECTOR_SET ? 'vector/1' : `vector/1 ${set}`,
      packFloats,
      set,
    );
    return {
      ...vectorDistance('vector', feature, TYPICAL_LENGTH, { ...options, metric }),
      vectorMetric: VECTOR_METRICS.find((indexed) => indexed === metric),
      usesSetMetric: options.metric === 'auto',
    };
  },
});
