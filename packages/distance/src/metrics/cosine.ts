/** 1 − x·y / (‖x‖ ‖y‖), computed as ½‖x̂ − ŷ‖² of the unit vectors, which is exactly 0 for equal ones. */
import { unpackFloats } from '../features/floats.js';
import { checkLengths } from '../features/imported.js';
import type { Scanner } from '../base/measure.js';
import { minkowskiScanner } from './minkowski.js';

/** The unit vector, with one more dimension. A vector of zeros points along that one, at right angles to all others. */
export function toDirection(values: Float32Array): Float32Array {
  const unit = new Float32Array(values.length + 1);
  let squares = 0;
  for (let index = 0; index < values.length; index++) squares += values[index] * values[index];
  const length = Math.sqrt(squares);
  if (length === 0) unit[values.length] = 1;
  else for (let index = 0; index < values.length; index++) unit[index] = values[index] / length;
  return unit;
}

export function cosineScanner(features: readonly Uint8Array[]): Scanner {
  function direction(feature: Uint8Array): Uint8Array {
    checkLengths(feature.length / 4, (features.at(0) ?? feature).length / 4);
    return new Uint8Array(toDirection(unpackFloats(feature)).buffer);
  }

  const euclidean = minkowskiScanner(features.map(direction), 2);
  return {
    distances: (query, rows) =>
      euclidean.distances(direction(query), rows).map((chord) => (chord * chord) / 2),
  };
}
