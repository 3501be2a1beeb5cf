/**
 * What m_p and HDDD know of a collection: in each dimension its range, its standard deviation, and the cuts
 * between bins that hold equal shares of it. Equal shares, unlike equal widths, lose nothing to an outlier or to
 * values that crowd near zero, and a count of bins is then a count of values.
 */
import { packFloats, unpackFloats } from '../features/floats.js';
import { checkLengths } from '../features/imported.js';

export interface Distribution {
  readonly dimensions: number;
  readonly bins: number;
  readonly least: Float32Array;
  readonly greatest: Float32Array;
  readonly deviations: Float32Array;
  /** `bins` − 1 rising values for each dimension. */
  readonly cuts: Float32Array;
}

/** Everything is taken from sorted columns, so the order of the population does not matter. */
export function fitDistribution(population: readonly Uint8Array[], mostBins: number): Uint8Array {
  const vectors = population.map(unpackFloats);
  const count = vectors.length;
  const dimensions = vectors.at(0)?.length ?? 0;
  for (const vector of vectors) checkLengths(vector.length, dimensions);
  const bins = Math.max(1, Math.min(mostBins, count));
  const floats = new Float32Array(2 + dimensions * (bins + 2));
  floats.set([dimensions, bins]);
  const { least, greatest, deviations, cuts } = layOut(floats);
  const column = new Float32Array(count);
  for (let dimension = 0; dimension < dimensions; dimension++) {
    for (let row = 0; row < count; row++) column[row] = vectors[row][dimension];
    column.sort();
    least[dimension] = column[0];
    greatest[dimension] = column[count - 1];
    deviations[dimension] = standardDeviation(column);
    for (let cut = 1; cut < bins; cut++) {
      const above = Math.round((cut * count) / bins);
      cuts[dimension * (bins - 1) + cut - 1] = (column[above - 1] + column[above]) / 2;
    }
  }
  return packFloats(floats);
}

export function readDistribution(statistics: Uint8Array): Distribution {
  return layOut(unpackFloats(statistics));
}

function layOut(floats: Float32Array): Distribution {
  const [dimensions, bins] = floats;
  const [least, greatest, deviations] = [0, 1, 2].map((part) =>
    floats.subarray(2 + part * dimensions, 2 + (part + 1) * dimensions),
  );
  return { dimensions, bins, least, greatest, deviations, cuts: floats.subarray(2 + 3 * dimensions) };
}

function standardDeviation(values: Float32Array): number {
  let sum = 0;
  let squares = 0;
  for (let at = 0; at < values.length; at++) sum += values[at];
  for (let at = 0; at < values.length; at++) squares += (values[at] - sum / values.length) ** 2;
  return Math.sqrt(squares / values.length);
}
