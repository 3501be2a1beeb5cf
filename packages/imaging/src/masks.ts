/** A segmentation mask stores small class numbers as grey levels, which look black unless they are stretched. */
import type { Raster } from '@kolmo/distance';
import type { Format } from './formats/sniff.js';
import type { Pixels } from './base/samples.js';

/** The lossless formats in which masks are stored. */
export const MASK_FORMATS: readonly Format[] = ['png', 'tiff', 'bmp', 'pnm', 'gif'];
const MAX_CLASS_NUMBER = 31;

/** A quick test on a thumbnail. The margin allows for the overshoot of the Lanczos filter. */
export function isNearlyBlackGrey({ data }: Raster): boolean {
  return data.every((level, index) => level <= 2 * MAX_CLASS_NUMBER && level === data[index - (index % 3)]);
}

/** Scales the largest class number to white. Returns undefined if the levels are not class numbers. */
export function stretchClassNumbers(pixels: Pixels): Pixels | undefined {
  const maxLevel = pixels.data.reduce((max, level) => Math.max(max, level), 0);
  if (maxLevel === 0 || maxLevel > MAX_CLASS_NUMBER) return undefined;
  return { ...pixels, data: pixels.data.map((level) => (level * 255) / maxLevel) };
}
