import { markdownTable } from 'markdown-table';
import type { Summary } from '../model/report.js';
import {
  classesGrid,
  comparisonsGrid,
  describeMarks,
  describeProtocol,
  isFigureColumn,
  oneLine,
  ranksGrid,
  resultsGrid,
  type Cell,
  type Grid,
} from './layout.js';

export function renderMarkdown(summary: Summary): string {
  const details = [ranksGrid(summary), comparisonsGrid(summary), classesGrid(summary)].filter(
    ({ rows }) => rows.length > 0,
  );
  const blocks = [
    '## Results',
    escape(describeProtocol(summary)),
    table(resultsGrid(summary, { timed: true })),
    describeMarks(summary),
    summary.notes.map((note) => `- ${escape(note)}`).join('\n'),
    ...details.flatMap((grid) => [`## ${grid.title}`, table(grid)]),
  ];
  return `${blocks.filter(Boolean).join('\n\n')}\n`;
}

function table(grid: Grid): string {
  const align = grid.head.map((_, column) => (isFigureColumn(grid, column) ? 'r' : 'l'));
  return markdownTable(
    [grid.head, ...grid.rows].map((row) => row.map(write)),
    { align },
  );
}

function write(cell: Cell): string {
  if (typeof cell === 'string') return escape(cell);
  const text = cell.best ? `**${cell.text}**` : escape(cell.text);
  return `${text}${cell.margin ? ` ±${cell.margin}` : ''}${cell.beats ? `<sup>${cell.beats}</sup>` : ''}`;
}

function escape(text: string): string {
  return oneLine(text).replace(/[\\`*_[\]<>|&~$]/g, '\\$&');
}
