/**
 * The quantised forms of a vector, and the kernel that reads them.
 *
 * A record is 4 words (tag, step, error, sum of squared integers) and then one signed byte per value. A query is 4
 * doubles (step, error, sum of squared integers, padding) and then one 16-bit integer per value. In both, `error` is the
 * distance from the vector to its quantised form, so by the triangle inequality it bounds the error of any distance.
 */
import { Kernel } from '@kolmo/distance';
import { wasm, type Exports } from '../generated/records.js';

/** A summary is a vector's coordinates on `AXIS_COUNT` orthonormal axes, then the length of the remainder. */
export const SUMMARY_LENGTH = 64;
export const AXIS_COUNT = SUMMARY_LENGTH - 1;

/** A hit of the kernel's `scan` is a tag, a distance and its error. */
export const HIT_LENGTH = 3;

export const MAX_RECORD_CODE = 127;

export function getPaddedLength(dimensions: number): number {
  return 16 * Math.ceil(dimensions / 16);
}

export function getRecordBytes(length: number): number {
  return 16 + length;
}

export function getQueryBytes(length: number): number {
  return 32 + 2 * length;
}

/** The largest integer of a query whose dot product with any record fits 32 bits. */
export function getMaxQueryCode(length: number): number {
  return Math.min(32_000, Math.floor(2 ** 31 / (MAX_RECORD_CODE + 1) / length));
}

export const SUMMARY_BYTES = getRecordBytes(SUMMARY_LENGTH);

export type RecordKernel = Kernel<Exports>;

let threadKernel: RecordKernel | undefined;

/**
 * Runs `work` on this thread's kernel. V8 reserves gigabytes of address space for every WebAssembly memory, so records
 * are stored in plain arrays and copied into this one memory as they are scanned.
 */
export function withKernel<Result>(work: (kernel: RecordKernel) => Result): Result {
  const kernel = (threadKernel ??= new Kernel<Exports>(wasm));
  return kernel.scoped(() => work(kernel));
}
