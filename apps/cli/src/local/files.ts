import { open } from 'node:fs/promises';
import { KolmoError } from '@kolmo/core';
import { checkTableSize, SIGNATURE_BYTES, type Unmatched } from '@kolmo/tables';
import { systemCause } from '@kolmo/imaging';
import { count, warn } from '../terminal/output.js';

const MAX_SHOWN = 5;

/** A row of a user's file that was left out. */
export interface UnusedRow {
  file: string;
  line: number;
  reason: string;
}

type Kind = Parameters<typeof checkTableSize>[0];

/** A pipe has no size, and is checked once it has been read. */
async function readChecked(path: string, kind: Kind): Promise<Buffer> {
  const file = await open(path);
  try {
    const { size } = await file.stat();
    if (size > 0)
      checkTableSize(
        kind,
        size,
        (await file.read({ buffer: Buffer.alloc(SIGNATURE_BYTES), position: 0 })).buffer,
      );
    return await file.readFile();
  } finally {
    await file.close();
  }
}

/** Reads a user's file, and puts its name before whatever is wrong with it. */
export async function readInput<Content>(
  path: string,
  read: (bytes: Uint8Array) => Promise<Content>,
  kind: Kind = 'labels',
  readBytes: (path: string, kind: Kind) => Promise<Uint8Array> = readChecked,
): Promise<Content> {
  const named = (error: unknown): never => {
    throw error instanceof KolmoError ? new KolmoError(error.code, `${path}: ${error.message}`) : error;
  };
  const bytes = await readBytes(path, kind).catch((error: unknown) => {
    if (error instanceof KolmoError) named(error);
    throw new KolmoError('UNREADABLE_FILE', `Cannot read ${path}: ${systemCause(error)}.`);
  });
  const content = await read(bytes).catch(named);
  for (const note of (content as { notes?: string[] }).notes ?? []) warn(`${path}: ${note}`);
  return content;
}

/** Lists the rows of a file that name no single image. If no row matched, that is an error. */
export function unusedRows(file: string, { unknown, ambiguous }: Unmatched, matched: number): UnusedRow[] {
  const rows = [
    ...unknown.map(({ line, file: name }) => ({ file, line, reason: `no image is called "${name}"` })),
    ...ambiguous.map(({ line, file: name, candidates }) => ({
      file,
      line,
      reason:
        candidates.length > 1
          ? `"${name}" may be ${candidates.join(' or ')}`
          : `"${name}" and another path both end in ${candidates[0]}`,
    })),
  ].sort((a, b) => a.line - b.line);
  if (matched === 0) {
    const first = rows.length > 0 ? ` In line ${rows[0].line}, ${rows[0].reason}.` : '';
    throw new KolmoError(
      'NO_MATCH',
      `${file}: no row matches an image.${first} Name images by their paths inside the directory.`,
    );
  }
  if (rows.length > 0) warn(`${file}: left out ${count(rows.length, 'row')}:`);
  for (const { line, reason } of rows.slice(0, MAX_SHOWN)) warn(`  line ${line}: ${reason}`);
  if (rows.length > MAX_SHOWN) warn(`  and ${rows.length - MAX_SHOWN} more: --json lists all.`);
  return rows;
}

/** Drops a header line from a list that must have one entry for each of `rows` vectors. */
export function oneForEachRow(file: string, list: string[], rows: number): string[] {
  if (list.length === rows) return list;
  if (
    list.length === rows + 1 &&
    /^(file|path|key|image|name|id|label|class|category|target|y)/i.test(list[0]) &&
    !/[./\d]/.test(list[0])
  ) {
    return list.slice(1);
  }
  throw new KolmoError(
    'INVALID_TABLE',
    `${file} lists ${list.length} entries, but there are ${rows} vectors. List one for each, in their order.`,
  );
}
