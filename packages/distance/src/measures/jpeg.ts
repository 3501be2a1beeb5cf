/** The NID paper's JPEG variant: y's quantised coefficients follow x's, under Huffman tables made for the whole. */
import { formulaOption, formulas } from '../compression/formulas.js';
import { sizeOption } from '../compression/size.js';
import { JpegCode, packCounts } from '../jpeg/code.js';
import { countSymbols } from '../jpeg/symbols.js';
import { defineMeasure } from '../base/measure.js';
import { choice, numeric } from '../base/options.js';

export const jpeg = defineMeasure({
  name: 'jpeg',
  summary:
    'For photos from one source, by the amount and fineness of their detail. A fast compression distance.',
  options: {
    quality: numeric('The JPEG quality', { min: 1, max: 100, integer: true }, 75),
    formula: formulaOption,
    size: sizeOption('native'),
    input: choice('What is compressed', ['colour', 'grey'], 'colour'),
  },
  create: ({ quality, formula, size, input }) => ({
    feature: {
      input: 'raster',
      key: `jpeg/1/${size}/${input}/${quality}`,
      size,
      extract: (raster) => packCounts(countSymbols(raster, quality, input)),
    },
    // The order of a join does not change its counts.
    symmetric: true,
    pairMicroseconds: 0.7,
    open(features) {
      const codes = features.map((feature) => new JpegCode(feature));
      return {
        distances(query, rows) {
          const x = new JpegCode(query);
          const joinedWith = x.joined();
          return new Float64Array(rows.length).map((_, at) => {
            const y = codes[rows[at]];
            const xy = joinedWith(y);
            return formulas[formula].distance(x.bits, y.bits, xy, xy);
          });
        },
      };
    },
  }),
});
