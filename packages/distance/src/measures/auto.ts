import { defineMeasure } from '../base/measure.js';
import { identifier } from '../base/options.js';
import { NO_VECTOR_SET } from '../features/imported.js';
import { context } from './context.js';

export const auto = defineMeasure({
  name: 'auto',
  summary:
    'The default, for photos, textures and other shots of one scene. It adapts to the collection without labels.',
  options: { with: identifier('A vector set to use as one more view', NO_VECTOR_SET) },
  create: (options) => ({
    ...context.create({ formula: 'bound' }),
    diffuses: true,
    extraVectorSet: options.with === NO_VECTOR_SET ? undefined : options.with,
  }),
});
