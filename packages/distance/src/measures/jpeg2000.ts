import { compressionDistance, compressionOptions } from '../compression/distance.js';
import { losslessJpeg2000 } from '../compressors/jpeg2000.js';
import { defineMeasure } from '../base/measure.js';
import { choice } from '../base/options.js';

const { join, n, formula, size, input } = compressionOptions;

export const jpeg2000 = defineMeasure({
  name: 'jpeg2000',
  summary:
    'For textures (try join=h), as a research baseline. A very slow compression distance, with lossless JPEG 2000.',
  options: {
    // A wavelet sees no repeat beyond its neighbours, so only interleaving tells a picture from its like.
    join: choice(join.description, ['h', 'v', 'hi', 'vi', 'blocks'], 'hi'),
    n,
    formula,
    size,
    input: choice(input.description, ['colour', 'grey'], 'colour'),
  },
  create: (options) => compressionDistance('jpeg2000', { ...options, scan: 'h' }, losslessJpeg2000),
});
