import type { FileWithPath as Dropped } from 'file-selector';

/** Only a dropped file has a `relativePath`. */
type FileWithPath = File & Partial<Dropped>;

export interface KeyedFile {
  key: string;
  file: File;
}

/** Metadata files that operating systems and NAS devices create. */
const SYSTEM_FILE_PATTERN =
  /^(\..*|@eaDir|__MACOSX|[#@]recycle|[#~]snapshot|@__thumb|\$RECYCLE\.BIN|System Volume Information|Thumbs\.db|desktop\.ini)$/i;

function getPathSegments(file: FileWithPath): string[] {
  return (file.relativePath || file.webkitRelativePath || file.name)
    .normalize()
    .replace(/^\.?\//, '')
    .split('/');
}

/** A zip that was chosen itself. One that lies in a directory is not opened, as in a directory import. */
export function isArchive(file: FileWithPath): boolean {
  return /\.zip$/i.test(file.name) && getPathSegments(file).length === 1;
}

/**
 * Gives chosen or dropped files the keys that a directory import would: where all lie in one `directory`, keys
 * are relative to it.
 */
export function assignKeys(files: readonly FileWithPath[]): { directory?: string; files: KeyedFile[] } {
  const paths = files.map(getPathSegments);
  const directory = paths.every((parts) => parts.length > 1 && parts[0] === paths[0][0])
    ? paths[0]?.[0]
    : undefined;
  return {
    directory,
    files: files.flatMap((file, index) => {
      const parts = paths[index].slice(directory === undefined ? 0 : 1);
      return parts.some((part) => SYSTEM_FILE_PATTERN.test(part)) ? [] : [{ key: parts.join('/'), file }];
    }),
  };
}
