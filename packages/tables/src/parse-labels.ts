import { REGIONS_NOTE, toTable, tryParseJson } from './annotation-fields.js';
import { parseLabelCell, parseNumber, quoteText, getCellText } from './cells.js';
import { readCoco } from './coco.js';
import { isColumnName } from './columns.js';
import { detectBinaryFormat } from './formats.js';
import { NESTED } from './json.js';
import type { JudgementRow, LabelFile, LabelRow } from './label-file.js';
import { findHeader, detectLabelLayout, type LabelLayout } from './label-layout.js';
import { convertLabelStudioTable, readLabelStudioJson } from './label-studio.js';
import { MAX_LABEL_FILE_BYTES } from './limits.js';
import { decodeText, openTable, type TableShape, type TextOptions } from './open-table.js';
import { looksLikeQrels, parseQrelsRows } from './qrels.js';
import { createTableError, isBlank, createTable, countColumns, type Table, type TableRow } from './table.js';

export interface LabelFileOptions extends TextOptions {
  /** What separates the labels in one cell. By default a semicolon, a bar or a line break, and never a comma. */
  readonly separator?: string;
  /** The file's name. An XMP sidecar names its image by nothing else. */
  readonly name?: string;
}

const YES = /^(1|true|yes|y|x|query)$/i;
const NO = /^(0|false|no|n|gallery|)$/i;

/** A quick test, so that other JSON is not parsed twice. */
const ANNOTATION_FIELD = /"(annotations|completions|annotator|category_id)"\s*:/i;

const XML_START = /^\s*<(\?x|!|annotations?[\s>]|x:x[am]pmeta|rdf:)/i;

const LABELS: TableShape = {
  matchesShape: (head) => (findHeader(head)?.cells.filter(isColumnName).length ?? 0) > 1,
  isColumn: isColumnName,
  openSpecialFormat(text, notes) {
    if (ANNOTATION_FIELD.test(text)) {
      const root = tryParseJson(text);
      const coco = readCoco(root);
      return coco ? toTable(coco, [...notes, REGIONS_NOTE]) : readLabelStudioJson(root, notes);
    }
    if (/^\s*\d+( +[01]?\.\d+){4}/.test(text))
      throw createTableError(
        'This is one YOLO label file. Give its directory, with the data.yaml or classes.txt.',
      );
    if (!looksLikeQrels(text)) return undefined;
    const rows = parseQrelsRows(text, (line, fields) => {
      throw createTableError(
        `Line ${line} has ${fields} fields, but TREC qrels have four: query, 0, image and grade. Write a space in a name as %20.`,
      );
    });
    return createTable([{ line: 0, cells: ['query', 'file', 'grade'] }, ...rows], notes);
  },
};

export async function parseLabels(bytes: Uint8Array, options: LabelFileOptions = {}): Promise<LabelFile> {
  const format = await detectBinaryFormat(bytes);
  if (format === 'npy' || format === 'npz')
    throw createTableError(
      `This is an ${format.toUpperCase()} file, which names no images. Save a table with the columns "file" and "label".`,
    );
  if (format === 'zip')
    return (await import('./parse-sidecars.js')).parseSidecarArchive(bytes, options, MAX_LABEL_FILE_BYTES);
  if (format === undefined && XML_START.test(decodeText(bytes.subarray(0, 64), options).text))
    return (await import('./parse-sidecars.js')).parseSidecar(bytes, options.name ?? '', options);
  const table =
    format === 'parquet' ? await openParquetTable(bytes) : await openTable(bytes, LABELS, options);
  return parseLabelTable(convertLabelStudioTable(table), options);
}

async function openParquetTable(bytes: Uint8Array): Promise<Table> {
  const file = new (await import('./parquet.js')).ParquetFile(bytes);
  // The same file may hold embeddings.
  const columns = file.columns.filter(
    ({ name, isList, isNumeric }) => !(isList && isNumeric) || isColumnName(name),
  );
  return file.readTable(columns, MAX_LABEL_FILE_BYTES);
}

