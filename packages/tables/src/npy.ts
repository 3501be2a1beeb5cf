import { parse } from 'npyjs';
import { createTableError } from './table.js';

export interface NpyArray {
  readonly shape: readonly number[];
  /** All values row after row, if the file stores them so as 32-bit floats. */
  readonly floats?: Float32Array;
  /** The value at a row and column, whether the file is in C or Fortran order. */
  getValue(row: number, column: number): number | bigint | boolean | string;
}

/** The dtype of fixed-width strings: UTF-32 code points, or bytes. */
const STRING_DTYPE = /(?<='descr'\s*:\s*)'(<U|\|S)(\d+)'/;
const MAX_HEADER_BYTES = 1024;

/** npyjs fails on many strings and splits those outside the BMP wrongly, so it reads them as arrays of integers. */
function parseArray(bytes: Uint8Array): Omit<ReturnType<typeof parse>, 'data'> & { data: unknown } {
  const match = STRING_DTYPE.exec(Buffer.from(bytes.subarray(0, MAX_HEADER_BYTES)).toString('latin1'));
  if (!match && bytes.length === bytes.buffer.byteLength) return parse(bytes.buffer as ArrayBuffer);
  const copy = new Uint8Array(bytes);
  if (!match) return parse(copy.buffer);
  const [isUnicode, width] = [match[1] === '<U', Number(match[2])];
  Buffer.from(copy.buffer).write(
    (isUnicode ? "'<u4'" : "'|u1'").padEnd(match[0].length),
    match.index,
    'latin1',
  );
  const array = parse(copy.buffer);
  const units = array.data as Uint32Array | Uint8Array;
  const data = Array.from({ length: units.length / Math.max(1, width) }, (_, index) => {
    const padded = units.subarray(index * width, (index + 1) * width);
    const item = padded.subarray(0, padded.findLastIndex((unit) => unit !== 0) + 1);
    return isUnicode
      ? Array.from(item, (unit) => String.fromCodePoint(unit)).join('')
      : Buffer.from(item).toString();
  });
  return { ...array, data };
}

/** `subject` names the array in an error. */
export function parseNpy(bytes: Uint8Array, subject = 'The NPY file'): NpyArray {
  const createError = (cause: string): Error =>
    createTableError(
      `${subject} cannot be read (${cause}). Save it with numpy.save(file, array.astype("float32")), or astype(str) for names.`,
    );
  if (/'descr' *: *'\|O/.test(Buffer.from(bytes.subarray(0, MAX_HEADER_BYTES)).toString('latin1')))
    throw createError('it holds pickled Python objects');
  let array: ReturnType<typeof parseArray>;
  try {
    array = parseArray(bytes);
  } catch (error) {
    throw createError(error instanceof RangeError ? 'it is cut short' : (error as Error).message);
  }
  const { shape, dtype, fortranOrder } = array;
  const data = array.data as ArrayLike<number | bigint | boolean | string>;
  if (dtype.startsWith('c')) throw createError('its numbers are complex');
  const size = shape.reduce((product, side) => product * side, 1);
  if (size !== data.length || !shape.every((side) => Number.isInteger(side) && side > 0)) {
    throw createError(`it holds ${data.length} values for the shape ${shape.join(' × ')}`);
  }
  const columns = size / shape[0];
  return {
    shape,
    floats: data instanceof Float32Array && !fortranOrder ? data : undefined,
    getValue: (row, column) => data[fortranOrder ? column * shape[0] + row : row * columns + column],
  };
}
