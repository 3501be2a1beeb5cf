/** Numbers as spreadsheets format them, with either decimal mark and with digit grouping. */
import { parseNumber, quoteText } from './cells.js';
import { createTableError } from './table.js';

export type DecimalMark = '.' | ',';

/** Its groups have three digits, or two before the last as in India. Captures the separator and the decimal mark. */
const GROUPED =
  /^[+\-\u2212]?[1-9]\d{0,2}([,.'\u2019 \u00a0\u2009\u202f])(?:\d{2,3}\1)*\d{3}(?:(?!\1)([.,])\d+)?$/;
/** One point or comma that may be either a decimal mark or a thousands separator. */
const AMBIGUOUS = /^[+\-\u2212]?[1-9]\d{0,2}[.,]\d{3}$/;

export function isGroupedNumber(text: string): boolean {
  return GROUPED.test(text);
}

interface Occurrence {
  readonly cell: string;
  readonly line: number;
}

/** Parses the numbers of one table, and infers its decimal mark from those that allow only one reading. */
export class NumberParser {
  readonly #evidence: Partial<Record<DecimalMark, Occurrence>> = {};
  readonly #ambiguous: Partial<Record<DecimalMark, Occurrence>> = {};

  /** In an ambiguous number, `thousandsSeparator` groups digits, and any other mark is decimal. */
  constructor(private readonly thousandsSeparator?: DecimalMark) {}

  /** NaN if `cell` is not a number. */
  parseCell(cell: string, line: number): number {
    if (AMBIGUOUS.test(cell)) {
      const mark = cell.at(-4) as DecimalMark;
      this.#ambiguous[mark] ??= { cell, line };
      return parseNumber(mark === this.thousandsSeparator ? cell.replace(mark, '') : cell);
    }
    const value = parseNumber(cell);
    const grouped = Number.isNaN(value) && GROUPED.exec(cell);
    const plain = grouped ? cell.replaceAll(grouped[1], '') : cell;
    if (plain.includes('.') || (grouped && grouped[1] === ',')) this.#evidence['.'] ??= { cell, line };
    if (plain.includes(',') || (grouped && grouped[1] === '.')) this.#evidence[','] ??= { cell, line };
    return grouped ? parseNumber(plain) : value;
  }

  /** The mark that ambiguous numbers turned out to use for thousands, if any. Throws if the table does not tell. */
  inferThousandsSeparator(): DecimalMark | undefined {
    const { '.': point, ',': comma } = this.#evidence;
    const unclear = point ? comma : comma ? undefined : this.#ambiguous[','];
    if (unclear) {
      throw createTableError(
        `Line ${unclear.line} has ${quoteText(unclear.cell)}, whose comma may mark decimals or thousands. Write every number with a decimal point and no grouping.`,
      );
    }
    const separator = comma ? '.' : ',';
    return this.#ambiguous[separator] && separator;
  }
}
