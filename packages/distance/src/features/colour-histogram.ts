/** The m_p paper's colour feature: 32 bins for each of R, G and B, as shares of the pixels. */
import type { Raster } from '../base/raster.js';

const BINS = 32;
export const HISTOGRAM_LENGTH = 3 * BINS;

export function colourHistogram({ width, height, data }: Raster): Float64Array {
  const counts = new Float64Array(HISTOGRAM_LENGTH);
  for (let at = 0; at < data.length; at += 3) {
    counts[data[at] >> 3]++;
    counts[BINS + (data[at + 1] >> 3)]++;
    counts[2 * BINS + (data[at + 2] >> 3)]++;
  }
  return counts.map((count) => count / (width * height));
}