function parseLabelTable(table: Table, options: LabelFileOptions): LabelFile {
  // Going through the rows first lets a broken quotation mark be named as the cause.
  const rows: TableRow[] = [];
  table.forEachRow((row) => rows.push(row));
  if (rows.length === 0)
    throw createTableError(
      'The file is empty. Give it a row for each label, with the columns "file" and "label".',
    );
  const layout = detectLabelLayout(table.head);
  const header = layout.header?.cells.map(getCellText).join();
  const result: LabelFile = { rows: [], judgements: [], notes: [...table.notes] };
  for (const row of rows) {
    // Files that were joined end to end repeat their header.
    if (row.line <= layout.after || row.cells.map(getCellText).join() === header) continue;
    const { line, cells } = row;
    if (layout.header && countColumns(row) > layout.header.cells.length && !allowsExtraLabelColumns(layout)) {
      throw createTableError(
        `Line ${line} has ${countColumns(row)} cells, but the header has ${layout.header.cells.length}. Put quotation marks around a cell that holds the separator.`,
      );
    }
    if (layout.grade !== undefined) {
      if (cells.filter((cell) => !isBlank(cell)).length > 1)
        result.judgements.push(parseJudgementRow(row, layout));
    } else {
      result.rows.push(parseLabelRow(row, layout, options.separator || undefined));
    }
  }
  if (!options.separator && result.rows.some(({ labels }) => labels.some((label) => label.includes(',')))) {
    result.notes.push(
      'A label with a comma was kept whole. To put several labels in a cell, part them with semicolons.',
    );
  }
  return result;
}

/** Under a last column with a plural name, `a.jpg,cat,dog` lists two labels. Under "label" it may be one with a comma. */
function allowsExtraLabelColumns({ header, labels }: LabelLayout): boolean {
  const last = header!.cells.length - 1;
  return labels?.at(-1) === last && /[^s]s$/i.test(getCellText(header!.cells[last]));
}

function parseLabelRow(row: TableRow, layout: LabelLayout, separator: string | undefined): LabelRow {
  const { line, cells } = row;
  const columns = layout.labels
    ? [...layout.labels, ...[...cells.keys()].slice(layout.header!.cells.length)]
    : [...cells.keys()].filter((column) => column !== layout.file);
  const labels = columns
    .flatMap((column) => parseLabelCell(cells[column], separator))
    .map((label) => label.normalize());
  const file = getCellText(cells[layout.file]);
  const group = getCellText(cells[layout.group ?? -1]).normalize();
  if ([file, group, ...labels].some((text) => text.includes(NESTED)))
    throw createTableError(
      `Entry ${line} holds an object or a NUL character where a name belongs. Write names and labels as strings.`,
    );
  const result: LabelRow = { line, file, labels: [...new Set(labels)], ...(group !== '' && { group }) };
  if (layout.query === undefined) return result;
  const flag = getCellText(cells[layout.query]);
  if (!YES.test(flag) && !NO.test(flag)) {
    throw createTableError(
      `Line ${line} has ${quoteText(flag)} in the column "query". Write yes or no there, or add a column "grade" for judgements.`,
    );
  }
  return { ...result, query: YES.test(flag) };
}

function parseJudgementRow(
  { line, cells }: TableRow,
  { query, file, grade: column }: LabelLayout,
): JudgementRow {
  // Pairs with no column of grades are all relevant.
  const text = column === -1 ? '1' : getCellText(cells[column!]);
  const grade = /^(true|yes)$/i.test(text) ? 1 : /^(false|no)$/i.test(text) ? 0 : parseNumber(text);
  if (!Number.isFinite(grade))
    throw createTableError(
      `Line ${line} has the grade ${quoteText(text)}. Write a number: 0 for not relevant, more for better.`,
    );
  return { line, query: getCellText(cells[query!]), file: getCellText(cells[file]), grade };
}
