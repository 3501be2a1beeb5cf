import {
  measures,
  parseMeasure,
  type MeasureDefinition,
  type NumberRange,
  type Option,
} from '@kolmo/distance';
import { builder } from '../../platform/graphql/builder.js';

const NumberRangeType = builder.objectRef<NumberRange>('NumberRange').implement({
  fields: (t) => ({
    min: t.exposeFloat('min'),
    max: t.exposeFloat('max'),
    integer: t.boolean({ resolve: ({ integer }) => integer ?? false }),
  }),
});

const MeasureOptionType = builder.objectRef<Option & { name: string }>('MeasureOption').implement({
  description: 'An option takes one of its words, or a number in its range. With neither, it takes a name.',
  fields: (t) => ({
    name: t.exposeString('name'),
    description: t.exposeString('description'),
    default: t.string({ resolve: (option) => String(option.default) }),
    words: t.exposeStringList('words'),
    range: t.expose('range', { type: NumberRangeType, nullable: true }),
  }),
});

const MeasureDefinitionType = builder.objectRef<MeasureDefinition>('MeasureDefinition').implement({
  fields: (t) => ({
    name: t.exposeString('name'),
    summary: t.exposeString('summary'),
    learned: t.boolean({
      description: 'Whether it learns from labels, so that it needs `startTuning`. A run cross-validates it.',
      resolve: ({ name }) => parseMeasure(name).learned ?? false,
    }),
    options: t.field({
      type: [MeasureOptionType],
      resolve: ({ options }) => Object.entries(options).map(([name, option]) => ({ name, ...option })),
    }),
  }),
});

builder.queryField('measures', (t) =>
  t.field({ authScopes: { role: 'reader' }, type: [MeasureDefinitionType], resolve: () => measures }),
);
