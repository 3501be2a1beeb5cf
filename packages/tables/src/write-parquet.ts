/** Writes tables and vectors as Apache Parquet. */
import { ByteWriter, ParquetWriter, type SchemaElement } from 'hyparquet-writer';

export type ParquetType = 'text' | 'number' | 'texts' | 'floats';

/** A row group is encoded without yielding to the event loop, so it is small. */
const ROW_GROUP_VALUES = 2 ** 16;

function createSchema(columns: readonly (readonly [name: string, type: ParquetType])[]): SchemaElement[] {
  const elements = columns.flatMap(([name, type]): SchemaElement[] => {
    const value: Omit<SchemaElement, 'name'> = type.startsWith('text')
      ? { type: 'BYTE_ARRAY', converted_type: 'UTF8', repetition_type: 'REQUIRED' }
      : { type: type === 'floats' ? 'FLOAT' : 'DOUBLE', repetition_type: 'REQUIRED' };
    if (type === 'text' || type === 'number') return [{ name, ...value }];
    return [
      { name, converted_type: 'LIST', repetition_type: 'REQUIRED', num_children: 1 },
      { name: 'list', repetition_type: 'REPEATED', num_children: 1 },
      { name: 'element', ...value },
    ];
  });
  return [{ name: 'schema', num_children: columns.length }, ...elements];
}

export async function writeParquetTable(
  columns: readonly (readonly [name: string, type: ParquetType])[],
  rows: readonly (readonly unknown[])[],
): Promise<Uint8Array> {
  const output = new ByteWriter();
  const writer = new ParquetWriter({ writer: output, schema: createSchema(columns) });
  await writer.write({
    columnData: columns.map(([name], column) => ({ name, data: rows.map((row) => row[column]) })),
  });
  await writer.finish();
  return output.getBytes().slice();
}

/** Streams the columns `file` and `embedding`, a list of 32-bit floats. */
export async function* streamParquetVectors(
  batches: AsyncIterable<readonly { key: string; vector: Float32Array }[]>,
): AsyncGenerator<Uint8Array> {
  const output = new ByteWriter();
  const schema = createSchema([
    ['file', 'text'],
    ['embedding', 'floats'],
  ]);
  const writer = new ParquetWriter({ writer: output, schema, codec: 'UNCOMPRESSED', statistics: false });
  // Resetting `index` empties the buffer and keeps the file offset, as the library's own file writer does.
  const takeBytes = (): Uint8Array => {
    const bytes = output.getBytes().slice();
    output.index = 0;
    return bytes;
  };
  for await (const batch of batches) {
    await writer.write({
      columnData: [
        { name: 'file', data: batch.map(({ key }) => key) },
        { name: 'embedding', data: batch.map(({ vector }) => Array.from(vector)), encoding: 'PLAIN' },
      ],
      rowGroupSize: Math.ceil(ROW_GROUP_VALUES / batch[0].vector.length),
    });
    yield takeBytes();
  }
  await writer.finish();
  yield takeBytes();
}
