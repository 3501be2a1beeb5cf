import type { TimeSlicer } from '@kolmo/core';
import { escapeFormula } from './cells.js';

export type CellValue = string | number | boolean;

/** No text comes out as a spreadsheet formula. Excel reads UTF-8 only after a byte-order mark, which ASCII can do without. */
export async function writeCsv(
  rows: Iterable<readonly CellValue[]>,
  timeSlicer: TimeSlicer,
  delimiter = ',',
): Promise<string> {
  const { default: Papa } = await import('papaparse');
  let ascii = true;
  const lines = await timeSlicer.map(rows, (row) => {
    const cells = row.map((value) => (typeof value === 'string' ? escapeFormula(value) : value));
    // Where a locale splits lines at semicolons or tabs, quotes keep what follows one from starting a cell.
    const line = Papa.unparse([cells], {
      delimiter,
      quotes: (value) => typeof value === 'string' && /[;,\t]/.test(value),
    });
    ascii &&= Buffer.byteLength(line) === line.length;
    return `${line}\n`;
  });
  return (ascii ? '' : '\ufeff') + lines.join('');
}
