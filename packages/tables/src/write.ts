import { TimeSlicer } from '@kolmo/core';
import { escapeListEntry, escapeLabel, escapeText, getCellText } from './cells.js';
import type { LabelPreview } from './match.js';
import { runInWorker } from './run-in-worker.js';
import { createQrelsFormatter, type NamedJudgement } from './qrels.js';
import { writeCsv, type CellValue } from './write-csv.js';

/** The formats that tables are written in, with their media types. Each name is also the file's extension. */
export const TABLE_FORMATS = {
  csv: 'text/csv',
  tsv: 'text/tab-separated-values',
  xlsx: 'application/vnd.openxmlformats-officedocument.spreadsheetml.sheet',
  json: 'application/json',
  jsonl: 'application/jsonl',
  parquet: 'application/vnd.apache.parquet',
} as const;

export type TableFormat = keyof typeof TABLE_FORMATS;

interface LabelledImage {
  readonly key: string;
  readonly labels: readonly string[];
  readonly group?: string | null;
}

/** One row a label, or in JSON and Parquet one record an image. `readLabelFile` gives back exactly these labels. */
export async function writeLabels(
  images: readonly LabelledImage[],
  format: TableFormat,
): Promise<Uint8Array> {
  const timeSlicer = new TimeSlicer();
  const grouped = images.some(({ group }) => group);
  const hasLists = format === 'json' || format === 'jsonl' || format === 'parquet';
  const rows: (CellValue | readonly string[])[][] = [];
  await timeSlicer.forEach(images, ({ key, labels, group }) => {
    const cells = hasLists
      ? [format === 'parquet' ? labels : labels.map(escapeListEntry)]
      : labels.length === 0
        ? ['']
        : labels.map(escapeLabel);
    for (const cell of cells)
      rows.push([escapeText(key), cell, ...(grouped ? [escapeText(group ?? '')] : [])]);
  });
  return writeTable(
    ['file', hasLists ? 'labels' : 'label', ...(grouped ? ['group'] : [])],
    rows,
    format,
    timeSlicer,
  );
}

export async function writeGroups(
  groups: Readonly<LabelPreview['groups']>,
  format: TableFormat,
): Promise<Uint8Array> {
  const timeSlicer = new TimeSlicer();
  const rows: CellValue[][] = [];
  for (const { name, members, queries = members } of groups) {
    const queryKeys = new Set(queries);
    await timeSlicer.forEach(new Set([...members, ...queries]), (key) =>
      rows.push([escapeText(key), escapeText(name), queryKeys.has(key) ? 'yes' : 'no']),
    );
  }
  return writeTable(['file', 'group', 'query'], rows, format, timeSlicer);
}

export async function writeJudgements(
  judgements: readonly NamedJudgement[],
  format: TableFormat | 'qrels',
): Promise<Uint8Array> {
  const timeSlicer = new TimeSlicer();
  if (format === 'qrels') {
    const formatLine = createQrelsFormatter(judgements.map(({ grade }) => grade));
    return Buffer.from((await timeSlicer.map(judgements, formatLine)).join(''));
  }
  const rows = await timeSlicer.map(judgements, ({ query, file, grade }) => [
    escapeText(query),
    escapeText(file),
    grade,
  ]);
  return writeTable(['query', 'file', 'grade'], rows, format, timeSlicer);
}

async function writeTable(
  head: string[],
  rows: (CellValue | readonly string[])[][],
  format: TableFormat,
  timeSlicer: TimeSlicer,
): Promise<Uint8Array> {
  if (format === 'json' || format === 'jsonl') {
    const records = await timeSlicer.map(rows, (row) =>
      JSON.stringify(Object.fromEntries(head.map((name, column) => [name, row[column]]))),
    );
    return Buffer.from(format === 'json' ? `[\n${records.join(',\n')}\n]\n` : `${records.join('\n')}\n`);
  }
  if (format === 'parquet') {
    const columns = head.map(
      (name) => [name, name === 'labels' ? 'texts' : name === 'grade' ? 'number' : 'text'] as const,
    );
    // No spreadsheet opens Parquet, so its text needs no escapes.
    const values = await timeSlicer.map(rows, (row) =>
      row.map((cell) => (typeof cell === 'string' ? getCellText(cell) : cell)),
    );
    return (await runInWorker('parquet', [columns, values])).bytes;
  }
  const table = [head, ...(rows as CellValue[][])];
  if (format === 'xlsx') return (await runInWorker('workbook', [table])).bytes;
  return Buffer.from(await writeCsv(table, timeSlicer, format === 'tsv' ? '\t' : ','));
}
