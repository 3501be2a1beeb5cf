import type { Row, Section, SizeRow, Timing } from './harness.js';
import type { Part } from './page.js';
import { checkFloor, markdownTable } from './table.js';

function rounded(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

function time(milliseconds: number): string {
  if (milliseconds < 0.1) return `${rounded(milliseconds * 1000)} µs`;
  return milliseconds < 1000 ? `${rounded(milliseconds)} ms` : `${rounded(milliseconds / 1000)} s`;
}

function timing({ milliseconds, p99, isRate }: Timing): string {
  if (isRate) return `${rounded(1000 / milliseconds)} a second`;
  return p99 === undefined ? time(milliseconds) : `${time(milliseconds)} (p99 ${time(p99)})`;
}

function sizeCells({ work, bytes, floor, goal }: SizeRow): string[] {
  checkFloor(`the allowed size of "${work}" over the measured one`, floor / bytes, 1);
  const [size, ...bounds] = [bytes, floor, goal].map((value) =>
    value < 1e6 ? `${rounded(value)} bytes` : `${rounded(value / 1e6)} MB`,
  );
  return [work, size, '', '', ...bounds];
}

function cells(row: Row): string[] {
  const { work, milliseconds, maxMilliseconds, against } = row;
  if (maxMilliseconds)
    checkFloor(`the allowed time of "${work}" over the measured one`, maxMilliseconds / milliseconds, 1);
  if (!against) return [work, timing(row), '', '', '', ''];
  const speed = against.milliseconds / milliseconds;
  if (against.floor !== undefined) checkFloor(`the speed of "${work}"`, speed, against.floor);
  const ratios = [speed, against.floor, against.goal].map((ratio) => (ratio ? `${rounded(ratio)}×` : ''));
  return [work, timing(row), `${against.name}: ${timing(against)}`, ...ratios];
}

/** A section as a table. Each row also goes to standard error as it is measured, with its floor and goal. */
export function toPart(section: Section): Part {
  const make = async (): Promise<string> => {
    const rows: string[][] = [];
    for await (const row of section.rows()) {
      rows.push('bytes' in row ? sizeCells(row) : cells(row));
      console.error(rows.at(-1)!.filter(Boolean).join(' | '));
    }
    const hasComparison = rows.some(([, , against]) => against);
    const head = ['work', 'Kolmo', ...(hasComparison ? ['against', 'speed'] : [])];
    return markdownTable(
      head,
      rows.map((row) => row.slice(0, head.length)),
    );
  };
  return { ...section, make };
}
