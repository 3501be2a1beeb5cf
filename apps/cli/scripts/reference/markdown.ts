import { markdownTable } from 'markdown-table';

export function code(text: string | number): string {
  return `\`${text}\``;
}

/** Cells are not padded, so that a longer one changes one line of the page. */
export function table(header: string[], rows: string[][]): string {
  const escaped = rows.map((row) => row.map((cell) => cell.replaceAll('|', '\\|').replaceAll('\n', ' ')));
  return markdownTable([header, ...escaped], { alignDelimiters: false });
}
