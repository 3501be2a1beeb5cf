import { parseExactJson } from '../../platform/common/exact-json.js';
import { builder } from '../../platform/graphql/builder.js';
import { batchedByCollection } from '../../platform/graphql/context.js';
import { CollectionType } from '../collections/graphql.js';
import {
  AttributeRangeInput,
  DateRangeInput,
  ImageIssueType,
  MapAreaInput,
  MetadataDateRangeInput,
} from './attribute-graphql.js';
import { getRenditionUrl } from './rendition-url.js';
import { SIDES, type Rendition } from './renditions.js';
import { countImages, findImageByKey, readFirstImages, type Image } from './repository.js';

const COVERS = 4;

export const ImageType = builder.objectRef<Image>('Image').implement({
  fields(t) {
    const url = (rendition: Rendition): ReturnType<typeof t.string> =>
      t.string({
        description: `A WebP of at most ${SIDES[rendition]} pixels a side. The URL is relative to the server's origin, needs no key and lasts at least a day.`,
        resolve: (image, _, context) => getRenditionUrl(context, image, rendition),
      });
    return {
      key: t.exposeString('key'),
      labels: t.exposeStringList('labels'),
      suggestedLabels: t.exposeStringList('suggestedLabels', {
        description: 'Those of its labels that came from an accepted suggestion.',
      }),
      hash: t.exposeString('hash', { description: 'SHA-256 of the file.' }),
      width: t.exposeInt('width'),
      height: t.exposeInt('height'),
      byteSize: t.exposeInt('byteSize'),
      format: t.exposeString('format'),
      metadata: t.field({
        type: 'JSON',
        nullable: true,
        resolve: ({ metadataJson }) => parseExactJson(metadataJson ?? 'null'),
      }),
      missing: t.exposeBoolean('isMissing', {
        description: 'Whether its file was not found by the latest import or rebuild. It stays searchable.',
      }),
      thumbnailUrl: url('thumbnail'),
      previewUrl: url('preview'),
    };
  },
});

const MetadataRangeInput = builder.inputType('MetadataRange', {
  description: 'The metadata has a number at `path` that lies within the bounds, which are included.',
  fields: (t) => ({ path: t.stringList({ required: true }), min: t.float(), max: t.float() }),
});

const MetadataValuesInput = builder.inputType('MetadataValues', {
  description: 'The metadata has one of these values at `path`, or a list with one of them there.',
  fields: (t) => ({
    path: t.stringList({ required: true }),
    anyOf: t.stringList({
      required: true,
      description: 'Each matches that text, and the number or boolean that it spells.',
    }),
    negated: t.boolean({ description: 'If true, the images that have none of them match.' }),
  }),
});

export const ImageFilterInput = builder.inputType('ImageFilter', {
  description: 'An image must meet every condition that is given.',
  fields: (t) => ({
    labels: t.stringList({ description: 'It has any of these labels.' }),
    allLabels: t.stringList({ description: 'It has all of these labels.' }),
    withoutLabels: t.stringList({ description: 'It has none of these labels.' }),
    unlabelled: t.boolean({ description: 'If true it has no label, and if false at least one.' }),
    suggested: t.boolean({ description: 'Whether it has a label from an accepted suggestion.' }),
    missing: t.boolean({ description: 'Whether its file is missing.' }),
    group: t.string({ description: 'It is in this query group.' }),
    keys: t.stringList({ description: 'It has one of these keys.' }),
    keyPrefix: t.string({ description: 'Its key starts with this.' }),
    metadata: t.field({
      type: 'JSON',
      description: 'Its metadata contains this, such as `{ site: "north" }`.',
    }),
    metadataValues: t.field({ type: [MetadataValuesInput] }),
    metadataRanges: t.field({ type: [MetadataRangeInput] }),
    metadataDates: t.field({ type: [MetadataDateRangeInput] }),
    nameContains: t.string({ description: 'Its key contains this, in any letter case.' }),
    formats: t.stringList({ description: 'It has one of these formats.' }),
    cameras: t.stringList({ description: 'It is from one of these cameras.' }),
    capturedAt: t.field({ type: DateRangeInput, description: "In the camera's local time." }),
    addedAt: t.field({ type: DateRangeInput, description: 'In UTC.' }),
    ranges: t.field({ type: [AttributeRangeInput] }),
    issues: t.field({ type: [ImageIssueType], description: 'It has any of these issues.' }),
    outlier: t.boolean({ description: 'Whether its `outlierScore` is 0.5 or more.' }),
    mapArea: t.field({ type: MapAreaInput, description: 'Its point on the map lies in this area.' }),
    conflictingLabels: t.boolean({ description: 'Whether it has a copy with other labels.' }),
  }),
});

export const ImageSelectionInput = builder.inputType('ImageSelection', {
  description: 'Give either `keys` or `filter`. The filter `{}` selects every image.',
  fields: (t) => ({
    keys: t.stringList(),
    filter: t.field({ type: ImageFilterInput }),
    except: t.stringList({ description: 'Keys to leave out.' }),
  }),
});

const loadCovers = batchedByCollection(({ db }, ids) => readFirstImages(db, ids, COVERS));

builder.objectFields(CollectionType, (t) => ({
  covers: t.field({
    type: [ImageType],
    description: 'The first few images, for a preview.',
    resolve: ({ id }, _, context) => loadCovers(context, id),
  }),
  missingCount: t.int({
    description: 'The number of images whose file is missing.',
    resolve: (collection, _, { services }) => countImages(services.db, collection, { missing: true }),
  }),
  image: t.field({
    type: ImageType,
    nullable: true,
    args: { key: t.arg.string({ required: true }) },
    resolve: ({ id }, { key }, { services }) => findImageByKey(services.db, id, key),
  }),
}));
