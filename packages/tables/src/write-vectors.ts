import { TimeSlicer } from '@kolmo/core';
import { escapeText } from './cells.js';
import { writeCsv } from './write-csv.js';

export interface KeyedVector {
  readonly key: string;
  readonly vector: Float32Array;
}

/** Nine significant digits identify a 32-bit float. */
const FLOAT_DIGITS = 9;
const BYTE_ORDER_MARK = '\ufeff';

/** Streams a vector table, from which `readVectorTable` reads back exactly these keys and values. */
export async function* writeVectorCsv(
  dimensions: number,
  batches: AsyncIterable<readonly KeyedVector[]>,
): AsyncGenerator<Uint8Array> {
  const timeSlicer = new TimeSlicer();
  const names = Array.from({ length: dimensions }, (_, index) => `v${index + 1}`);
  // Whether any key needs the mark is not known yet.
  yield Buffer.from(BYTE_ORDER_MARK + (await writeCsv([['file', ...names]], timeSlicer)));
  for await (const batch of batches) {
    const rows = await timeSlicer.map(batch, ({ key, vector }) => [
      escapeText(key),
      ...Array.from(vector, (value) => Number(value.toPrecision(FLOAT_DIGITS))),
    ]);
    const text = await writeCsv(rows, timeSlicer);
    yield Buffer.from(text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text);
  }
}

/** Streams the columns `file` and `embedding` as Parquet. No batch may be empty. */
export async function* writeVectorParquet(
  batches: AsyncIterable<readonly KeyedVector[]>,
): AsyncGenerator<Uint8Array> {
  yield* (await import('./write-parquet.js')).streamParquetVectors(batches);
}
