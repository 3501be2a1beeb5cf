import { createMatrix, type Matrix } from '@kolmo/core/math';
import { EMBEDDING_FIELD, readNoveltyAt, SKETCH_BYTES, type Sketches } from './sketch.js';

/**
 * Quantised vectors as a strided view, so that an index can pass a million of them to a thread without a copy.
 * Read it with `selectVectors`.
 */
export interface VectorList {
  readonly values: Int8Array;
  readonly dimensions: number;
  /** The offset in `values` of each vector. */
  readonly offsets: Uint32Array;
}

/** The embeddings of `rows` of `sketches`, without a copy, and their novelties. */
export function listRowVectors(
  sketches: Sketches,
  rows: Uint32Array,
): { vectors: VectorList; novelties: Float32Array } {
  const { offset, dimensions } = EMBEDDING_FIELD;
  const [offsets, novelties] = [new Uint32Array(rows.length), new Float32Array(rows.length)];
  for (let index = 0; index < rows.length; index++) {
    offsets[index] = rows[index] * SKETCH_BYTES + offset;
    novelties[index] = readNoveltyAt(sketches, rows[index] * SKETCH_BYTES);
  }
  return { vectors: { values: sketches, dimensions, offsets }, novelties };
}

/** The same for single sketches. */
export function listSketches(sketches: readonly Sketches[]): ReturnType<typeof listRowVectors> {
  const joined = new Int8Array(sketches.length * SKETCH_BYTES);
  sketches.forEach((sketch, row) => joined.set(sketch, row * SKETCH_BYTES));
  return listRowVectors(joined, Uint32Array.from(sketches.keys()));
}

/** Stacks quantised vectors as rows of unit length. */
export function toUnitVectors(vectors: readonly Int8Array[], dimensions: number): Matrix {
  const matrix = createMatrix(vectors.length, dimensions);
  const { values, stride } = matrix;
  for (let row = 0; row < vectors.length; row++) {
    const vector = vectors[row];
    let squareSum = 0;
    for (let column = 0; column < dimensions; column++) squareSum += vector[column] * vector[column];
    const factor = 1 / (Math.sqrt(squareSum) || 1);
    for (let column = 0; column < dimensions; column++)
      values[row * stride + column] = vector[column] * factor;
  }
  return matrix;
}

/** The vectors at `positions`, as rows of unit length. */
export function selectVectors(
  { values, dimensions, offsets }: VectorList,
  positions: readonly number[],
): Matrix {
  const vectors = positions.map((position) =>
    values.subarray(offsets[position], offsets[position] + dimensions),
  );
  return toUnitVectors(vectors, dimensions);
}
