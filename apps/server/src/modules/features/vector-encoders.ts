import { KolmoError } from '@kolmo/core';
import type { VectorEncoder } from '@kolmo/distance';
import { encoders } from '@kolmo/distance/measure-files';
import type { VectorSet } from './vector-repository.js';

export function requireEncoder(name: string): VectorEncoder {
  const encoder = encoders.get(name);
  if (encoder) return encoder;
  throw new KolmoError(
    'UNKNOWN_ENCODER',
    `No measure file of this process declares the encoder "${name}". Start every server and worker with --measure-file.`,
  );
}

/** The encoder that computes `set`, which must have one. Throws unless it is the version that made the stored vectors. */
export function requireSetEncoder({
  name,
  encoder: encoderName,
  encoderVersion,
  dimensions,
}: VectorSet): VectorEncoder {
  const encoder = requireEncoder(encoderName!);
  if (encoder.version === encoderVersion && encoder.dimensions === dimensions) return encoder;
  throw new KolmoError(
    'ENCODER_CHANGED',
    `Set "${name}" holds vectors of version "${encoderVersion}" of encoder "${encoder.name}", which is now at version "${encoder.version}". Create a new set, or declare version: "${encoderVersion}" if the vectors are the same.`,
  );
}
