/** Results go to standard output, and everything else to standard error. */
import type { Skipped } from '@kolmo/imaging';

const MAX_SKIPPED_SHOWN = 20;

/** Spells out control characters, so that a file's name cannot move the cursor or forge a line. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (control) => `\\x${control.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

export function print(text: string): void {
  process.stdout.write(`${text}\n`);
}

export function printJson(value: unknown): void {
  print(JSON.stringify(value, null, 2));
}

export function warn(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Columns of numbers are aligned on the right. A positive `ruleBeforeRow` draws a horizontal rule above that row. */
export function printTable(
  header: readonly string[],
  rows: readonly (readonly string[])[],
  { ruleBeforeRow = 0 } = {},
): void {
  const lines = [header, ...rows].map((cells) => cells.map(printable));
  const columns = header.map((_, column) => ({
    width: lines.reduce((widest, cells) => Math.max(widest, cells[column].length), 0),
    numeric: rows.every((cells) => Number.isFinite(Number(cells[column]))),
  }));
  const pad = (cell: string, column: number): string =>
    columns[column].numeric ? cell.padStart(columns[column].width) : cell.padEnd(columns[column].width);
  if (ruleBeforeRow > 0)
    lines.splice(
      1 + ruleBeforeRow,
      0,
      columns.map(({ width }) => '-'.repeat(width)),
    );
  print(lines.map((cells) => cells.map(pad).join('  ').trimEnd()).join('\n'));
}

export function printSkipped(skipped: readonly Skipped[], heading = 'Skipped'): void {
  if (skipped.length === 0) return;
  warn(`${heading} ${count(skipped.length, 'file')}:`);
  for (const { path, reason } of skipped.slice(0, MAX_SKIPPED_SHOWN)) warn(`  ${path}: ${reason}`);
  if (skipped.length > MAX_SKIPPED_SHOWN)
    warn(`  and ${skipped.length - MAX_SKIPPED_SHOWN} more: --json lists all.`);
}

/** Rounds down, so that a printed score is in the range of its verdict. */
export function formatScore(score: number): string {
  return (Math.floor(score * 100) / 100).toFixed(2);
}

/** "1 image", "1,000 images". */
export function count(number: number, noun: string): string {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}
