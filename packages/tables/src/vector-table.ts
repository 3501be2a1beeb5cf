import { quoteText } from './cells.js';
import { createTableError } from './table.js';

export interface ParsedVectors {
  count: number;
  dimensions: number;
  /** `count` × `dimensions` finite values, row after row. */
  values: Float32Array;
  /** Where each vector stands in the file, from 1. */
  lines: number[];
  /** The column that a header calls file, key or the like. With no such header, the column that is not numbers. */
  keys?: string[];
  /** The column that a header calls label, class or the like. With no such header, the column that is not numbers. */
  labels?: string[];
  groups?: string[];
  notes: string[];
}

export function createNonFiniteError(location: string, column: number, text: string): Error {
  const cause = text === '' ? 'is empty' : `holds ${quoteText(text)}, which is not a finite number`;
  return createTableError(
    `${location}, column ${column + 1} ${cause}. Write a plain number there, such as -1500.5, or remove the row.`,
  );
}
