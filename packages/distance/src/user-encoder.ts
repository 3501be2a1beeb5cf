/** Validates an encoder that a measure file declares. An encoder computes a vector set from images, and perhaps texts. */
import { KolmoError } from '@kolmo/core/errors';
import { VECTOR_METRICS, type VectorMetric } from './base/measure.js';
import { IDENTIFIER } from './base/options.js';
import type { Raster } from './base/raster.js';

type Vectors = readonly ArrayLike<number>[];

/** A loaded model. Each function returns one vector per input, in order. */
export interface EncoderModel {
  encodeImages(images: Raster[]): Promise<Vectors> | Vectors;
  encodeTexts?(texts: string[]): Promise<Vectors> | Vectors;
}

/** The value of `encoder` in a measure file. */
export interface EncoderDeclaration {
  readonly dimensions: number;
  /** Images are resized to a square of this side. */
  readonly imageSize: number;
  readonly metric?: VectorMetric;
  readonly batchSize?: number;
  /** For `loadModel`, and for each batch. */
  readonly timeoutSeconds?: number;
  /** Vectors of different versions are never mixed. By default it is a hash of the file. */
  readonly version?: string;
  loadModel(): Promise<EncoderModel> | EncoderModel;
}

export interface VectorEncoder extends Required<EncoderDeclaration> {
  readonly name: string;
  readonly file: string;
  /** A hash of the file. */
  readonly revision: string;
}

const INTEGER_RANGES = { dimensions: [1, 65_536], imageSize: [8, 1024], batchSize: [1, 256] } as const;
const MAX_TIMEOUT_SECONDS = 3600;

export function parseEncoder(exported: object, file: string, revision: string): VectorEncoder {
  const { name, encoder } = exported as { name: string; encoder: unknown };
  const defaults = { metric: 'cosine', batchSize: 16, timeoutSeconds: 60, version: revision } as const;
  const declared = { ...defaults, ...(Object(encoder) as EncoderDeclaration) };
  const check = (isValid: boolean, expected: string): void => {
    if (!isValid) throw new KolmoError('INVALID_MEASURE', `The encoder in ${file} needs ${expected}.`);
  };
  check(typeof name === 'string' && IDENTIFIER.test(name), 'a "name" of lower-case letters, digits, - and _');
  for (const [key, [min, max]] of Object.entries(INTEGER_RANGES)) {
    const value = declared[key as keyof typeof INTEGER_RANGES];
    check(
      Number.isInteger(value) && value >= min && value <= max,
      `"${key}", an integer from ${min} to ${max}`,
    );
  }
  const { metric, timeoutSeconds, version } = declared;
  check(VECTOR_METRICS.includes(metric), `the "metric" ${VECTOR_METRICS.join(' or ')}`);
  check(
    timeoutSeconds > 0 && timeoutSeconds <= MAX_TIMEOUT_SECONDS,
    `"timeoutSeconds" above 0 and at most ${MAX_TIMEOUT_SECONDS}`,
  );
  check(typeof version === 'string', 'a string as its "version"');
  check(typeof declared.loadModel === 'function', 'a function "loadModel"');
  return { ...declared, name, file, revision };
}
