/**
 * A sketch has two fields, each a vector of at most unit length in signed bytes. A field's last two bytes hold
 * half its squared length, so that one dot product with a query's weights gives q·x − |x|²/2, which orders by
 * Euclidean distance despite the rounding.
 */
import { dot } from '@kolmo/core/math';

export interface SketchField {
  readonly offset: number;
  readonly dimensions: number;
}

/** What `auto` ranks by. */
export const EMBEDDING_FIELD: SketchField = { offset: 0, dimensions: 94 };

/** The symbol counts alone. It preselects for `context`, which weighs things that `auto` has learned to ignore. */
export const COUNTS_FIELD: SketchField = { offset: 96, dimensions: 29 };

/** The last byte says how unlike the collection the image is, in steps of `NOVELTY_STEP`. No scan reads it. */
const NOVELTY_OFFSET = 127;
const NOVELTY_STEP = 1 / 16;

export const FIELDS = { embedding: EMBEDDING_FIELD, counts: COUNTS_FIELD };
export type FieldName = keyof typeof FIELDS;

/** One or more concatenated sketches. Outside this package the bytes are opaque. */
export type Sketches = Int8Array;

export const SKETCH_BYTES = 128;
const UNIT = 127;

export function writeField(
  { offset, dimensions }: SketchField,
  vector: Float32Array,
  sketch: Int8Array,
): void {
  const values = sketch.subarray(offset, offset + dimensions);
  for (let index = 0; index < vector.length; index++) values[index] = Math.round(vector[index] * UNIT);
  const half = dot(values, values) >> 1;
  sketch.set([half >> 7, half & 127], offset + dimensions);
}

/** Quantises the vectors of each image, which have at most unit length. Null gives the zero sketch. */
export function encodeSketches(
  images: readonly ((Record<FieldName, Float32Array> & { novelty?: number }) | null)[],
): Sketches {
  const sketches = new Int8Array(images.length * SKETCH_BYTES);
  images.forEach((vectors, row) => {
    if (!vectors) return;
    writeField(EMBEDDING_FIELD, vectors.embedding, getSketch(sketches, row));
    writeField(COUNTS_FIELD, vectors.counts, getSketch(sketches, row));
    getSketch(sketches, row)[NOVELTY_OFFSET] = Math.min(
      UNIT,
      Math.round((vectors.novelty ?? 0) / NOVELTY_STEP),
    );
  });
  return sketches;
}

/** The novelty of the sketch that starts at `offset` in `sketches`. */
export function readNoveltyAt(sketches: Sketches, offset: number): number {
  return sketches[offset + NOVELTY_OFFSET] * NOVELTY_STEP;
}

export function readNovelty(sketch: Sketches): number {
  return readNoveltyAt(sketch, 0);
}

export function readField({ offset, dimensions }: SketchField, sketch: Int8Array): Float32Array {
  const vector = new Float32Array(dimensions);
  for (let index = 0; index < dimensions; index++) vector[index] = sketch[offset + index] / UNIT;
  return vector;
}

/** A weight for each byte of a sketch from `offset` on. */
export interface ScanWeights {
  readonly offset: number;
  readonly values: Int16Array;
}

/** Weights are this much finer than a sketch's steps, so that few scores tie. */
export const WEIGHT_SCALE = 256;

/** The weights under which the sketches nearest to a vector score highest. */
export function buildScanWeights({ offset }: SketchField, vector: Float32Array): ScanWeights {
  // The kernel reads whole runs of 32 bytes.
  const values = new Int16Array(Math.ceil((vector.length + 2) / 32) * 32);
  for (let index = 0; index < vector.length; index++)
    values[index] = Math.round(vector[index] * UNIT * WEIGHT_SCALE);
  values.set([-128 * WEIGHT_SCALE, -WEIGHT_SCALE], vector.length);
  return { offset, values };
}

/** The query vector of `ScanWeights`, as a sketch. */
export function toSketchUnits({ offset, values }: ScanWeights): Int8Array {
  const sketch = new Int8Array(SKETCH_BYTES);
  for (let index = 0; index < values.length - 2; index++)
    sketch[offset + index] = Math.round(values[index] / WEIGHT_SCALE);
  return sketch;
}

/** The score of a unit vector whose cosine to the query vector is `cosine`. */
export function cosineToScore(cosine: number): number {
  return Math.round(WEIGHT_SCALE * UNIT * UNIT * (cosine - 0.5));
}

/** The inverse of `cosineToScore`. */
export function scoreToCosine(score: number): number {
  return score / (WEIGHT_SCALE * UNIT * UNIT) + 0.5;
}

export function getSketch(sketches: Int8Array, row: number): Int8Array {
  return sketches.subarray(row * SKETCH_BYTES, (row + 1) * SKETCH_BYTES);
}
