// A cell may be taken for more than its text: for a formula by a spreadsheet, and for a list of labels by us.
// Writers put an apostrophe before such a text, as spreadsheets do, and readers take that apostrophe off again.

/** Text as it was typed, or a list of texts that stand as they are. */
export type TableCell = string | readonly string[];

const FORMULA = /^[=+\-@\t\r]/;
const SPECIAL = /^'*[=+\-@[\s]|[;|\r\n\u00a0]|\s$/;
const SEPARATORS = /[;|\r\n]/;
const QUOTED = /"((?:[^"\\]|\\.)*)"|'((?:[^'\\]|\\.)*)'/g;

function unescapeCell(text: string): string | undefined {
  return text.startsWith("'") && SPECIAL.test(text.slice(1)) ? text.slice(1) : undefined;
}

export function getCellText(cell: TableCell | undefined = ''): string {
  return typeof cell === 'string' ? (unescapeCell(cell) ?? cell.trim()) : cell.join(', ');
}

/** The labels in a cell: separated by semicolons, bars or line breaks, or listed as pandas writes them, `['a', 'b']`. */
export function parseLabelCell(
  cell: TableCell | undefined = '',
  separator: string | RegExp = SEPARATORS,
): string[] {
  if (typeof cell !== 'string') return cell.filter((label) => label !== '');
  const literal = unescapeCell(cell);
  if (literal !== undefined) return [literal];
  const text = cell.trim();
  if (text.length < 10_000 && /^\[[\s,]*\]$/.test(text.replace(QUOTED, ''))) {
    return parseLabelCell(
      [...text.matchAll(QUOTED)].map(([, double, single]) => (double ?? single).replace(/\\(["'\\])/g, '$1')),
    );
  }
  return parseLabelCell(text.split(separator).map(normalizeLabel));
}

/** Text that was copied from a web page brings no-break spaces along. */
function normalizeLabel(label: string): string {
  return label.trim().replaceAll('\u00a0', ' ');
}

/** An entry of a JSON list, which is one label whatever it holds. */
export function parseListEntry(text: string): string {
  return unescapeCell(text) ?? normalizeLabel(text);
}

export function escapeListEntry(label: string): string {
  return parseListEntry(label) === label ? label : `'${label}`;
}

/** The cell that `getCellText` reads back as this text. */
export function escapeText(text: string): string {
  return getCellText(text) === text ? text : `'${text}`;
}

/** The cell that `parseLabelCell` reads back as this one label. */
export function escapeLabel(label: string): string {
  return label === '' || parseLabelCell(label)[0] === label ? label : `'${label}`;
}

export function escapeFormula(cell: string): string {
  return FORMULA.test(cell) ? `'${cell}` : cell;
}

/** Reads `1.5`, `1,5`, `1e-3` and a typographic minus. Anything else, an empty cell included, is NaN. */
export function parseNumber(text: string): number {
  const value = Number(text);
  if (value !== 0 && !Number.isNaN(value)) return value;
  return text === '' ? NaN : Number(text.replace('\u2212', '-').replace(',', '.'));
}

/** A user's text, short enough for a message. */
export function quoteText(text: string): string {
  return JSON.stringify(text.length > 60 ? `${text.slice(0, 60)}…` : text);
}
