import { KolmoError, TimeSlicer } from '@kolmo/core';
import type { QueryScores, Report } from '../model/report.js';
import { classesCsv, comparisonsCsv, confusionCsv, measuresCsv, queriesCsv } from './csv.js';
import { renderRun } from './trec.js';

interface Format {
  /** The usual name of its file. */
  readonly file: string;
  readonly mediaType: string;
  render(report: Report, timeSlicer: TimeSlicer, scores: QueryScores): Promise<string>;
}

/** Every report format. The libraries of each are loaded when it is first used. */
export const REPORT_FORMATS = {
  table: {
    file: 'results.txt',
    mediaType: 'text/plain',
    render: async ({ summary }) => (await import('./terminal.js')).renderTerminal(summary),
  },
  json: { file: 'report.json', mediaType: 'application/json', render: renderJson },
  csv: { file: 'results.csv', mediaType: 'text/csv', render: measuresCsv },
  markdown: {
    file: 'results.md',
    mediaType: 'text/markdown',
    render: async ({ summary }) => (await import('./markdown.js')).renderMarkdown(summary),
  },
  latex: {
    file: 'results.tex',
    mediaType: 'application/x-tex',
    render: async ({ summary }) => (await import('./latex.js')).renderLatex(summary),
  },
  svg: {
    file: 'precision-recall.svg',
    mediaType: 'image/svg+xml',
    render: async ({ summary }) => (await import('./svg.js')).renderSvg(summary),
  },
  trec: {
    file: 'results.run',
    mediaType: 'text/plain',
    render: (report, timeSlicer, scores) => renderRun(report, scores, timeSlicer),
  },
  comparisons: { file: 'comparisons.csv', mediaType: 'text/csv', render: comparisonsCsv },
  queries: { file: 'queries.csv', mediaType: 'text/csv', render: queriesCsv },
  classes: { file: 'classes.csv', mediaType: 'text/csv', render: classesCsv },
  confusion: { file: 'confusion.csv', mediaType: 'text/csv', render: confusionCsv },
} satisfies Record<string, Format>;

export type ReportFormat = keyof typeof REPORT_FORMATS;

/** A TREC run holds one measure: `measure` names it, and by default it is the first. */
export async function renderReport(
  report: Report,
  format: ReportFormat,
  { measure }: { measure?: string } = {},
): Promise<string> {
  const scores = report.scores.find((some) => measure === undefined || some.measure === measure);
  if (measure !== undefined && !scores) {
    const names = report.scores.map((some) => some.measure).join(' ');
    throw new KolmoError('UNKNOWN_MEASURE', `The report has no measure "${measure}". Use one of: ${names}`);
  }
  return REPORT_FORMATS[format].render(report, new TimeSlicer(), scores!);
}

/** What `JSON.stringify` gives, a list entry at a time. */
async function renderJson(report: Report, timeSlicer: TimeSlicer): Promise<string> {
  const write = async (value: unknown): Promise<string> => {
    if (timeSlicer.isExpired) await timeSlicer.yieldToEventLoop();
    if (typeof value !== 'object' || value === null) return JSON.stringify(value);
    if (Array.isArray(value) && value.length > 1000)
      return `[${(await timeSlicer.map(value, (entry) => JSON.stringify(entry))).join()}]`;
    const parts: string[] = [];
    for (const [key, entry] of Object.entries(value))
      parts.push((Array.isArray(value) ? '' : `${JSON.stringify(key)}:`) + (await write(entry)));
    return Array.isArray(value) ? `[${parts.join()}]` : `{${parts.join()}}`;
  };
  return `${await write(report)}\n`;
}
