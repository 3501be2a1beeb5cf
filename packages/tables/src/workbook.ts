import { KolmoError } from '@kolmo/core';
import { unzipSync, zipSync } from 'fflate';
import readWorkbook from 'read-excel-file/universal';
import { createTableError, createTable, type TableRow, type Table } from './table.js';

export const MAX_UNPACKED_BYTES = 400e6;
/**
 * XLSX reads `_xHHHH_` as the character with that code, and Excel writes a literal one as `_x005F_xHHHH_`. openpyxl,
 * and so pandas, does not, and names such as `tile_x0041_y0002.png` are common. So only the escapes that text needs
 * are decoded: the underscore, line breaks and surrogates. The second alternative matches the start of any other.
 */
const ESCAPE_START = /(_x005F_)|_(?=x(?!000[AD]|D[89A-F])[\dA-F]{4}_)/gi;

/** The first sheet whose first rows `matchesShape` accepts, or else the first that holds anything. */
export async function openWorkbookTable(
  bytes: Uint8Array,
  matchesShape: (head: readonly TableRow[]) => boolean,
): Promise<Table> {
  const sheets = (await readSheets(bytes))
    .map(({ sheet, data }) => ({
      sheet,
      ...createTable(data.map((cells, index) => ({ line: index + 1, cells: cells.map(toText) }))),
    }))
    .filter(({ head }) => head.length > 0);
  const chosen = sheets.find(({ head }) => matchesShape(head)) ?? sheets.at(0);
  if (!chosen) return createTable([]);
  return {
    ...chosen,
    notes:
      sheets.length > 1
        ? [`Of the workbook's ${sheets.length} sheets, only "${chosen.sheet}" was read.`]
        : [],
  };
}

async function readSheets(bytes: Uint8Array): Promise<{ sheet: string; data: unknown[][] }[]> {
  try {
    let unpacked = 0;
    unzipSync(bytes, { filter: ({ originalSize }) => ((unpacked += originalSize), false) });
    if (unpacked > MAX_UNPACKED_BYTES) {
      throw new KolmoError(
        'LIMIT_EXCEEDED',
        `The workbook unpacks to more than ${MAX_UNPACKED_BYTES / 1e6} MB. Save the sheet as CSV.`,
      );
    }
    return await readWorkbook(protectLiteralEscapes(bytes).buffer, { trim: false });
  } catch (error) {
    if (error instanceof KolmoError) throw error;
    throw createTableError(
      `The file is no readable XLSX workbook (${(error as Error).message}). Save it again as XLSX or CSV.`,
    );
  }
}

/** The XML parts of a workbook, zipped again without compression, with the literal `_xHHHH_` escaped. */
function protectLiteralEscapes(bytes: Uint8Array): Uint8Array<ArrayBuffer> {
  const parts = unzipSync(bytes, { filter: ({ name }) => /\.(xml|rels)$/i.test(name) });
  for (const [name, part] of Object.entries(parts)) {
    const xml = Buffer.from(part.buffer, part.byteOffset, part.length);
    if (name.endsWith('.xml') && xml.includes('_x'))
      parts[name] = Buffer.from(
        xml.toString('latin1').replace(ESCAPE_START, (_, escape?: string) => escape ?? '_x005F_'),
        'latin1',
      );
  }
  return zipSync(parts, { level: 0 });
}

function toText(value: unknown): string {
  if (value instanceof Date) return value.toJSON()?.replace('T00:00:00.000Z', '') ?? '';
  return value === null ? '' : `${value as string | number | boolean}`;
}
