import { appendFile, mkdir, readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { KolmoError } from '@kolmo/core';
import { OWN_FOLDER_MARK } from '@kolmo/imaging';
import { getAddressPath } from '../common/paths.js';
import { unlessMissing } from './blob-store.js';

/** The error for an entry of the data directory that has one of Kolmo's names and another program's content. */
export function createForeignEntryError(path: string): KolmoError {
  return new KolmoError(
    'DATA_DIR_CONFLICT',
    `${path} was not written by Kolmo, which needs that name. Nothing in it was changed. Move it, or choose another --data-dir.`,
  );
}

/** Creates the data directory, marked so that no import takes its uploads and thumbnails for the user's. */
export async function prepareDataDir(dataDir: string): Promise<void> {
  const address = await readFile(getAddressPath(dataDir), 'utf8').catch(unlessMissing);
  // A power cut can leave the file empty or filled with zeros.
  if (address && !/^(https?:\/\/\S+\s*|\0+)$/.test(address))
    throw createForeignEntryError(getAddressPath(dataDir));
  await mkdir(dataDir, { recursive: true, mode: 0o700 });
  await appendFile(join(dataDir, OWN_FOLDER_MARK), '');
}
