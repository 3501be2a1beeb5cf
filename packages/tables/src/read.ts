import { KolmoError } from '@kolmo/core';
import { runInWorker } from './run-in-worker.js';
import type { TextOptions } from './open-table.js';
import { sniffContainer } from './formats.js';
import type { LabelFile } from './label-file.js';
import { MAX_BINARY_VECTOR_BYTES, MAX_LABEL_FILE_BYTES, MAX_VECTOR_TEXT_BYTES } from './limits.js';
import type { LabelFileOptions } from './parse-labels.js';
import type { ParsedVectors } from './vector-table.js';

/** Refuses a file by its size and its first `SIGNATURE_BYTES`, so that a caller need not load one that is too large. */
export function checkTableSize(kind: 'labels' | 'vectors', size: number, signature?: Uint8Array): void {
  const ofVectors = signature && sniffContainer(signature) ? MAX_BINARY_VECTOR_BYTES : MAX_VECTOR_TEXT_BYTES;
  const limit = kind === 'labels' ? MAX_LABEL_FILE_BYTES : ofVectors;
  if (size <= limit) return;
  throw new KolmoError(
    'LIMIT_EXCEEDED',
    `The file is larger than ${limit / 1e6} MB. Split it into smaller ones.`,
  );
}

interface TransferOptions {
  /** The caller no longer needs `bytes`, so they may be detached instead of copied to the parser's thread. */
  consumesBytes?: boolean;
}

function getTransferList({ buffer, length }: Uint8Array, { consumesBytes }: TransferOptions): ArrayBuffer[] {
  return consumesBytes && buffer instanceof ArrayBuffer && length === buffer.byteLength ? [buffer] : [];
}

/** Reads labels or judgements from CSV, TSV, XLSX, JSON, JSON Lines, Parquet or TREC qrels, or an annotation tool's export. */
export async function readLabelFile(
  bytes: Uint8Array,
  options: LabelFileOptions & TransferOptions = {},
): Promise<LabelFile> {
  checkTableSize('labels', bytes.length);
  return runInWorker('labels', [bytes, options], getTransferList(bytes, options));
}

/** Reads vectors from NPY, NPZ or Parquet, or from a table with a label or file name in each row. */
export async function readVectorTable(
  bytes: Uint8Array,
  options: TextOptions & TransferOptions = {},
): Promise<ParsedVectors> {
  checkTableSize('vectors', bytes.length, bytes);
  return runInWorker('vectors', [bytes, options], getTransferList(bytes, options));
}

/** Reads names or labels, one on each line of a text or in a one-dimensional NPY array. */
export async function readList(bytes: Uint8Array, options: TextOptions = {}): Promise<string[]> {
  checkTableSize('labels', bytes.length);
  return (await runInWorker('list', [bytes, options])).list;
}

/** A view of one row's values, without a copy. */
export function getVector({ values, dimensions }: ParsedVectors, row: number): Float32Array {
  return values.subarray(row * dimensions, (row + 1) * dimensions);
}
