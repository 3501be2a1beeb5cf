import stringWidth from 'string-width';
import type { Summary } from '../model/report.js';
import {
  comparisonsGrid,
  describeMarks,
  describeProtocol,
  isFigureColumn,
  oneLine,
  ranksGrid,
  resultsGrid,
  type Grid,
} from './layout.js';

export function renderTerminal(summary: Summary): string {
  const details = [ranksGrid(summary), leaderGrid(summary)].filter(({ rows }) => rows.length > 0);
  const blocks = [
    oneLine(describeProtocol(summary)),
    `${table(resultsGrid(summary, { timed: true }))}\n${describeMarks(summary)}`,
    ...details.map((grid) => `${grid.title}\n${table(grid)}`),
    summary.notes.map(oneLine).join('\n'),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

/** All pairs of a sweep would push the results off the screen. */
function leaderGrid(summary: Summary): Grid {
  const { measure } = summary.measures.reduce((best, next) => (next.map > best.map ? next : best));
  const comparisons = summary.comparisons.filter(({ a, b }) => a === measure || b === measure);
  const grid = comparisonsGrid({ ...summary, comparisons });
  if (comparisons.length === summary.comparisons.length) return grid;
  return { ...grid, title: `${grid.title} with the best mAP (the Markdown report has all pairs)` };
}

function table(grid: Grid): string {
  const columns = grid.head.map((head, column) => {
    const cells = grid.rows.map((row) => row[column]);
    const values = cells.map((cell) => (typeof cell === 'string' ? oneLine(cell) : cell.text));
    // Margins and marks hang to the right of the figures, which stay in line.
    const marks = cells.map((cell) =>
      typeof cell === 'string'
        ? ''
        : `${cell.margin ? ` ±${cell.margin}` : ''}${cell.beats ? ` ${cell.beats}` : ''}`,
    );
    const flushRight = isFigureColumn(grid, column);
    const paddedMarks = pad(['', ...marks], false);
    return pad([head, ...values], flushRight).map((value, row) => value + paddedMarks[row]);
  });
  const lines = columns[0].map((_, row) => columns.map((column) => column[row]).join('  '));
  return [lines[0], '─'.repeat(stringWidth(lines[0])), ...lines.slice(1)]
    .map((line) => line.trimEnd())
    .join('\n');
}

function pad(texts: readonly string[], flushRight: boolean): string[] {
  const widths = texts.map((text) => stringWidth(text));
  const widest = Math.max(...widths);
  return texts.map((text, row) => {
    const space = ' '.repeat(widest - widths[row]);
    return flushRight ? space + text : text + space;
  });
}
