/** Label Studio's exports: https://labelstud.io/guide/export */
import {
  type Annotation,
  getField,
  getList,
  getText,
  isRecord,
  REGIONS_NOTE,
  toTable,
  tryParseJson,
} from './annotation-fields.js';
import { getCellText, quoteText } from './cells.js';
import { findColumns, isImageName } from './columns.js';
import { createTable, createTableError, type Table, type TableRow } from './table.js';

/** The columns that Label Studio adds to those of the task's data and the labelling controls. */
const BOOKKEEPING_COLUMN =
  /^(id|annotation_id|annotator|created_at|updated_at|lead_time|agreement|was_cancelled|ground_truth|state|)$/;

/** Reads the values of Label Studio's controls, and records whether any was a region. */
class ResultReader {
  hasRegions = false;

  /** `value` is the `value` of a result, or a cell of a flat export, which may be a list of those or one choice. */
  readLabels(value: unknown): string[] {
    if (typeof value === 'string' || typeof value === 'number') return [String(value).trim()];
    if (Array.isArray(value)) return value.flatMap((entry) => this.readLabels(entry));
    return Object.entries(isRecord(value) ? value : {}).flatMap(([field, content]) => {
      if (/^taxonomy$/i.test(field)) return [content].flat().map((path) => this.readLabels(path).join('/'));
      this.hasRegions ||= /labels$/i.test(field);
      return /(^choices|labels)$/i.test(field) ? this.readLabels(content) : [];
    });
  }

  /** `rows` has one entry per annotation, so an image may have several. */
  createTable(rows: readonly Annotation[], notes: readonly string[]): Table {
    const disputedCount = [...Map.groupBy(rows, ({ file }) => file).values()].filter(
      (annotations) => new Set(annotations.map(({ labels }) => [...new Set(labels)].sort().join())).size > 1,
    ).length;
    return toTable(rows, [
      ...notes,
      ...(this.hasRegions ? [REGIONS_NOTE] : []),
      ...(disputedCount > 0
        ? [`Annotators disagree on ${disputedCount} of the images, which get the labels of all.`]
        : []),
    ]);
  }
}

/** The field that names the image: the first with an image's extension, or else one with a name such as "image". */
function findImageField(record: Record<string, unknown>): string {
  const fields = Object.keys(record).filter(
    (field) => typeof record[field] === 'string' && !BOOKKEEPING_COLUMN.test(field),
  );
  const field =
    fields.find((name) => isImageName(getText(record, name).replace(/\?(?!d=).*/s, ''))) ??
    fields[findColumns('file', fields)[0]];
  if (field) return field;
  throw createTableError('A Label Studio task names no image. Call that field of its data "image".');
}

/** The JSON format. Skipped annotations and predictions do not count, and one marked as ground truth replaces the others. */
function readLabelStudioTasks(tasks: readonly unknown[], notes: readonly string[]): Table {
  const reader = new ResultReader();
  const rows = tasks.flatMap((task): Annotation[] => {
    const data = getField(task, 'data');
    const record = isRecord(data) ? data : {};
    const file = getText(record, findImageField(record));
    const annotations = [...getList(task, 'annotations'), ...getList(task, 'completions')].filter(
      (annotation) => getField(annotation, 'was_cancelled') !== true,
    );
    const groundTruth = annotations.filter((annotation) => getField(annotation, 'ground_truth') === true);
    return (groundTruth.length > 0 ? groundTruth : annotations).map((annotation) => ({
      file,
      labels: reader.readLabels(getList(annotation, 'result').map((result) => getField(result, 'value'))),
    }));
  });
  return reader.createTable(rows, notes);
}

/** The CSV and JSON-MIN formats, in which each control and each field of the task's data is a column. */
function readLabelStudioRecords(
  records: readonly Record<string, unknown>[],
  notes: readonly string[],
  lines?: readonly number[],
): Table {
  const imageField = findImageField(records[0]);
  const fields = [...new Set(records.flatMap((record) => Object.keys(record)))].filter(
    (field) => field !== imageField && !BOOKKEEPING_COLUMN.test(field.toLowerCase()),
  );
  const isControl = (field: string): boolean =>
    /^choices?\d*$/i.test(field) ||
    findColumns('label', [field]).length > 0 ||
    records.some(({ [field]: value }) => [value].flat().some(isRecord));
  const controls = fields.length === 1 ? fields : fields.filter(isControl);
  if (fields.length === 0)
    throw createTableError(
      'This Label Studio export has no column of labels. Export it again, with its annotations.',
    );
  if (controls.length === 0) {
    throw createTableError(
      `It is unclear which column of this Label Studio export holds the labels (${fields.slice(0, 8).map(quoteText).join(', ')}). Call it "label", or export JSON.`,
    );
  }
  const reader = new ResultReader();
  const rows = records.map((record, index) => ({
    line: lines?.[index],
    file: getText(record, imageField),
    labels: reader.readLabels(controls.map((field) => record[field])),
  }));
  const ignored = fields
    .filter((field) => !controls.includes(field))
    .slice(0, 8)
    .map(quoteText);
  return reader.createTable(
    rows,
    ignored.length > 0 ? [...notes, `These columns were not read as labels: ${ignored.join(', ')}.`] : notes,
  );
}

/** A user's own table may have a column "annotator" too. */
function isLabelStudioRecord(record: unknown): boolean {
  const hasField = (name: string): boolean => getField(record, name) !== undefined;
  if (!hasField('annotator') || !hasField('id')) return false;
  return (
    hasField('annotation_id') ||
    hasField('lead_time') ||
    Object.values(record as object).some((value) => typeof value === 'string' && value.startsWith('/data/'))
  );
}

/** Undefined unless `root` is Label Studio's JSON or JSON-MIN. */
export function readLabelStudioJson(root: unknown, notes: readonly string[]): Table | undefined {
  const entries: unknown[] = Array.isArray(root) ? root : [root];
  const [first] = entries;
  if (isRecord(getField(first, 'data')) && (getField(first, 'annotations') ?? getField(first, 'completions')))
    return readLabelStudioTasks(entries, notes);
  return entries.some(isLabelStudioRecord)
    ? readLabelStudioRecords(entries.filter(isRecord), notes)
    : undefined;
}

/** Converts `table` if it is Label Studio's CSV, whose cells hold JSON for anything but a single choice. */
export function convertLabelStudioTable(table: Table): Table {
  const getNames = ({ cells }: TableRow): string[] =>
    Array.from(cells, (cell) => getCellText(cell).toLowerCase().replaceAll(' ', '_'));
  const header = table.head.find((row) =>
    isLabelStudioRecord(Object.fromEntries(getNames(row).map((name) => [name, '']))),
  );
  if (!header) return table;
  const names = getNames(header);
  const parseCell = (text: string): unknown => (/^[[{]/.test(text) ? (tryParseJson(text) ?? text) : text);
  const records: Record<string, unknown>[] = [];
  const lines: number[] = [];
  table.forEachRow((row) => {
    if (row.line <= header.line || getNames(row).join() === names.join()) return;
    if (row.cells.slice(names.length).some((cell) => getCellText(cell) !== ''))
      throw createTableError(
        `Line ${row.line} has more cells than the header. Put quotation marks around a cell that holds the separator.`,
      );
    records.push(
      Object.fromEntries(names.map((name, column) => [name, parseCell(getCellText(row.cells[column]))])),
    );
    lines.push(row.line);
  });
  if (records.length === 0) return createTable([]);
  return readLabelStudioRecords(records, table.notes, lines);
}
