export interface UploadOptions {
  keyPrefix: string;
  /** What happens to a file whose key belongs to a different image. */
  onConflict: 'keepBoth' | 'replace' | 'skip';
  /** The code page of the names in zip archives, or '' for none. */
  encoding: string;
}

export const DEFAULT_UPLOAD_OPTIONS: UploadOptions = { keyPrefix: '', onConflict: 'keepBoth', encoding: '' };

/** The parameters that `putImages` and the archive route share. */
export function getKeyParameters({ keyPrefix, onConflict }: UploadOptions): {
  keyPrefix: string;
  replace: boolean;
  keepBoth: boolean;
} {
  return { keyPrefix, replace: onConflict === 'replace', keepBoth: onConflict === 'keepBoth' };
}
