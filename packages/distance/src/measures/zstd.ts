import { compressionDistance, wholeWindowOptions } from '../compression/distance.js';
import { zstandard } from '../compressors/zstd.js';
import { defineMeasure } from '../base/measure.js';

export const zstd = defineMeasure({
  name: 'zstd',
  summary:
    'For the same images as gzip, at sizes too large for its 32 KB window. A very slow compression distance.',
  options: wholeWindowOptions,
  create: (options) => compressionDistance('zstd', options, zstandard),
});
