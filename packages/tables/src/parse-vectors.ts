import { quoteText, getCellText, type TableCell } from './cells.js';
import { isColumnName } from './columns.js';
import { detectBinaryFormat, sniffContainer } from './formats.js';
import { MAX_BINARY_VECTOR_BYTES } from './limits.js';
import { parseNpy } from './npy.js';
import { type DecimalMark, NumberParser } from './numbers.js';
import { decodeText, openTable, type TextOptions } from './open-table.js';
import { createTableError, countColumns, type TableRow, type Table } from './table.js';
import { parseNpzVectors, parseParquetLists, readMatrix } from './vector-arrays.js';
import { isData, detectVectorLayout, type VectorLayout } from './vector-layout.js';
import { createNonFiniteError, type ParsedVectors } from './vector-table.js';

export async function parseVectors(bytes: Uint8Array, options: TextOptions = {}): Promise<ParsedVectors> {
  const format = await detectBinaryFormat(bytes);
  if (format === 'npy') return readMatrix(parseNpy(bytes));
  if (format === 'npz') return parseNpzVectors(bytes);
  if (format === 'zip')
    throw createTableError('This is a zip archive, and neither NPZ nor XLSX. Unpack it first.');
  if (format === 'parquet') {
    const file = new (await import('./parquet.js')).ParquetFile(bytes);
    return (
      (await parseParquetLists(file)) ??
      parseTableVectors(await file.readTable(file.columns, MAX_BINARY_VECTOR_BYTES))
    );
  }
  const matchesShape = (head: readonly TableRow[]): boolean => head.some(isData);
  return parseTableVectors(
    flattenLists(await openTable(bytes, { matchesShape, isColumn: isColumnName }, options)),
  );
}

/** The names or labels that go with the rows of a matrix: a one-dimensional NPY array, or a text with one on each line. */
export function parseList(bytes: Uint8Array, options: TextOptions = {}): string[] {
  if (sniffContainer(bytes) === 'npy') {
    const array = parseNpy(bytes);
    if (array.shape.slice(1).some((side) => side > 1))
      throw createTableError(`Expected a list, but the array has the shape ${array.shape.join(' × ')}.`);
    return Array.from({ length: array.shape[0] }, (_, row) => String(array.getValue(row, 0)));
  }
  const lines = decodeText(bytes, options).text.split(/[\r\n]+/);
  return lines
    .map((line) => getCellText(line).replace(/^"(.*)"$/, (_, inner: string) => inner.replaceAll('""', '"')))
    .filter((line) => line !== '');
}

/** Expands a JSON list into one cell per number. */
function flattenLists(table: Table): Table {
  const model = table.head.at(1)?.cells ?? [];
  const named = (name: TableCell, column: number): TableCell[] =>
    typeof model[column] === 'object' ? model[column].map(() => name) : [name];
  const flat = ({ line, cells }: TableRow): TableRow => ({
    line,
    cells: line === 0 ? cells.flatMap(named) : cells.flat(),
  });
  const hasLists = table.head.some(({ cells }) => cells.some((cell) => typeof cell === 'object'));
  if (!hasLists) return table;
  return {
    ...table,
    head: table.head.map(flat),
    forEachRow: (visit) => table.forEachRow((row) => visit(flat(row))),
  };
}

function parseTableVectors(table: Table, thousandsSeparator?: DecimalMark): ParsedVectors {
  const { first, header, text, numeric, ignored } = detectVectorLayout(table.head);
  const expected = Math.max(numeric.at(-1)! + 1, countColumns(first));
  const result: ParsedVectors = {
    count: 0,
    dimensions: numeric.length,
    values: new Float32Array(0),
    lines: [],
    notes: [...table.notes],
  };
  const texts = Object.entries(text).flatMap(([field, column]) =>
    column === undefined
      ? []
      : [{ column, list: (result[field as keyof VectorLayout['text']] = [] as string[]) }],
  );
  if (header && ignored.length > 0) {
    const names = ignored.map((column) => quoteText(getCellText(header.cells[column])));
    result.notes.push(
      `These columns hold identifiers or text, and are not part of the vectors: ${names.join(', ')}.`,
    );
  }
  const numbers = new NumberParser(thousandsSeparator);
  const vectors: Float32Array[] = [];
  let lastCells: readonly TableCell[] = [];
  table.forEachRow((row) => {
    const { line, cells } = row;
    if (
      line < first.line ||
      (header &&
        getCellText(cells[numeric[0]]) === getCellText(header.cells[numeric[0]]) &&
        cells.join() === header.cells.join())
    )
      return;
    if (countColumns(row) > Math.max(expected, header?.cells.length ?? 0) || cells.length < expected) {
      const model =
        header && header.line > 0 && countColumns(header) === expected ? 'the header' : `line ${first.line}`;
      throw createTableError(
        `Line ${line} has ${countColumns(row)} columns, but ${model} has ${expected}. Every vector must have the same length.`,
      );
    }
    const vector = new Float32Array(numeric.length);
    for (let i = 0; i < numeric.length; i++) {
      const cell = getCellText(cells[numeric[i]]);
      vector[i] = numbers.parseCell(cell, line);
      if (!Number.isFinite(vector[i])) throw createNonFiniteError(`Line ${line}`, numeric[i], cell);
    }
    vectors.push(vector);
    lastCells = cells;
    result.lines.push(line);
    for (const { column, list } of texts) list.push(getCellText(cells[column]).normalize());
  });
  const inferredSeparator = numbers.inferThousandsSeparator();
  if (inferredSeparator !== thousandsSeparator) return parseTableVectors(table, inferredSeparator);
  if (lastCells.some((cell) => /^(total|sum)$/i.test(getCellText(cell))) && isLastRowSum(vectors)) {
    result.notes.push(`Line ${result.lines.pop()} holds the totals of the others and was left out.`);
    for (const list of [vectors, ...texts.map((column) => column.list)]) list.pop();
  }
  result.count = vectors.length;
  result.values = new Float32Array(vectors.length * numeric.length);
  vectors.forEach((vector, row) => result.values.set(vector, row * numeric.length));
  return result;
}

function isLastRowSum(vectors: readonly Float32Array[]): boolean {
  const others = vectors.slice(0, -1);
  const isSum = (total: number, column: number): boolean =>
    Math.abs(others.reduce((sum, vector) => sum + vector[column], -total)) <=
    0.01 * Math.max(1, Math.abs(total));
  return others.length > 1 && vectors.at(-1)!.every(isSum);
}
