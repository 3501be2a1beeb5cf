/**
 * A backup is a tar archive:
 *
 *   kolmo.json               the Manifest
 *   tables/NAME/N.jsonl.gz   some rows, each an array of its columns as PostgreSQL writes them in text
 *   uploads/HASH             an uploaded file
 *   sha256                   the digest of the names, sizes and bytes of all entries above
 */
import { createHash, type Hash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { KolmoError } from '@kolmo/core';
import { isSystemError, MAX_FILE_BYTES, systemCause } from '@kolmo/imaging';
import tar from 'tar-stream';
import type { Migration } from '../../platform/database/migrate.js';

export const FORMAT_VERSION = 1;
export const MANIFEST = 'kolmo.json';
export const ROWS = /^tables\/(\w+)\/\d+\.jsonl\.gz$/;
export const UPLOAD = /^uploads\/([0-9a-f]{64})$/;
const DIGEST = 'sha256';

/** Pins the text form of values, whatever the database's own settings are. */
export const TEXT_FORMAT_SETTINGS = `SET DateStyle = ISO; SET IntervalStyle = postgres; SET extra_float_digits = 1; SET bytea_output = hex`;

export interface Manifest {
  format: number;
  createdAt: string;
  migrations: Migration[];
  /** Each table's columns, in the order of its rows' values. */
  tables: Record<string, string[]>;
  /** The last value of each sequence that has been used. */
  sequences: Record<string, string>;
  collections: number;
  images: number;
  /** Uploads that images refer to, but that were missing from the data directory. */
  lostUploads: number;
}

export interface BackupEntry {
  name: string;
  bytes: Uint8Array;
}

/** Uploads are hashed in slices of this size, so that a large one does not block the event loop. */
const HASH_SLICE_BYTES = 2 ** 22;

async function updateHash(digest: Hash, { name, bytes }: BackupEntry): Promise<void> {
  digest.update(`${name}\n${bytes.length}\n`);
  for (let start = 0; start < bytes.length; start += HASH_SLICE_BYTES) {
    if (start > 0) await new Promise(setImmediate);
    digest.update(bytes.subarray(start, start + HASH_SLICE_BYTES));
  }
}

/** Streams the archive. An entry is requested only after the previous one has been consumed. */
export async function* packEntries(entries: AsyncIterable<BackupEntry>): AsyncGenerator<Uint8Array> {
  const pack = tar.pack();
  const add = ({ name, bytes }: BackupEntry): Promise<void> =>
    new Promise((resolve, reject) => {
      pack.entry({ name, mode: 0o600 }, bytes, (error) => (error ? reject(error) : resolve()));
    });
  async function writeEntries(): Promise<void> {
    const digest = createHash('sha256');
    for await (const entry of entries) {
      await updateHash(digest, entry);
      await add(entry);
    }
    await add({ name: DIGEST, bytes: Buffer.from(digest.digest('hex')) });
    pack.finalize();
  }
  const fed = writeEntries().catch((error: Error) => pack.destroy(error));
  try {
    yield* pack as AsyncIterable<Uint8Array>;
  } finally {
    await fed;
  }
}

export function createDamagedBackupError(cause: string): KolmoError {
  return new KolmoError(
    'INVALID_BACKUP',
    `This is not a whole Kolmo backup: ${cause}. Nothing was changed. Copy the file again, or use another.`,
  );
}

async function* readTar(path: string): AsyncGenerator<BackupEntry> {
  const extract = tar.extract();
  const file = createReadStream(path).on('error', (error) => extract.destroy(error));
  file.pipe(extract as unknown as NodeJS.WritableStream);
  try {
    for await (const entry of extract) {
      if (entry.header.size > MAX_FILE_BYTES) throw new Error('An entry is too large.');
      yield { name: entry.header.name, bytes: await buffer(Readable.from(entry)) };
    }
  } catch (error) {
    if (!isSystemError(error)) throw createDamagedBackupError('it is cut short, damaged or of another kind');
    throw new KolmoError('UNREADABLE_FILE', `${path} cannot be read: ${systemCause(error)}.`);
  } finally {
    file.destroy();
  }
}

function parseManifest({ name, bytes }: BackupEntry): Manifest {
  let manifest: Manifest;
  try {
    manifest = Object(JSON.parse(Buffer.from(bytes).toString())) as Manifest;
  } catch {
    throw createDamagedBackupError(`it does not start with ${MANIFEST}`);
  }
  if (name !== MANIFEST || !manifest.format)
    throw createDamagedBackupError(`it does not start with ${MANIFEST}`);
  if (manifest.format !== FORMAT_VERSION) throw createBackupTooNewError(`its format ${manifest.format}`);
  return manifest;
}

export function createBackupTooNewError(unknown: string): KolmoError {
  return new KolmoError(
    'BACKUP_TOO_NEW',
    `A newer Kolmo wrote this backup: this version does not know ${unknown}. Nothing was changed. Upgrade Kolmo.`,
  );
}

/** Passes each entry after the manifest to `take`. Resolves only if the digest of the whole file matches. */
export async function readBackup(
  path: string,
  take?: (entry: BackupEntry) => Promise<void>,
): Promise<Manifest> {
  const digest = createHash('sha256');
  let manifest: Manifest | undefined;
  for await (const entry of readTar(path)) {
    if (!manifest) manifest = parseManifest(entry);
    else if (entry.name !== DIGEST) await take?.(entry);
    else if (Buffer.from(entry.bytes).toString() === digest.digest('hex')) return manifest;
    else throw createDamagedBackupError('its checksum does not match');
    await updateHash(digest, entry);
  }
  throw createDamagedBackupError('it is cut short');
}
