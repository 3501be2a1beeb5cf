import { format } from 'prettier';

export function markdownTable(
  head: readonly string[],
  rows: readonly (readonly string[])[],
): Promise<string> {
  const lines = [head, head.map(() => '---'), ...rows].map(
    (cells) => `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`,
  );
  return format(lines.join('\n'), { parser: 'markdown' });
}

/** Says whether a floor holds, and makes the command fail if it does not. */
export function checkFloor(what: string, value: number, floor: number): void {
  if (value >= floor) return;
  console.error(`Below its floor: ${what} is ${value.toPrecision(3)}, and must be ${floor} or more.`);
  process.exitCode = 1;
}
