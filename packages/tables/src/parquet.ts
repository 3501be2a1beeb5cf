/** Apache Parquet, read one row group at a time. */
import { brotliDecompressSync, gunzipSync, zstdDecompressSync } from 'node:zlib';
import { KolmoError } from '@kolmo/core';
import {
  type Compressors,
  type FileMetaData,
  parquetMetadata,
  parquetReadObjects,
  parquetSchema,
  type SchemaTree,
} from 'hyparquet';
import { escapeText, type TableCell } from './cells.js';
import { createTable, createTableError, type Table, type TableRow } from './table.js';

export interface ParquetColumn {
  readonly name: string;
  readonly isList: boolean;
  readonly isNumeric: boolean;
}

const COMPRESSORS: Compressors = {
  GZIP: (input, maxOutputLength) => gunzipSync(input, { maxOutputLength }),
  ZSTD: (input, maxOutputLength) => zstdDecompressSync(input, { maxOutputLength }),
  BROTLI: (input, maxOutputLength) => brotliDecompressSync(input, { maxOutputLength }),
};

function toParquetError(error: unknown): KolmoError {
  if (error instanceof KolmoError) return error;
  return createTableError(
    `The Parquet file cannot be read (${(error as Error).message}). Write it again, uncompressed or with Snappy, gzip, Brotli or Zstandard.`,
  );
}

/** Undefined for a column of structures or maps. */
function describeColumn(column: SchemaTree): ParquetColumn | undefined {
  let leaf = column;
  while (leaf.children.length === 1) [leaf] = leaf.children;
  if (leaf.children.length > 0) return undefined;
  const { type = '', logical_type: logicalType } = leaf.element;
  return {
    name: column.element.name,
    isList: leaf !== column || leaf.element.repetition_type === 'REPEATED',
    isNumeric: /^(FLOAT|DOUBLE|INT32|INT64)$/.test(type) || logicalType?.type === 'FLOAT16',
  };
}

/** pandas stores an unnamed index as a column, which holds row numbers or names. */
function getHeaderName({ name, isNumeric }: ParquetColumn): string {
  if (!/^__index_level_\d+__$/.test(name)) return name;
  return isNumeric ? 'index' : 'name';
}

function toText(value: unknown): string {
  return value instanceof Date ? value.toJSON() : String((value as string | number | null) ?? '');
}

export class ParquetFile {
  readonly columns: readonly ParquetColumn[];
  readonly rowCount: number;
  readonly #file: ArrayBuffer;
  readonly #metadata: FileMetaData;

  constructor(bytes: Uint8Array) {
    const isWholeBuffer = bytes.length === bytes.buffer.byteLength;
    this.#file = (isWholeBuffer ? bytes : new Uint8Array(bytes)).buffer as ArrayBuffer;
    try {
      this.#metadata = parquetMetadata(this.#file);
      this.columns = parquetSchema(this.#metadata).children.flatMap((column) => describeColumn(column) ?? []);
      this.rowCount = this.#metadata.row_groups.reduce((sum, { num_rows: count }) => sum + Number(count), 0);
    } catch (error) {
      throw toParquetError(error);
    }
  }

  /** Visits each row of `columns`, unless they unpack to more than `maxBytes`. `line` counts from 1. */
  async forEachRow(
    columns: readonly ParquetColumn[],
    maxBytes: number,
    visit: (row: Record<string, unknown>, line: number) => void,
  ): Promise<void> {
    const [file, metadata, names] = [this.#file, this.#metadata, columns.map(({ name }) => name)];
    try {
      // Dictionary and run-length encodings can store any number of values in a few bytes.
      const byteCount = metadata.row_groups
        .flatMap((group) => group.columns.flatMap(({ meta_data: chunk }) => chunk ?? []))
        .filter((chunk) => names.includes(chunk.path_in_schema[0]))
        .reduce(
          (sum, chunk) => sum + Math.max(Number(chunk.total_uncompressed_size), 4 * Number(chunk.num_values)),
          0,
        );
      if (Math.max(byteCount, this.rowCount) > maxBytes)
        throw new KolmoError(
          'LIMIT_EXCEEDED',
          `The Parquet file unpacks to more than ${maxBytes / 1e6} MB. Split it into smaller ones.`,
        );
      let rowStart = 0;
      for (const group of metadata.row_groups) {
        const rowEnd = rowStart + Number(group.num_rows);
        const options = { file, metadata, columns: names, rowStart, rowEnd, compressors: COMPRESSORS };
        const rows = rowEnd > rowStart ? await parquetReadObjects(options) : [];
        if (rows.length !== rowEnd - rowStart) throw new Error('a row group has the wrong length');
        for (const row of rows) visit(row, ++rowStart);
      }
    } catch (error) {
      throw toParquetError(error);
    }
  }

  async readTable(columns: readonly ParquetColumn[], maxBytes: number): Promise<Table> {
    const toCell = (value: unknown): TableCell =>
      Array.isArray(value) ? value.map(toText) : escapeText(toText(value));
    const rows: TableRow[] = [{ line: 0, cells: columns.map(getHeaderName) }];
    await this.forEachRow(columns, maxBytes, (row, line) =>
      rows.push({ line, cells: columns.map(({ name }) => toCell(row[name])) }),
    );
    return createTable(rows);
  }
}
