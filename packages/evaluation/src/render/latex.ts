import escapeLatex from 'escape-latex';
import type { Summary } from '../model/report.js';
import {
  classesGrid,
  describeMarks,
  describeProtocol,
  isFigureColumn,
  oneLine,
  resultsGrid,
  type Cell,
  type Grid,
} from './layout.js';

/** Characters that the default font encoding prints as others, and brackets, which a rule would read as its option. */
const SYMBOLS = {
  '<': '\\textless{}',
  '>': '\\textgreater{}',
  '|': '\\textbar{}',
  '±': '$\\pm$',
  '[': '{[}',
  '*': '{*}',
};

/** Tables for a paper. They hold no times, so a second run gives the same bytes. */
export function renderLatex(summary: Summary): string {
  const protocol = describeProtocol(summary);
  const classes = classesGrid(summary);
  const tables = [
    table(
      resultsGrid(summary, { timed: false }),
      [protocol, describeMarks(summary), ...summary.notes].join(' '),
    ),
    ...(classes.rows.length > 0 ? [table(classes, `${classes.title}. ${protocol}`)] : []),
  ];
  return `% Needs \\usepackage{booktabs,graphicx}\n${tables.join('\n')}`;
}

function table(grid: Grid, caption: string): string {
  const row = (cells: readonly Cell[]): string => `    ${cells.map(write).join(' & ')} \\\\`;
  return [
    '\\begin{table*}',
    '  \\centering\\small',
    `  \\caption{${escape(caption)}}`,
    '  \\resizebox{\\ifdim\\width>\\linewidth\\linewidth\\else\\width\\fi}{!}{%',
    `  \\begin{tabular}{${grid.head.map((_, column) => (isFigureColumn(grid, column) ? 'c' : 'l')).join('')}}`,
    '    \\toprule',
    row(grid.head),
    '    \\midrule',
    ...grid.rows.map(row),
    '    \\bottomrule',
    '  \\end{tabular}}',
    '\\end{table*}',
    '',
  ].join('\n');
}

function write(cell: Cell): string {
  if (typeof cell === 'string') return escape(cell);
  const text = cell.best ? `\\textbf{${cell.text}}` : cell.text;
  return `${text}${cell.beats ? `\\textsuperscript{${cell.beats}}` : ''}${cell.margin ? `{\\scriptsize\\,$\\pm$${cell.margin}}` : ''}`;
}

function escape(text: string): string {
  return escapeLatex(oneLine(text), {
    escapeMapFn: (escapes: Record<string, string>) => ({ ...escapes, ...SYMBOLS }),
  });
}
