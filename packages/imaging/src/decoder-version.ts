/** Tells caches of rasters, features and thumbnails which files an earlier decoder read differently. */
import { closeSync, constants, openSync, readSync } from 'node:fs';
import { isPlainCmyk, readJpegHeader } from './formats/jpeg-header.js';
import { SNIFF_BYTES, sniffFormat } from './formats/sniff.js';

/** Increment when the pixels decoded from some files change, and make `hasDecodingChanged` match those files. */
export const DECODER_VERSION = 3;

/** The formats of which many variants decode differently than under an earlier version. */
export const REVISED_FORMATS: readonly string[] = ['tiff', 'jpeg2000', 'heic', 'raw'];

/** Formats that an earlier version refused, which a cache may have recorded. */
const ADDED_FORMATS: readonly string[] = ['jxl', 'dicom'];

/** Whether an earlier version may have decoded this file differently, judged by its header. True if it is unreadable. */
export function hasDecodingChanged(path: string): boolean {
  let descriptor: number | undefined;
  const readBytes = (offset: number, length: number): Buffer => {
    const bytes = Buffer.alloc(length);
    return bytes.subarray(0, readSync(descriptor!, bytes, 0, length, offset));
  };
  try {
    descriptor = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK);
    const format = sniffFormat(readBytes(0, SNIFF_BYTES));
    return format === 'jpeg'
      ? isPlainCmyk(readJpegHeader(readBytes))
      : [...REVISED_FORMATS, ...ADDED_FORMATS].includes(format ?? '');
  } catch {
    return true;
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}
