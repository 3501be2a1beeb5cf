/** Vectors that a file stores as arrays of numbers: NPY, NPZ, and a list column of Parquet. */
import { quoteText } from './cells.js';
import { findColumns, isImageName } from './columns.js';
import { MAX_BINARY_VECTOR_BYTES } from './limits.js';
import { type NpyArray, parseNpy } from './npy.js';
import type { ParquetFile } from './parquet.js';
import { createTableError } from './table.js';
import { createNonFiniteError, type ParsedVectors } from './vector-table.js';

const MATRIX_NAME = /^(embeddings?|embs?|vectors?|features?|x)$/i;

function listLines(count: number): number[] {
  return Array.from({ length: count }, (_, row) => row + 1);
}

export function readMatrix(array: NpyArray): ParsedVectors {
  if (array.shape.length !== 2) {
    throw createTableError(
      `The array has the shape (${array.shape.join(', ')}), but needs two dimensions: one row an image. Reshape it.`,
    );
  }
  const [count, dimensions] = array.shape;
  const values = array.floats ?? new Float32Array(count * dimensions);
  for (let row = 0, next = 0; row < count; row++) {
    for (let column = 0; column < dimensions; column++) {
      if (!array.floats) values[next] = Number(array.getValue(row, column));
      if (!Number.isFinite(values[next++]))
        throw createNonFiniteError(`Row ${row + 1}`, column, String(array.getValue(row, column)));
    }
  }
  return { count, dimensions, values, lines: listLines(count), notes: [] };
}

/** The only one of `names`, or else the only one that is named as vectors are. */
function chooseMatrix(names: readonly string[], kind: string): string {
  const candidates = names.length === 1 ? names : names.filter((name) => MATRIX_NAME.test(name));
  if (candidates.length === 1) return candidates[0];
  throw createTableError(
    `The file has several ${kind} (${names.slice(0, 8).map(quoteText).join(', ')}). Call the one with the vectors "embedding".`,
  );
}

/** Which of the lists beside the vectors hold what. An unknown name counts only for the single list of text. */
function chooseLists(
  names: readonly string[],
  textNames: readonly string[],
): [field: 'keys' | 'labels' | 'groups', name: string][] {
  const findName = (role: 'file' | 'label' | 'group', candidates: readonly string[]): string | undefined => {
    const singulars = candidates.map((name) => name.replace(/^y$/i, 'label').replace(/(?<!s|sse|ie)s$/i, ''));
    return candidates[findColumns(role, singulars)[0]];
  };
  const [labels, groups] = [findName('label', names), findName('group', names)];
  const others = textNames.filter((name) => name !== labels && name !== groups);
  const keys = findName('file', others) ?? (others.length === 1 ? others[0] : findName('file', names));
  return (Object.entries({ keys, labels, groups }) as ['keys', string | undefined][]).filter(
    (entry): entry is ['keys', string] => entry[1] !== undefined,
  );
}

