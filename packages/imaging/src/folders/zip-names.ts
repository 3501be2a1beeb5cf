/** The names of zip entries. Windows writes them in its OEM code page, and the archive does not record which. */
import { isAscii, isUtf8 } from 'node:buffer';
import { KolmoError } from '@kolmo/core';
import type { Entry } from 'yauzl';
import { escapeNameBytes, type Skipped } from './names.js';

export interface EntryName {
  /** With `/` as the separator. If there is a `problem`, bytes outside ASCII are escaped. */
  readonly name: string;
  /** Why the name cannot be decoded. */
  readonly problem?: string;
  /** Set if the caller's encoding was applied. A wrong code page often decodes without an error. */
  readonly note?: string;
}

const UTF8_FLAG = 0x800;
/** In "version made by": Unix and macOS, whose tools write UTF-8 without setting the flag. */
const UNIX_HOSTS = [3, 19];
const REPLACEMENT_CHARACTER = '\ufffd';
const ENCODING_EXAMPLES = 'cp437, cp850, cp866, cp932 or cp936';
const UNKNOWN_ENCODING = `The name is in a code page that the archive does not state. Import the archive with "kolmo import --zip-encoding" or the "encoding" parameter, giving one such as ${ENCODING_EXAMPLES}.`;
const WRONG_ENCODING = 'The name is not valid in the encoding';

/** Whether an entry was skipped because its name needs an `encoding`, or another one. */
export function isEncodingProblem({ reason }: Skipped): boolean {
  return reason === UNKNOWN_ENCODING || reason.startsWith(WRONG_ENCODING);
}

/** Throws unless `encoding` is a known superset of ASCII. */
export async function checkNameEncoding(encoding: string): Promise<void> {
  await loadDecoder(encoding);
}

/** TextDecoder lacks most OEM code pages, such as 437 and 850. */
async function loadDecoder(encoding: string): Promise<(bytes: Buffer) => string> {
  const { default: iconv } = await import('iconv-lite');
  const asciiName = 'a+b/c.png';
  if (iconv.encodingExists(encoding) && iconv.decode(Buffer.from(asciiName), encoding) === asciiName)
    return (bytes) => iconv.decode(bytes, encoding);
  throw new KolmoError(
    'INVALID_OPTION',
    `Expected a code page such as ${ENCODING_EXAMPLES} for the encoding of zip names, but received "${encoding}".`,
  );
}

/** A Unicode path extra field or the UTF-8 flag takes precedence over `encoding`. */
export async function createNameDecoder(
  entries: readonly Entry[],
  encoding: string | undefined,
): Promise<(entry: Entry) => EntryName> {
  const { default: yauzl } = await import('yauzl');
  const decodeBytes = encoding === undefined ? undefined : await loadDecoder(encoding);

  const note = decodeBytes && `The name was decoded as "${encoding}". Check that it reads correctly.`;

  function getUnicodeName({ generalPurposeBitFlag, fileNameRaw, extraFields }: Entry): string | undefined {
    const name = yauzl.getFileNameLowLevel(UTF8_FLAG, fileNameRaw, extraFields, false);
    if (name.includes(REPLACEMENT_CHARACTER)) return undefined;
    // yauzl ignores the flags when the entry has a valid Unicode path extra field.
    const isDeclared =
      (generalPurposeBitFlag & UTF8_FLAG) !== 0 ||
      name === yauzl.getFileNameLowLevel(0, fileNameRaw, extraFields, false);
    return isDeclared || isAscii(fileNameRaw) ? name : undefined;
  }

  // A short name in a code page can be valid UTF-8 by chance: C3 A8 is "猫" in code page 936, and "è" in UTF-8.
  const usesCodePage = entries.some(
    (entry) => !isUtf8(entry.fileNameRaw) && getUnicodeName(entry) === undefined,
  );

  return (entry) => {
    const unicodeName = getUnicodeName(entry);
    if (unicodeName !== undefined) return { name: unicodeName };
    const { fileNameRaw, versionMadeBy } = entry;
    const mayBeUtf8 = !usesCodePage || UNIX_HOSTS.includes(versionMadeBy >> 8);
    const name = decodeBytes?.(fileNameRaw) ?? (mayBeUtf8 ? fileNameRaw.toString() : undefined);
    // Backslashes are replaced after decoding, because 0x5c is also a trail byte in double-byte code pages.
    if (name !== undefined && !name.includes(REPLACEMENT_CHARACTER))
      return { name: name.replaceAll('\\', '/'), note };
    const normalized = fileNameRaw.toString('latin1').replace(/(?<![\x80-\xff])\\/g, '/');
    return {
      name: escapeNameBytes(Buffer.from(normalized, 'latin1')),
      problem: decodeBytes ? `${WRONG_ENCODING} "${encoding}".` : UNKNOWN_ENCODING,
    };
  };
}
