import { crc32 } from 'node:zlib';
import { KolmoError } from '@kolmo/core';
import type { Entry, ZipFile } from 'yauzl';
import { isSystemError, systemCause } from '../base/failures.js';
import { SNIFF_BYTES } from '../formats/sniff.js';
import { checkFileBytes, MAX_ZIP_ENTRIES, MAX_ZIP_RATIO, ZIP_RATIO_FREE_BYTES } from '../base/limits.js';
import { classify, hasImageName, isSystemName, KEY_COLLISION, type Skipped } from './names.js';
import { createNameDecoder, type EntryName } from './zip-names.js';

export interface ZipImage {
  /** The path in the archive, with `/` and in NFC. */
  key: string;
  bytes: Uint8Array;
  /** A remark on how the key was decoded. */
  note?: string;
}

const [FILE_TYPE, LINK] = [0o170000, 0o120000];

type Archive = ({ path: string } | { bytes: Uint8Array }) & {
  /** The code page of the names that the archive does not mark as Unicode, such as `cp866`. */
  encoding?: string;
};

interface NamedEntry extends Omit<EntryName, 'name'> {
  key: string;
  entry: Entry;
}

/** Checks an archive's directory as `readZip` does, and gives the keys of its files, images or not. */
export async function listZip(archive: Archive): Promise<string[]> {
  const { zip, entries } = await openZip(archive);
  zip.close();
  return entries.map(({ key }) => key);
}

/**
 * Gives the images of a zip archive one at a time, and writes nothing. The whole directory is checked first, so
 * an archive that is refused (INVALID_ARCHIVE, LIMIT_EXCEEDED) gives none.
 */
export async function* readZip(archive: Archive): AsyncGenerator<ZipImage | Skipped> {
  const { zip, entries } = await openZip(archive);
  try {
    const keys = new Set<string>();
    for (const named of entries) {
      const { key } = named;
      const result = keys.has(key) ? { path: key, reason: KEY_COLLISION } : await readEntry(zip, named);
      if (result) yield result;
      if (result && 'bytes' in result) keys.add(key);
    }
  } finally {
    zip.close();
  }
}

async function openZip(archive: Archive): Promise<{ zip: ZipFile; entries: NamedEntry[] }> {
  const { default: yauzl } = await import('yauzl');
  const options = { lazyEntries: true, autoClose: false, decodeStrings: false };
  const zip = await (
    'path' in archive
      ? yauzl.openPromise(archive.path, options)
      : yauzl.fromBufferPromise(
          Buffer.from(archive.bytes.buffer, archive.bytes.byteOffset, archive.bytes.length),
          options,
        )
  ).catch(refuse);
  try {
    return { zip, entries: await readDirectory(zip, yauzl, archive.encoding) };
  } catch (error) {
    zip.close();
    refuse(error);
  }
}

function refuse(error: unknown): never {
  if (error instanceof KolmoError) throw error;
  const cause = isSystemError(error) ? systemCause(error) : (error as Error).message.split('. ')[0];
  throw new KolmoError(
    'INVALID_ARCHIVE',
    `This is not a whole zip archive (${cause}). Pack or copy it again.`,
  );
}

async function readDirectory(
  zip: ZipFile,
  yauzl: typeof import('yauzl'),
  encoding: string | undefined,
): Promise<NamedEntry[]> {
  if (zip.entryCount > MAX_ZIP_ENTRIES) {
    throw new KolmoError(
      'LIMIT_EXCEEDED',
      `An archive may hold ${MAX_ZIP_ENTRIES} entries at most. Split it.`,
    );
  }
  const entries: NamedEntry[] = [];
  let unpacked = 0;
  const allEntries = await Array.fromAsync(zip.eachEntry());
  const decodeName = await createNameDecoder(allEntries, encoding);
  for (const entry of allEntries) {
    const { name, ...remarks } = decodeName(entry);
    // The backslashes in an escaped name are not separators.
    if (yauzl.validateFileName(name.replaceAll('\\', '_')) !== null) {
      throw new KolmoError(
        'INVALID_ARCHIVE',
        `The name "${name}" leads outside the archive. Pack it again with no absolute or "../" names.`,
      );
    }
    const parts = name.split('/').filter((part) => part !== '' && part !== '.');
    if (name.endsWith('/') || parts.some(isSystemName)) continue;
    entries.push({ key: parts.join('/').normalize('NFC'), entry, ...remarks });
    unpacked += entry.uncompressedSize;
  }
  // Against the archive's size, since entries can share their packed bytes. yauzl holds each to its stated size.
  if (unpacked > Math.max(ZIP_RATIO_FREE_BYTES, MAX_ZIP_RATIO * zip.fileSize)) {
    throw new KolmoError(
      'LIMIT_EXCEEDED',
      `The archive unpacks to ${Math.round(unpacked / zip.fileSize)} times its size, and the limit of that ratio is ${MAX_ZIP_RATIO}. Import its folder instead.`,
    );
  }
  return entries;
}

async function readEntry(
  zip: ZipFile,
  { key, entry, problem, note }: NamedEntry,
): Promise<ZipImage | Skipped | undefined> {
  const skip = (reason: string): Skipped => ({ path: key, reason });
  if (((entry.externalFileAttributes >>> 16) & FILE_TYPE) === LINK) {
    return skip('Links in an archive are not followed. Pack the file itself.');
  }
  if (entry.isEncrypted()) return skip('It is encrypted. Pack it again without a password.');
  try {
    const kind = hasImageName(key) ? 'image' : classify(key, await unpack(zip, entry, SNIFF_BYTES));
    if (kind !== 'image') return kind === 'other' ? undefined : skip(kind.reason);
    if (problem) return skip(problem);
    checkFileBytes(entry.uncompressedSize);
    const bytes = await unpack(zip, entry);
    if (crc32(bytes) !== entry.crc32) throw new Error('its checksum does not match');
    return { key, bytes, note };
  } catch (error) {
    const { message } = error as Error;
    return skip(error instanceof KolmoError ? message : `It cannot be unpacked (${message}). Pack it again.`);
  }
}

async function unpack(zip: ZipFile, entry: Entry, enough = Infinity): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let length = 0;
  for await (const chunk of (await zip.openReadStreamPromise(entry)) as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    if ((length += chunk.length) >= enough) break;
  }
  return Buffer.concat(chunks);
}
