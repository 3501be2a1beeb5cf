/** Tells the binary formats of tables by their content, and names those that Kolmo does not read. */
import { createTableError } from './table.js';

export type BinaryFormat = 'npy' | 'npz' | 'parquet' | 'xlsx' | 'zip';

export const SIGNATURE_BYTES = 32;

const AS_TABLE = 'Save it as XLSX or CSV';
const AS_ARRAY = 'Save it as NPY, NPZ, Parquet or CSV';
const UNPACK = 'Unpack it first';

type Unsupported = readonly [pattern: RegExp, name: string, advice: string];

/* eslint-disable no-control-regex -- these are binary signatures */
const UNSUPPORTED_SIGNATURES: readonly Unsupported[] = [
  [/^\xd0\xcf\x11\xe0/, 'an XLS workbook, or one with a password', `${AS_TABLE}, without a password`],
  [/^\x89HDF/, 'an HDF5 file', AS_ARRAY],
  [/^MATLAB \d\.\d MAT/, 'a MATLAB file', AS_ARRAY],
  [/^\x80[\x02-\x05]/, 'a Python pickle', AS_ARRAY],
  [/^.{4}\0{4}\{"/s, 'a safetensors file', AS_ARRAY],
  [/^(ARROW1\0|FEA1\0|\xff\xff\xff\xff)/, 'an Arrow or Feather file', AS_ARRAY],
  [/^Ix[A-Z][\w].{3}\0/s, 'a FAISS index', AS_ARRAY],
  [/^PARE.\0/s, 'an encrypted Parquet file', 'Save it without encryption'],
  [/^SQLite format 3\0/, 'an SQLite database', 'Export a table as CSV'],
  [/^%PDF-/, 'a PDF document', 'Export the table as XLSX or CSV'],
  [/^\{\\rtf/, 'an RTF document', 'Save it as plain text'],
  [/^(\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd)/, 'a gzip, bzip2, xz or Zstandard archive', UNPACK],
  [/^(7z\xbc\xaf|Rar!\x1a)/, 'a 7z or RAR archive', UNPACK],
  [/^(\xff\xd8\xff|\x89PNG|GIF8[79]a|II\*\0|MM\0\*)/, 'an image', 'For its XMP keywords, give its directory'],
];
/* eslint-enable no-control-regex */

const UNSUPPORTED_ENTRIES: readonly Unsupported[] = [
  [/^xl\/workbook\.bin$/, 'an XLSB workbook', AS_TABLE],
  [/^META-INF\/manifest\.xml$/, 'an OpenDocument file', AS_TABLE],
  [/^Index\/Document\.iwa$/, 'an Apple Numbers document', AS_TABLE],
  [/^word\/document\.xml$/, 'a Word document', 'Copy the table into a spreadsheet'],
  [/^[^/]+\/data\.pkl$/, 'a PyTorch file', AS_ARRAY],
];

function refuseUnsupported(formats: readonly Unsupported[], texts: readonly string[]): void {
  const format = formats.find(([pattern]) => texts.some((text) => pattern.test(text)));
  if (format)
    throw createTableError(`This is ${format[1]}, which Kolmo does not read as a table. ${format[2]}.`);
}

function readSignature(bytes: Uint8Array): string {
  return String.fromCharCode(...bytes.subarray(0, SIGNATURE_BYTES));
}

/** The format that the first bytes give. It cannot tell the kinds of zip archive apart. */
export function sniffContainer(bytes: Uint8Array): 'npy' | 'parquet' | 'zip' | undefined {
  const signature = readSignature(bytes);
  if (signature.startsWith('\x93NUMPY')) return 'npy';
  // A text may start with these letters too, but not with a control character after them.
  if (signature.startsWith('PAR1') && /[^\t\n\r -\xff]/.test(signature)) return 'parquet';
  return ['PK\x03\x04', 'PK\x05\x06'].includes(signature.slice(0, 4)) ? 'zip' : undefined;
}

/** Undefined for text. Throws for a known format that no reader takes. */
export async function detectBinaryFormat(bytes: Uint8Array): Promise<BinaryFormat | undefined> {
  refuseUnsupported(UNSUPPORTED_SIGNATURES, [readSignature(bytes)]);
  const container = sniffContainer(bytes);
  if (container !== 'zip') return container;
  const names = (await import('./zip.js')).listEntryNames(bytes);
  refuseUnsupported(UNSUPPORTED_ENTRIES, names);
  if (names.some((name) => /^xl[\\/]/i.test(name))) return 'xlsx';
  return names.length > 0 && names.every((name) => name.endsWith('.npy')) ? 'npz' : 'zip';
}
