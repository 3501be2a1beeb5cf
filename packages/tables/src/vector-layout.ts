import { parseNumber, getCellText, type TableCell } from './cells.js';
import { findColumns, isColumnName, isIdentifierName } from './columns.js';
import { isGroupedNumber } from './numbers.js';
import { createTableError, isBlank, countColumns, type TableRow } from './table.js';

/** Which columns of a table of vectors hold what. */
export interface VectorLayout {
  readonly first: TableRow;
  readonly header?: TableRow;
  readonly text: Partial<Record<'keys' | 'labels' | 'groups', number>>;
  readonly numeric: readonly number[];
  /** Named columns that are neither values nor any of `text`. */
  readonly ignored: readonly number[];
}

const NOT_A_NUMBER = /^[+-]?(nan|na|n\/a|null|none|inf(inity)?)$/i;
const AMOUNT = /^[+-]?(\p{Sc}\s?-?\d[\d.,\s]*|\d[\d.,\s]*[%\p{Sc}])$/u;

/** Whether a cell is meant as a value. One that is not a valid number is refused later, and never taken for a label. */
function isNumeric(cell: TableCell | undefined): boolean {
  const text = getCellText(cell);
  return (
    !Number.isNaN(parseNumber(text)) || isGroupedNumber(text) || NOT_A_NUMBER.test(text) || AMOUNT.test(text)
  );
}

/** A row of data has numbers, and no more words than there can be columns of names. */
export function isData(row: TableRow): boolean {
  const filled = row.cells.filter((cell) => !isBlank(cell));
  const numbers = filled.filter(isNumeric).length;
  return filled.length > 1 && numbers > 0 && filled.length - numbers <= Math.min(3, numbers + 1);
}

/** pandas numbers its columns 0, 1, 2, … and leaves the name above its index empty. */
function isHeader({ cells }: TableRow): boolean {
  const numbers = cells.filter(isNumeric).map((cell) => parseNumber(getCellText(cell)));
  const counting =
    numbers.every((value, index) => value === numbers[0] + index) && (numbers[0] === 0 || numbers[0] === 1);
  return (
    counting &&
    (isBlank(cells[0]) || cells.some((cell) => isColumnName(cell) && !/\d/.test(getCellText(cell))))
  );
}

export function detectVectorLayout(head: readonly TableRow[]): VectorLayout {
  const start = head.findIndex((row, index) => isData(row) && !(isHeader(row) && index + 1 < head.length));
  if (start < 0)
    throw createTableError(
      'The file has no row of numbers. Give each row a label or file name and then its values, parted by commas.',
    );
  const first = head[start];
  const above = head[start - 1] as TableRow | undefined;
  const header =
    above && (above.line === 0 || above.cells.filter((cell) => !isBlank(cell)).length > 1)
      ? above
      : undefined;
  if (header && header.line > 0 && header.cells.filter(isNumeric).length > 1 && !isHeader(header)) {
    throw createTableError(
      `Line ${header.line} mixes words and numbers. Keep one column of labels or file names, and numbers in the others.`,
    );
  }
  const columns = [...Array(Math.max(countColumns(first), header ? countColumns(header) : 0)).keys()];
  const rows = head.slice(start);
  const [keys, labels, groups] = (['file', 'label', 'group'] as const).map((role) =>
    findColumns(role, header?.cells ?? []).at(0),
  );
  const unnamed = columns.filter((column) => ![keys, labels, groups].includes(column));
  const isWords = (column: number): boolean =>
    rows.filter(({ cells }) => isNumeric(cells[column])).length <= rows.length / 2;
  const isWhole = (column: number): boolean =>
    rows.every(({ cells }) => !isNumeric(cells[column]) || /^-?\d+$/.test(getCellText(cells[column])));
  const empty = (column: number): boolean => rows.every(({ cells }) => isBlank(cells[column]));
  const used = unnamed.filter(
    (column) => !empty(column) || !isBlank(header?.cells[column] ?? (column === 0 ? '' : 'x')),
  );
  // A first column that a header leaves unnamed is an index, never a value.
  const index = header && isBlank(header.cells[used[0]]) ? used[0] : undefined;
  const names = columns.map((column) => getCellText(header?.cells[column]));
  // The numbers of a JSON list all have the list's name.
  const identifiers = used.filter(
    (column) =>
      isIdentifierName(names[column]) && names.indexOf(names[column]) === names.lastIndexOf(names[column]),
  );
  const candidates = used.filter((column) => !identifiers.includes(column));
  const words = [...candidates.slice(0, 1), ...candidates.slice(-1)].find(isWords);
  const plain =
    words ??
    (keys === undefined && labels === undefined
      ? (index ?? identifiers.at(0) ?? candidates.slice(0, 1).find(isWhole))
      : undefined);
  const numeric = candidates.filter((column) => column !== plain && column !== index);
  if (numeric.length === 0) throw createTableError(`Line ${first.line} has no values beside its name.`);
  const text = {
    keys: keys ?? plain,
    labels: labels ?? (plain === index && words === undefined ? undefined : plain),
    groups,
  };
  const read = new Set([...numeric, ...Object.values(text), index]);
  return { first, header, text, numeric, ignored: used.filter((column) => !read.has(column)) };
}
