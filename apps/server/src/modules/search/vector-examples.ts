/** The examples of a search under a measure that reads a vector set. */
import { KolmoError } from '@kolmo/core';
import { getVectorSetName, type Measure, type VectorEncoder, type VectorFeature } from '@kolmo/distance';
import { decodeEncoderInput, encodeImages, encodeText, type Source, type View } from '@kolmo/imaging';
import { extractExample, type Example } from '@kolmo/search';
import { invalidInput } from '../../platform/common/errors.js';
import { checkLimit, LIMITS } from '../../platform/common/limits.js';
import type { Needs } from '../../platform/dependencies/dependencies.js';
import { requireSetEncoder } from '../features/vector-encoders.js';
import { checkDimensions, parseVector, toBytes, type VectorSet } from '../features/vector-repository.js';
import { computeSha256 } from '../images/originals.js';

export interface VectorContext {
  readonly services: Needs<'analyser'>;
  readonly view: View;
  readonly measure: Measure;
  /** The set that `measure` reads, if it exists. */
  readonly vectorSet?: VectorSet;
}

function requireVectorFeature({ spec, feature }: Measure, exampleKind: string): VectorFeature {
  if (feature.input === 'vector') return feature;
  throw invalidInput(
    `Measure "${spec}" compares pictures. To search by a ${exampleKind}, pass the measure "vector" or "vector:set=NAME".`,
  );
}

function getEncoder({ measure, vectorSet }: VectorContext, exampleKind: string): VectorEncoder {
  if (vectorSet?.encoder) return requireSetEncoder(vectorSet);
  throw new KolmoError(
    'NEEDS_VECTORS',
    `Measure "${measure.spec}" needs a vector for the ${exampleKind}, and set "${getVectorSetName(measure)}" has no encoder to compute one. Search by a key or a vector, or use a set with an encoder.`,
  );
}

export async function createVectorExample(
  { measure, vectorSet }: VectorContext,
  values: ArrayLike<number>,
): Promise<Example> {
  const feature = requireVectorFeature(measure, 'vector');
  const vector = parseVector(values);
  if (vectorSet) checkDimensions(vector.length, vectorSet);
  return {
    hash: await computeSha256(toBytes(vector)),
    feature: () => Promise.resolve(feature.extract(vector)),
  };
}

export async function createTextExample(context: VectorContext, text: string): Promise<Example> {
  requireVectorFeature(context.measure, 'text');
  checkLimit(text.length, LIMITS.exampleTextCharacters, 'characters in a text example');
  if (text.trim() === '') throw invalidInput('The "text" of an example is empty.');
  return createVectorExample(context, await encodeText(getEncoder(context, 'text'), text));
}

/** An image that is not stored, with its vector from the set's encoder. */
export async function createEncodedExample(context: VectorContext, source: Source): Promise<Example> {
  const { services, measure, view } = context;
  const encoder = getEncoder(context, 'uploaded image or region');
  const [vector] = await encodeImages(encoder, [
    await decodeEncoderInput(services.analyser, encoder, source, view),
  ]);
  if (measure.feature.input === 'vector') return createVectorExample(context, vector);
  return extractExample(
    measure,
    (measures) => services.analyser.analyse(source, measures, view),
    toBytes(vector),
  );
}
