import { computeMean } from '@kolmo/core/math';
import {
  AXIS_COUNT,
  getMaxQueryCode,
  getPaddedLength,
  getQueryBytes,
  getRecordBytes,
  MAX_RECORD_CODE,
  SUMMARY_BYTES,
  SUMMARY_LENGTH,
  withKernel,
  type RecordKernel,
} from './records.js';

/** Maps vectors to codes. One that was fitted to other vectors makes an exhaustive search slower, but not wrong. */
export interface Codebook {
  readonly dimensions: number;
  /** Padded with zeros, as is each axis. */
  readonly mean: Float32Array;
  /** `SUMMARY_LENGTH` rows. They are orthonormal or zero, and the last is zero. */
  readonly axes: Float32Array;
  /** A summary record for each partition, tagged with its index. */
  readonly centroids: Uint8Array;
}

/** A query vector in the two forms that the kernel scans with. */
export interface EncodedQuery {
  readonly summary: Uint8Array;
  readonly vector: Uint8Array;
}

/** A summary's last value is the root of a difference of squares, and so has this error relative to the vector's length. */
const SUMMARY_RELATIVE_ERROR = 3e-3;

const MAX_SUMMARY_QUERY_CODE = getMaxQueryCode(SUMMARY_LENGTH);

/** A code is a summary record and then a vector record, both tagged with the index of the vector's partition. */
export function getCodeBytes({ mean }: Codebook): number {
  return SUMMARY_BYTES + getRecordBytes(mean.length);
}

/** Applies a codebook within one scope of the kernel. */
class Projector {
  /** The addresses of the last vector, centred, and of its summary. */
  readonly values: number;
  readonly summary: number;
  summaryError = 0;
  readonly #mean: number;
  readonly #axes: number;
  readonly #length: number;

  constructor(
    private readonly kernel: RecordKernel,
    { mean, axes }: Pick<Codebook, 'mean' | 'axes'>,
  ) {
    this.#length = mean.length;
    this.#mean = kernel.put(mean);
    this.#axes = kernel.put(axes);
    this.values = kernel.zeroed(mean.byteLength);
    this.summary = kernel.allocate(4 * SUMMARY_LENGTH);
  }

  projectVector(vector: Float32Array): void {
    const { kernel, values, summary } = this;
    const { subtract, project, sumSquares } = kernel.exports;
    kernel.view(Float32Array, values, vector.length).set(vector);
    subtract(values, this.#mean, this.#length);
    project(values, this.#length, this.#axes, SUMMARY_LENGTH, summary);
    const squares = sumSquares(values, this.#length);
    const remainder = Math.sqrt(Math.max(0, squares - sumSquares(summary, SUMMARY_LENGTH)));
    kernel.view(Float32Array, summary, SUMMARY_LENGTH)[AXIS_COUNT] = remainder;
    this.summaryError = SUMMARY_RELATIVE_ERROR * Math.sqrt(squares);
  }
}

export function encodeVectors(codebook: Codebook, vectors: readonly Float32Array[]): Int8Array {
  const { length } = codebook.mean;
  const codeBytes = getCodeBytes(codebook);
  return withKernel((kernel) => {
    const { quantise, pack, findNearest } = kernel.exports;
    const projector = new Projector(kernel, codebook);
    const centroids = kernel.put(codebook.centroids);
    const query = kernel.allocate(getQueryBytes(Math.max(length, SUMMARY_LENGTH)));
    const codes = kernel.allocate(vectors.length * codeBytes);
    vectors.forEach((vector, index) => {
      projector.projectVector(vector);
      quantise(projector.summary, SUMMARY_LENGTH, MAX_RECORD_CODE, projector.summaryError, query);
      const partition = findNearest(centroids, codebook.centroids.length / SUMMARY_BYTES, query);
      pack(query, SUMMARY_LENGTH, partition, codes + index * codeBytes);
      quantise(projector.values, length, MAX_RECORD_CODE, 0, query);
      pack(query, length, partition, codes + index * codeBytes + SUMMARY_BYTES);
    });
    return kernel.view(Int8Array, codes, vectors.length * codeBytes).slice();
  });
}

export function encodeQuery(codebook: Codebook, vector: Float32Array): EncodedQuery {
  return withKernel((kernel) => {
    const projector = new Projector(kernel, codebook);
    projector.projectVector(vector);
    const quantiseQuery = (values: number, length: number, inputError: number): Uint8Array => {
      const query = kernel.allocate(getQueryBytes(length));
      kernel.exports.quantise(values, length, getMaxQueryCode(length), inputError, query);
      return kernel.view(Uint8Array, query, getQueryBytes(length)).slice();
    };
    return {
      summary: quantiseQuery(projector.summary, SUMMARY_LENGTH, projector.summaryError),
      vector: quantiseQuery(projector.values, codebook.mean.length, 0),
    };
  });
}

const K_MEANS_ITERATIONS = 5;

/** Lloyd's k-means on the summaries of `sample`, starting from its first `count` vectors. */
function fitCentroids(
  kernel: RecordKernel,
  projector: Projector,
  sample: readonly Float32Array[],
  count: number,
): Uint8Array {
  const { quantise, pack, findNearest } = kernel.exports;
  const queryBytes = getQueryBytes(SUMMARY_LENGTH);
  const queries = kernel.allocate(sample.length * queryBytes);
  const [centroids, scratch] = [kernel.allocate(count * SUMMARY_BYTES), kernel.allocate(queryBytes)];
  const summary = kernel.view(Float32Array, projector.summary, SUMMARY_LENGTH);
  const summaries = sample.map((vector, index) => {
    projector.projectVector(vector);
    quantise(projector.summary, SUMMARY_LENGTH, MAX_SUMMARY_QUERY_CODE, 0, queries + index * queryBytes);
    return summary.slice();
  });
  const writeCentroid = (values: ArrayLike<number>, partition: number): void => {
    summary.set(values);
    quantise(projector.summary, SUMMARY_LENGTH, MAX_RECORD_CODE, 0, scratch);
    pack(scratch, SUMMARY_LENGTH, partition, centroids + partition * SUMMARY_BYTES);
  };
  summaries.slice(0, count).forEach(writeCentroid);
  for (let iteration = 0; iteration < K_MEANS_ITERATIONS; iteration++) {
    const clusters = Map.groupBy(summaries, (_, index) =>
      findNearest(centroids, count, queries + index * queryBytes),
    );
    for (const [partition, members] of clusters)
      writeCentroid(computeMean(members, SUMMARY_LENGTH), partition);
  }
  return kernel.view(Uint8Array, centroids, count * SUMMARY_BYTES).slice();
}

/** `sample` is in random order and has at least `partitionCount` vectors. `axes` are at most `AXIS_COUNT` orthonormal vectors. */
export function fitCodebook(
  sample: readonly Float32Array[],
  { mean, axes }: { mean: Float32Array; axes: readonly Float32Array[] },
  partitionCount: number,
): Codebook {
  const length = getPaddedLength(mean.length);
  const padded = { mean: new Float32Array(length), axes: new Float32Array(SUMMARY_LENGTH * length) };
  padded.mean.set(mean);
  axes.forEach((axis, index) => padded.axes.set(axis, index * length));
  const centroids = withKernel((kernel) =>
    fitCentroids(kernel, new Projector(kernel, padded), sample, partitionCount),
  );
  return { dimensions: mean.length, ...padded, centroids };
}
