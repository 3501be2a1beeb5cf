import { KolmoError } from '@kolmo/core';

export const MAX_PIXELS = 250_000_000;
export const MAX_FILE_BYTES = 2_000_000_000;
/** The samples of a deep image are held whole while its intensity range is found. */
export const MAX_SAMPLE_BYTES = 2_000_000_000;
/** The IFDs of a TIFF, or the frames of a DICOM file. */
export const MAX_PAGES = 100_000;
export const MAX_SELECTED_CHANNELS = 16;
/** A measure that asks for the native size gets a larger image shrunk to this area. */
export const MAX_NATIVE_PIXELS = 2048 * 2048;
/** The same limit for the raster sizes `screen`, which holds 1920×1080 pixels, and `full`. */
export const MAX_SCREEN_PIXELS = 2 ** 21;
export const MAX_FULL_PIXELS = 8192 * 8192;
export const WORKING_SIZES = { min: 16, max: 1024 } as const;
/** The working raster of a longer image is squeezed to this aspect, so that it keeps some rows. */
export const MAX_ASPECT = 64;

export const MAX_ZIP_ENTRIES = 1_000_000;
/** Deflate stops near 1,030, which only a file of one repeated byte reaches. */
export const MAX_ZIP_RATIO = 200;
/** An archive that unpacks to less than this may have any ratio: a few blank scans are no threat. */
export const ZIP_RATIO_FREE_BYTES = 100_000_000;

export function checkFileBytes(count: number): void {
  if (count <= MAX_FILE_BYTES) return;
  throw new KolmoError(
    'LIMIT_EXCEEDED',
    `The file has ${Math.ceil(count / 1e6)} MB, and the limit is ${MAX_FILE_BYTES / 1e6} MB. Compress or shrink it.`,
  );
}

export function checkPixels(width: number, height: number): void {
  if (width * height <= MAX_PIXELS) return;
  throw new KolmoError(
    'LIMIT_EXCEEDED',
    `The image has ${width}×${height} pixels, and the limit is ${MAX_PIXELS / 1e6} megapixels. Shrink it or cut it up.`,
  );
}

export function checkSampleBytes(count: number): void {
  if (count <= MAX_SAMPLE_BYTES) return;
  throw new KolmoError(
    'LIMIT_EXCEEDED',
    `The image unpacks to ${Math.ceil(count / 1e6)} MB, and the limit is ${MAX_SAMPLE_BYTES / 1e6} MB. Shrink it or cut it up.`,
  );
}
