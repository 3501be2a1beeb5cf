import { KolmoError } from '@kolmo/core';
import type { TableCell } from './cells.js';

export interface TableRow {
  /** Where a user finds it, from 1: the line of a text, the row of a sheet, the entry of a JSON list. */
  readonly line: number;
  readonly cells: readonly TableCell[];
}

/** The rows of a user's file that are not empty, whatever its format. */
export interface Table {
  /** The first few rows, from which to tell the layout. */
  readonly head: readonly TableRow[];
  forEachRow(visit: (row: TableRow) => void): void;
  /** What a user should know about how the file was read. */
  readonly notes: readonly string[];
}

export const HEAD_ROWS = 50;

export function createTable(rows: readonly TableRow[], notes: readonly string[] = []): Table {
  const filled = rows.filter((row) => countColumns(row) > 0);
  return { head: filled.slice(0, HEAD_ROWS), forEachRow: (visit) => filled.forEach(visit), notes };
}

export function isBlank(cell: TableCell | undefined): boolean {
  return (typeof cell === 'string' ? cell.trim() : (cell ?? '')).length === 0;
}

/** The cells up to the last that holds something. */
export function countColumns({ cells }: TableRow): number {
  return cells.findLastIndex((cell) => !isBlank(cell)) + 1;
}

export function createTableError(message: string): KolmoError {
  return new KolmoError('INVALID_TABLE', message);
}
