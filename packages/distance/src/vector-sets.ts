import type { Measure, VectorMetric } from './base/measure.js';
import { parseMeasure } from './spec.js';

/** The name of the vector set that `measure` reads, if any. */
export function getVectorSetName({ feature, extraVectorSet }: Measure): string | undefined {
  return feature.input === 'vector' ? feature.vectors : extraVectorSet;
}

/** The measure whose feature is the vector of set `name`, as 32-bit floats. */
export function createVectorMeasure(name: string): Measure {
  return parseMeasure(`vector:set=${name}`);
}

/** `measure` under its set's `metric`, unless it names a metric itself. */
export function applySetMetric(measure: Measure, metric: VectorMetric | undefined): Measure {
  if (!measure.usesSetMetric || !metric || metric === measure.vectorMetric) return measure;
  return parseMeasure(`vector:set=${getVectorSetName(measure)},metric=${metric}`);
}
