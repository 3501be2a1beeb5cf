import { readdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KolmoError } from '@kolmo/core';
import { unlessMissing } from '../files/blob-store.js';
import { createForeignEntryError } from '../files/data-dir.js';

/** The major version of PostgreSQL in the pinned PGlite. A test compares it with a new database's. */
export const EMBEDDED_MAJOR_VERSION = '19';

/** Throws unless `directory` is absent, empty, or a database that this PGlite can open. */
export async function checkDatabaseDirectory(directory: string): Promise<void> {
  const names = await readdir(directory).catch((error: NodeJS.ErrnoException) => {
    if (error.code === 'ENOTDIR') throw createForeignEntryError(directory);
    return unlessMissing(error);
  });
  if (!names?.length) return;
  if (!names.includes('PG_VERSION')) throw createForeignEntryError(directory);
  const majorVersion = (await readFile(join(directory, 'PG_VERSION'), 'utf8')).trim();
  if (majorVersion === EMBEDDED_MAJOR_VERSION) return;
  throw new KolmoError(
    'DATABASE_VERSION_MISMATCH',
    `The embedded database in ${directory} has the format of PostgreSQL ${majorVersion}, but this Kolmo embeds PostgreSQL ${EMBEDDED_MAJOR_VERSION}. Nothing was changed. Run "kolmo backup" with the version of Kolmo that wrote it, then "kolmo restore" with this version into a new --data-dir.`,
  );
}
