import { isUtf8 } from 'node:buffer';
import { legacyHookDecode } from '@exodus/bytes/encoding.js';
import { openDelimitedTable } from './delimited.js';
import { openJsonTable, looksLikeJson } from './json.js';
import { createTableError, type TableRow, type Table } from './table.js';

export interface TextOptions {
  /** The encoding of a text with no byte-order mark. By default UTF-8, or Windows-1252 if it is not valid as that. */
  readonly encoding?: string;
}

export interface TableShape {
  /** Whether these first rows look like the table that the reader expects. It picks the separator and the sheet. */
  readonly matchesShape: (head: readonly TableRow[]) => boolean;
  readonly isColumn: (name: string) => boolean;
  /** Reads a format of the reader's own, if the text is in one. */
  readonly openSpecialFormat?: (text: string, notes: readonly string[]) => Table | undefined;
}

/** Tells the format from the content, never from the file's name. */
export async function openTable(bytes: Uint8Array, shape: TableShape, options: TextOptions): Promise<Table> {
  if (startsWith(bytes, 'PK\x03\x04'))
    return (await import('./workbook.js')).openWorkbookTable(bytes, shape.matchesShape);
  const { text, notes } = decodeText(bytes, options);
  const openSpecialFormat = shape.openSpecialFormat?.(text, notes);
  if (openSpecialFormat) return openSpecialFormat;
  return looksLikeJson(text)
    ? openJsonTable(text, notes, shape.isColumn)
    : openDelimitedTable(text, notes, shape.matchesShape);
}

function startsWith(bytes: Uint8Array, magic: string): boolean {
  return [...magic].every((character, index) => bytes[index] === character.charCodeAt(0));
}

export function decodeText(bytes: Uint8Array, { encoding }: TextOptions): { text: string; notes: string[] } {
  const western = !encoding && bytes[0] < 0xfe && !isUtf8(bytes);
  let text: string;
  try {
    text = legacyHookDecode(bytes, encoding ?? (western ? 'windows-1252' : 'utf-8'));
  } catch {
    throw createTableError(
      `There is no text encoding "${encoding}". Name one such as windows-1251 or shift_jis.`,
    );
  }
  if (text.includes('\0')) {
    throw createTableError(
      'The file is neither text nor XLSX, or is UTF-16 with no byte-order mark. Save it as XLSX, or as CSV in UTF-8.',
    );
  }
  const notes = western
    ? ['The file is not UTF-8 and was read as Windows-1252. If letters look wrong, save it as UTF-8.']
    : [];
  // DOS programs end a text with Ctrl-Z.
  return { text: text.endsWith('\x1a') ? text.slice(0, -1) : text, notes };
}
