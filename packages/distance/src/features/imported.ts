import { KolmoError } from '@kolmo/core/errors';
import type { VectorFeature } from '../base/measure.js';

/** Sums of larger values would overflow a 32-bit float. */
const MAX_MAGNITUDE = 1e30;

export const DEFAULT_VECTOR_SET = 'default';

/** The value of an option that may name a vector set, when it names none. */
export const NO_VECTOR_SET = 'none';

/** Returns `vector`, or throws if it is empty or a value is NaN or too large. */
export function checkVector(vector: Float32Array): Float32Array {
  if (vector.length === 0) throw new KolmoError('INVALID_VECTOR', 'A vector needs at least one value.');
  for (let index = 0; index < vector.length; index++) {
    if (Math.abs(vector[index]) <= MAX_MAGNITUDE) continue;
    throw new KolmoError(
      'INVALID_VECTOR',
      `Value ${index + 1} of a vector is ${vector[index]}. Use numbers between -${MAX_MAGNITUDE} and ${MAX_MAGNITUDE}.`,
    );
  }
  return vector;
}

/** A feature made from an image's vector in the set `vectors`. */
export function importedFeature(
  key: string,
  encode: (vector: Float32Array) => Uint8Array,
  vectors = DEFAULT_VECTOR_SET,
): VectorFeature {
  return { input: 'vector', key, vectors, extract: (vector) => encode(checkVector(vector)) };
}

export function checkLengths(one: number, other: number): void {
  if (one !== other) {
    throw new KolmoError(
      'INVALID_VECTOR',
      `Vectors of different lengths cannot be compared: one has ${one} values and another has ${other}. ` +
        'Import vectors of one length.',
    );
  }
}
