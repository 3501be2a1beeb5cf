import { parseListEntry, type TableCell } from './cells.js';
import { createTableError, createTable, type TableRow, type Table } from './table.js';

const MAX_FIELDS = 10_000;

type Json = null | boolean | number | string | Json[] | { [field: string]: Json };

export function looksLikeJson(text: string): boolean {
  return /^\s*(\/\/.*\s+)?(\{\s*["'}]|\[\s*[[{"\]])/.test(text);
}

/** Reads JSON or JSON Lines: a list of records or of rows, alone or inside an object, or an object by file name. */
export function openJsonTable(
  text: string,
  notes: readonly string[],
  isColumn: (name: string) => boolean,
): Table {
  const lines = text
    .split(/\r\n?|\n/)
    .flatMap((source, index) => (source.trim() === '' ? [] : [{ source, line: index + 1 }]));
  const entries =
    lines.length > 1 && isJson(lines[0].source)
      ? lines.map(({ source, line }) => ({ line, value: parse(source, `Line ${line}`) }))
      : findEntries(parse(text, 'The file'), isColumn).map((value, index) => ({ line: index + 1, value }));

  const fields = new Map<string, number>();
  const rows = entries.map(({ line, value }): TableRow => {
    if (!isRecord(value)) return { line, cells: (Array.isArray(value) ? value : [value]).map(toCell) };
    const cells: TableCell[] = [];
    for (const [field, content] of Object.entries(value)) {
      const name = field.toLowerCase();
      if (!fields.has(name)) fields.set(name, fields.size);
      if (fields.size > MAX_FIELDS)
        throw createTableError(
          `The records have more than ${MAX_FIELDS} different fields. Give each the same ones.`,
        );
      cells[fields.get(name)!] = toCell(content);
    }
    return { line, cells };
  });
  return createTable([{ line: 0, cells: [...fields.keys()] }, ...rows], notes);
}

function findEntries(value: Json, isColumn: (name: string) => boolean): Json[] {
  if (Array.isArray(value)) return value;
  if (!isRecord(value)) return [];
  const members = Object.entries(value);
  const lists = members.flatMap(([name, member]) =>
    Array.isArray(member) && isRecord(member[0]) ? [{ name, member }] : [],
  );
  if (lists.length > 1) {
    throw createTableError(
      `The file holds several lists (${lists
        .slice(0, 5)
        .map(({ name }) => name)
        .join(', ')}). Save one list with a file name in each record.`,
    );
  }
  if (lists.length === 1) return lists[0].member;
  if (members.filter(([name]) => isColumn(name)).length > 1) return [value];
  return members.flatMap(([name, member]): Json[] => {
    if (isRecord(member)) return [{ file: name, ...member }];
    // A list of names may as well hold a label's files as a file's labels.
    return Array.isArray(member) && typeof member[0] === 'string'
      ? member.map((entry) => [name, [entry]])
      : [[name, member]];
  });
}

function toCell(value: Json): TableCell {
  if (Array.isArray(value))
    return value.map((entry) =>
      typeof entry === 'object' ? encodeNested(entry) : parseListEntry(String(entry)),
    );
  return typeof value === 'object' ? encodeNested(value) : String(value);
}

/** Marks a record inside a record. Readers refuse it in a column that they use. */
export const NESTED = '\0';

function encodeNested(value: object | null): string {
  return value === null ? '' : NESTED;
}

function isRecord(value: Json | undefined): value is Record<string, Json> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

function isJson(source: string): boolean {
  try {
    JSON.parse(source);
    return true;
  } catch {
    return false;
  }
}

function parse(source: string, location: string): Json {
  try {
    return JSON.parse(source) as Json;
  } catch (error) {
    throw createTableError(
      `${location} is not valid JSON: ${(error as Error).message.replace(/\s+/g, ' ')}.`,
    );
  }
}
