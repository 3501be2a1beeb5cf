/** What the readers of annotation tools' exports share. */
import { createTable, type Table } from './table.js';

/** The labels that an annotation tool gave to one image. */
export interface Annotation {
  /** Of a text. By default the entry's number, from 1. */
  readonly line?: number;
  readonly file: string;
  readonly labels: readonly string[];
}

export const REGIONS_NOTE =
  "Each object's class becomes a label of its image. Boxes, polygons and masks are not kept.";

export function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Ignores the letter case of field names, as the reader of other JSON does. */
export function getField(value: unknown, name: string): unknown {
  if (!isRecord(value)) return undefined;
  return name in value
    ? value[name]
    : Object.entries(value).find(([field]) => field.toLowerCase() === name)?.[1];
}

export function getList(value: unknown, name: string): unknown[] {
  const list = getField(value, name);
  return Array.isArray(list) ? list : [];
}

export function getText(value: unknown, name: string): string {
  const field = getField(value, name);
  return typeof field === 'string' || typeof field === 'number' ? String(field).trim() : '';
}

/** Returns undefined for text that is not JSON, whose error the reader of other JSON reports. */
export function tryParseJson(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

export function toTable(annotations: readonly Annotation[], notes: readonly string[]): Table {
  const rows = annotations.map(({ line, file, labels }, index) => ({
    line: line ?? index + 1,
    cells: [file, labels],
  }));
  return createTable([{ line: 0, cells: ['file', 'labels'] }, ...rows], notes);
}
