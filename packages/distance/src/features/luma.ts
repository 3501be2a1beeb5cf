import type { Raster } from '../base/raster.js';

/** Y = 0.299 R + 0.587 G + 0.114 B (ITU-R BT.601), one byte a pixel. */
export function luma({ data }: Raster): Uint8Array {
  const grey = new Uint8Array(data.length / 3);
  for (let pixel = 0, at = 0; pixel < grey.length; pixel++, at += 3) {
    grey[pixel] = (19595 * data[at] + 38470 * data[at + 1] + 7471 * data[at + 2] + 32768) >> 16;
  }
  return grey;
}