/** A matrix with optional lists of names, labels and groups; or one vector per array, named by its image. */
export async function parseNpzVectors(bytes: Uint8Array): Promise<ParsedVectors> {
  const { unzipEntries } = await import('./zip.js');
  const files = new Map(
    unzipEntries(bytes, () => true, MAX_BINARY_VECTOR_BYTES).map(([name, content]) => [
      name.replace(/\.npy$/, ''),
      content,
    ]),
  );
  const readArray = (name: string): NpyArray => parseNpy(files.get(name)!, `The array ${quoteText(name)}`);
  const names = [...files.keys()];
  if (names.every(isImageName)) {
    const arrays = names.map(readArray);
    const mismatch = arrays.findIndex(
      ({ shape }) => shape.join() !== arrays[0].shape.join() || shape.slice(0, -1).some((side) => side > 1),
    );
    if (mismatch >= 0)
      throw createTableError(
        `The array ${quoteText(names[mismatch])} has the shape (${arrays[mismatch].shape.join(', ')}). Each must be one vector, of the same length.`,
      );
    const { shape } = arrays[0];
    const getValue: NpyArray['getValue'] = (row, column) =>
      shape.length === 1 ? arrays[row].getValue(column, 0) : arrays[row].getValue(0, column);
    return { ...readMatrix({ shape: [names.length, shape.at(-1)!], getValue }), keys: names };
  }
  // Only headers are read here, so that an unused array of Python objects does no harm.
  const filterByHeader = (pattern: RegExp): string[] =>
    names.filter((name) => pattern.test(Buffer.from(files.get(name)!.subarray(0, 256)).toString('latin1')));
  const textNames = filterByHeader(/'descr': *'.[USO]/);
  const matrixNames = filterByHeader(/'shape': *\(\d+, *\d/).filter((name) => !textNames.includes(name));
  if (matrixNames.length === 0)
    throw createTableError(
      'The NPZ file has no array of numbers with two dimensions: one row an image. Reshape it.',
    );
  const table = readMatrix(readArray(chooseMatrix(matrixNames, 'matrices')));
  const listNames = filterByHeader(/'shape': *\(\d+,( *1)?\)/).filter((name) => !matrixNames.includes(name));
  for (const [field, name] of chooseLists(
    listNames,
    listNames.filter((other) => textNames.includes(other)),
  )) {
    const array = readArray(name);
    if (array.shape[0] === table.count)
      table[field] = table.lines.map((line) => String(array.getValue(line - 1, 0)).normalize());
    else if (field === 'keys')
      throw createTableError(
        `The array ${quoteText(name)} has ${array.shape[0]} entries, but there are ${table.count} vectors. List one for each.`,
      );
    else table.notes.push(`The array ${quoteText(name)} has no entry for each vector, and was not read.`);
  }
  return table;
}

/** Undefined if the file has no column of lists of numbers. */
export async function parseParquetLists(file: ParquetFile): Promise<ParsedVectors | undefined> {
  const { columns, rowCount: count } = file;
  const matrixNames = columns.filter(({ isList, isNumeric }) => isList && isNumeric).map(({ name }) => name);
  if (matrixNames.length === 0 || count === 0) return undefined;
  const matrixName = chooseMatrix(matrixNames, 'columns of lists');
  const scalars = columns.filter(({ isList }) => !isList);
  const lists = chooseLists(
    scalars.map(({ name }) => name),
    scalars.filter(({ isNumeric }) => !isNumeric).map(({ name }) => name),
  );
  const table: ParsedVectors = { count, dimensions: 0, values: new Float32Array(), lines: [], notes: [] };
  const used = columns.filter(({ name }) => name === matrixName || lists.some((list) => list[1] === name));
  await file.forEachRow(used, MAX_BINARY_VECTOR_BYTES, (row, line) => {
    const vector = (row[matrixName] ?? []) as unknown[];
    if (line === 1)
      Object.assign(table, {
        dimensions: vector.length,
        values: new Float32Array(Math.min(count * vector.length, MAX_BINARY_VECTOR_BYTES / 4)),
      });
    const { dimensions, values } = table;
    if (vector.length === 0) throw createTableError(`Row ${line} has no vector. Remove the row.`);
    if (vector.length !== dimensions)
      throw createTableError(
        `Row ${line} has ${vector.length} values, but row 1 has ${dimensions}. Every vector must have the same length.`,
      );
    for (let column = 0, offset = (line - 1) * dimensions; column < dimensions; column++, offset++) {
      values[offset] = Number(vector[column] ?? NaN);
      if (!Number.isFinite(values[offset]))
        throw createNonFiniteError(`Row ${line}`, column, String((vector[column] as number | null) ?? ''));
    }
    table.lines.push(line);
    for (const [field, name] of lists)
      (table[field] ??= []).push(String((row[name] as string | null) ?? '').normalize());
  });
  return table;
}
