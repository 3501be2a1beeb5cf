import { openAsBlob } from 'node:fs';
import { stat } from 'node:fs/promises';
import { basename } from 'node:path';
import { KolmoError } from '@kolmo/core';
import { listZip } from '@kolmo/imaging';
import type { Client } from '../../server/client.js';
import type { ImportOptions } from './command.js';
import { type ImportReport, waitForImport } from './in-place.js';

/** The server's limit on the length of a name. */
const MAX_NAME_LENGTH = 200;

/** Returns whether `path` is a zip archive. Throws if it is invalid, or if the options do not apply to it. */
export async function checkArchive(path: string, { zipEncoding, inPlace }: ImportOptions): Promise<boolean> {
  const isArchive = /\.zip$/i.test(path) && (await stat(path).catch(() => undefined))?.isFile() === true;
  if (!isArchive && zipEncoding !== undefined)
    throw new KolmoError('INVALID_OPTION', `--zip-encoding needs a .zip file, but received "${path}".`);
  if (isArchive && inPlace)
    throw new KolmoError('INVALID_OPTION', '--in-place needs a directory. A zip archive is always uploaded.');
  if (isArchive) await listZip({ path, encoding: zipEncoding });
  return isArchive;
}

export async function uploadArchive(
  client: Client,
  path: string,
  options: ImportOptions,
): Promise<ImportReport> {
  const query = new URLSearchParams({
    collection: options.collection,
    name: basename(path).slice(0, MAX_NAME_LENGTH),
    labelsFromFolders: String(options.folderLabels),
    replace: String(options.replace ?? false),
    keyPrefix: options.keyPrefix ?? '',
    encoding: options.zipEncoding ?? '',
  });
  const response = await client.file(`/files/archive?${query}`, await openAsBlob(path));
  const { job } = (await response.json()) as { job: string };
  return waitForImport(client, job);
}
