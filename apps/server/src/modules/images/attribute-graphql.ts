/** The input types of `AttributeFilter`. */
import { IMAGE_ISSUES } from '@kolmo/analysis/audit';
import { builder } from '../../platform/graphql/builder.js';
import { NUMERIC_ATTRIBUTES, type NumericAttribute } from './attribute-repository.js';

export const ImageIssueType = builder.enumType('ImageIssue', {
  description: "Judged against the collection's own norm.",
  values: IMAGE_ISSUES,
});

const NumericAttributeType = builder.enumType('NumericAttribute', {
  values: Object.keys(NUMERIC_ATTRIBUTES) as NumericAttribute[],
});

export const AttributeRangeInput = builder.inputType('AttributeRange', {
  description: 'The bounds are included.',
  fields: (t) => ({
    attribute: t.field({ type: NumericAttributeType, required: true }),
    min: t.float(),
    max: t.float(),
  }),
});

export const DateRangeInput = builder.inputType('DateRange', {
  description:
    'The bounds are included. Each is a date and time in ISO 8601, or a prefix of one, such as "2024-05".',
  fields: (t) => ({ from: t.string(), to: t.string() }),
});

export const MetadataDateRangeInput = builder.inputType('MetadataDateRange', {
  description: 'The metadata has a date in ISO 8601 at `path`, within the bounds of a `DateRange`.',
  fields: (t) => ({ path: t.stringList({ required: true }), from: t.string(), to: t.string() }),
});

const MapVertexInput = builder.inputType('MapVertex', {
  fields: (t) => ({ x: t.float({ required: true }), y: t.float({ required: true }) }),
});

export const MapAreaInput = builder.inputType('MapArea', {
  fields: (t) => ({
    layoutId: t.int({
      required: true,
      description: '`ImageMap.layoutId`. Once the map has another layout, the area has no images.',
    }),
    polygon: t.field({ type: [MapVertexInput], required: true }),
  }),
});
