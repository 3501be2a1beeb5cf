import Papa from 'papaparse';
import { HEAD_ROWS, createTableError, countColumns, type TableRow, type Table } from './table.js';

/** In order of preference: a tab or semicolon on every line is a separator, while commas may be decimal. */
const DELIMITERS = ['\t', ';', ',', '|', ' '];

/** `matchesShape` says whether the first rows, separated by some separator, have the shape that the caller expects. */
export function openDelimitedTable(
  text: string,
  notes: readonly string[],
  matchesShape: (head: readonly TableRow[]) => boolean,
): Table {
  // Line ends may be mixed, and Excel may name the separator on a line of its own.
  const plain = text.replace(/\r\n?/g, '\n').replace(/^"?sep=.*/i, '');
  const candidates = DELIMITERS.map((delimiter) => {
    const head: TableRow[] = [];
    const isWellFormed = scanRows(plain, delimiter, (row) => head.push(row) < HEAD_ROWS) === undefined;
    const splitRowShare = head.filter(({ cells }) => cells.length > 1).length / Math.max(1, head.length);
    // Names and labels hold spaces, so those separate only what the caller recognises.
    const score =
      Number(matchesShape(head)) * 4 + (delimiter === ' ' ? 0 : splitRowShare * (isWellFormed ? 2 : 1));
    return { delimiter, head, score };
  });
  const { delimiter, head } = candidates.reduce((best, candidate) =>
    candidate.score > best.score ? candidate : best,
  );
  const forEachRow = (visit: (row: TableRow) => void): void => {
    const malformedLine = scanRows(plain, delimiter, (row) => (visit(row), true));
    if (malformedLine !== undefined) {
      throw createTableError(
        `Line ${malformedLine} has a quotation mark that is not closed where its cell ends. Close it, and double any inside a cell.`,
      );
    }
  };
  return { head, forEachRow, notes };
}

/** Visits rows while `visit` returns true. Returns the line of a row with broken quotes, where it stops. */
function scanRows(text: string, delimiter: string, visit: (row: TableRow) => boolean): number | undefined {
  let line = 1;
  let position = 0;
  let malformedLine: number | undefined;
  // People type a space after the separator, also before a quoted cell.
  const source = delimiter === ' ' || !text.includes(' "') ? text : removeSpacesBeforeQuotes(text, delimiter);
  Papa.parse<string[]>(source, {
    delimiter,
    newline: '\n',
    fastMode: false,
    step({ data, errors, meta }, parser) {
      const row = { line, cells: delimiter === ' ' ? data.filter((cell) => cell !== '') : data };
      for (; (position = source.indexOf('\n', position) + 1) > 0 && position < meta.cursor;) line++;
      line++;
      position = meta.cursor;
      if (errors.length > 0) malformedLine = row.line;
      if (malformedLine !== undefined || (countColumns(row) > 0 && !visit(row))) parser.abort();
    },
  });
  return malformedLine;
}

function removeSpacesBeforeQuotes(text: string, delimiter: string): string {
  return text.replace(new RegExp(`(^|[${delimiter}]) *("[^"]*(?:""[^"]*)*")`, 'gm'), '$1$2');
}
