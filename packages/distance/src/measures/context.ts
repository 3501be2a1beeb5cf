import { defineMeasure } from '../base/measure.js';
import { choice } from '../base/options.js';
import { openContextScanner } from '../signature/scanner.js';
import { signature } from '../signature/signature.js';

export const context = defineMeasure({
  name: 'context',
  summary:
    'For thresholds: compares colour and texture from 0 to 1, independent of the collection. It ranks less well than auto.',
  options: {
    formula: choice(
      'What the excess of the join is divided by: its upper bound (0 to 1), or the longer code (1 and above)',
      ['bound', 'max'],
      'bound',
    ),
  },
  create: ({ formula }) => ({
    feature: signature,
    symmetric: true,
    pairMicroseconds: 2,
    open: (features) => openContextScanner(features, formula),
  }),
});
