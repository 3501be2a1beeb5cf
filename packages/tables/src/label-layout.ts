import { quoteText, getCellText } from './cells.js';
import { findColumns, isColumnName, isImageName } from './columns.js';
import { createTableError, isBlank, countColumns, type TableRow } from './table.js';

/** Which columns of a label file hold what. */
export interface LabelLayout {
  /** The line of the header, or of the last title row. */
  readonly after: number;
  readonly header?: TableRow;
  readonly file: number;
  /** With no header, every other column holds labels. */
  readonly labels?: readonly number[];
  readonly group?: number;
  readonly query?: number;
  readonly grade?: number;
}

/** The row of column names. It may follow title rows, but no row that names an image. */
export function findHeader(head: readonly TableRow[]): TableRow | undefined {
  const data = head.findIndex(({ cells }) => cells.some(isImageName));
  const before = data < 0 ? head : head.slice(0, data);
  const known = (row: TableRow): number => row.cells.filter(isColumnName).length;
  const wide = before.filter(({ cells }) => cells.filter((cell) => !isBlank(cell)).length > 1);
  // One known name is enough only where no row of data could hold it by chance.
  const likely =
    data < 0 ? wide.slice(0, 1).filter(({ cells }) => findColumns('file', cells).length > 0) : wide;
  return wide.find((row) => known(row) > 1) ?? likely.findLast((row) => known(row) > 0);
}

export function detectLabelLayout(head: readonly TableRow[]): LabelLayout {
  const header = findHeader(head);
  const rows = head.filter(({ line }) => line > (header?.line ?? -1));
  const first = rows.find(({ cells }) => cells.some(isImageName));
  const imageColumn = first?.cells.findIndex(isImageName);
  if (header) return detectHeaderLayout(header, rows, imageColumn);

  if (!head.some(({ cells }) => cells.length > 1)) {
    throw createTableError(
      'The file has one column only. Give it two, "file" and "label", parted by a comma, semicolon or tab.',
    );
  }
  const unknownHeader = head.findLast((row) => first && row.line < first.line && countColumns(row) > 2);
  if (unknownHeader) throw createLabelColumnError(unknownHeader);
  if (first && first.cells.filter(isImageName).length > 1) {
    if (countColumns(first) === 3 && !isImageName(first.cells[2]))
      return { after: first.line - 1, query: 0, file: 1, grade: 2 };
    throw createTableError(
      `Line ${first.line} names several images. Put a header such as "file,label" or "query,file,grade" above it.`,
    );
  }
  // A row above the first image may be a title or an image with an unusual name. The preview will list it if unknown.
  return { after: -1, file: imageColumn ?? 0 };
}

function detectHeaderLayout(
  header: TableRow,
  rows: readonly TableRow[],
  imageColumn: number | undefined,
): LabelLayout {
  const { cells, line } = header;
  const [[group], [query], [grade]] = (['group', 'query', 'grade'] as const).map((role) =>
    findColumns(role, cells),
  ) as (number | undefined)[][];
  const labels = findColumns('label', cells);
  const free = [...cells.keys()].filter(
    (column) => !isBlank(cells[column]) && ![group, query, grade, ...labels].includes(column),
  );
  const holdsImages = (column: number): boolean => rows.some((row) => isImageName(row.cells[column]));
  const byName = findColumns('file', cells).at(0);
  const file =
    [byName, ...free].find((column) => column !== undefined && holdsImages(column)) ??
    byName ??
    imageColumn ??
    free.at(0);
  if (file === undefined)
    throw createTableError(`${describeHeader(header)} names no column of images. Call that column "file".`);

  if (query !== undefined && grade !== undefined) return { after: line, header, file, query, grade };
  if (labels.length > 0 || group !== undefined) return { after: line, header, file, labels, group, query };
  if (query !== undefined && holdsImages(query)) return { after: line, header, file, query, grade: -1 };
  const others = free.filter((column) => column !== file);
  if (others.length !== 1) throw createLabelColumnError(header);
  return { after: line, header, file, labels: others, query };
}

function createLabelColumnError(header: TableRow): Error {
  const names = header.cells
    .slice(0, 8)
    .map((cell) => quoteText(getCellText(cell)))
    .join(', ');
  return createTableError(
    `${describeHeader(header)} has the columns ${names}, and it is unclear which holds the labels. Call that one "label".`,
  );
}

function describeHeader({ line }: TableRow): string {
  return line === 0 ? 'The list of records' : `The header in line ${line}`;
}
