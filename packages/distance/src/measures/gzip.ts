import { compressionDistance, compressionOptions } from '../compression/distance.js';
import { classicDeflate, fastDeflate } from '../compressors/deflate.js';
import { defineMeasure } from '../base/measure.js';
import { choice } from '../base/options.js';

export const gzip = defineMeasure({
  name: 'gzip',
  summary:
    'For flat graphics with exactly repeated pixels, and as a research baseline. A slow compression distance.',
  options: {
    ...compressionOptions,
    hash: choice(
      'How deflate looks for repeats; classic is the gzip of the papers',
      ['fast', 'classic'],
      'fast',
    ),
  },
  create: (options) =>
    compressionDistance('gzip', options, options.hash === 'fast' ? fastDeflate : classicDeflate),
});
