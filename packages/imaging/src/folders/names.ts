/** What a file's name says about it. Folders and archives share these rules. */
import { posix } from 'node:path';
import { isJunk } from 'junk';
import { FORMAT_NAMES, sniffFormat } from '../formats/sniff.js';

export interface Skipped {
  /** Relative to the folder or archive. */
  path: string;
  reason: string;
}

const IMAGE =
  /\.(jpe?g|jpe|jfif|a?png|webp|avifs?|hei[cf]|hif|gif|tiff?|bmp|dib|p[bgpn]m|jp[2xf]|j2[kc]|jxl|dcm|dicom|dng|cr[23w]|nef|nrw|arw|sr[2fw]|orf|rw2|raf|pef|3fr|iiq)$/i;
const UNSUPPORTED_IMAGE =
  /\.(svgz?|ps[db]|xcf|jxr|exr|hdr|tga|pcx|ico|x3f|fits?|czi|nd2|lif|dm[34]|nii(\.gz)?|nrrd|mrc)$/i;
/** Bins, snapshots and previews of Windows, Linux and storage boxes. Hidden names cover the rest. */
const SYSTEM_FOLDER =
  /^(\$recycle\.bin|recycler|system volume information|lost\+found|[#@]recycle|[#~]snapshot|@recently-snapshot|@__thumb|network trash folder|temporary items)$/i;

export const KEY_COLLISION =
  'Another file has the same name once accents are normalised. Rename one of them.';

/** Shows a name of unknown encoding without loss: each byte outside printable ASCII becomes `\xNN`. */
export function escapeNameBytes(name: Buffer): string {
  return name
    .toString('latin1')
    .replace(/[^ -~]/g, (character) => `\\x${character.charCodeAt(0).toString(16).padStart(2, '0')}`);
}

export function isSystemName(name: string): boolean {
  return name.startsWith('.') || isJunk(name) || SYSTEM_FOLDER.test(name);
}

/** A file with such a name is analysed, and reported if it turns out to be no image. */
export function hasImageName(name: string): boolean {
  return IMAGE.test(name);
}

/** Judges a file by its name and its first bytes: an image, an image that is not read, or something else. */
export function classify(name: string, start: Buffer): 'image' | 'other' | { reason: string } {
  // A DICOMDIR is the index of a DICOM medium.
  if (/(^|\/)DICOMDIR$/i.test(name)) return 'other';
  if (hasImageName(name) || sniffFormat(start)) return 'image';
  if (!UNSUPPORTED_IMAGE.test(name)) return 'other';
  return { reason: `Kolmo does not read ${posix.extname(name)} files. Export it as ${FORMAT_NAMES}.` };
}

/** The class that a key's folder gives it: the folder's whole path, so that `a/x` and `b/x` stay apart. */
export function folderLabel(key: string): string | undefined {
  const end = key.lastIndexOf('/');
  return end > 0 ? key.slice(0, end) : undefined;
}

/** By code unit, so that the order is the same in every locale. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}
