import { defineMeasure } from '../base/measure.js';
import { NO_VECTOR_SET } from '../features/imported.js';
import { auto } from './auto.js';

export const tuned = defineMeasure({
  name: 'tuned',
  summary:
    'For a labelled collection: like auto, but it learns which differences separate your classes. Tune the collection first.',
  options: {},
  create: () => ({ ...auto.create({ with: NO_VECTOR_SET }), learned: true }),
});
