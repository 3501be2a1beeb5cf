import { WORKING_SIZE } from '@kolmo/distance';
import type { View } from '@kolmo/imaging';
import type { Collection } from '../../generated/prisma/client.js';
import { builder } from '../../platform/graphql/builder.js';
import { getView } from './view.js';

export const ViewModeType = builder.enumType('ViewMode', {
  values: {
    WHOLE: { value: 'whole', description: 'The whole image, shrunk to the working size.' },
    PATCHES: {
      value: 'patches',
      description: "Patches at the image's own scale, which keep fine texture.",
    },
  } as const,
});

export const StackModeType = builder.enumType('StackMode', {
  values: {
    PROJECTION: { value: 'projection', description: 'A stack is one image.' },
    PAGES: {
      value: 'pages',
      description: 'Each page of a TIFF or DICOM file in a source is an image, whose key ends in `#page=N`.',
    },
  } as const,
});

const ViewType = builder.objectRef<View>('View').implement({
  description: 'How a collection looks at its images.',
  fields: (t) => ({
    size: t.int({
      description: 'The working size, in pixels a side.',
      resolve: ({ size }) => size ?? WORKING_SIZE,
    }),
    mode: t.field({ type: ViewModeType, resolve: ({ mode }) => mode ?? 'whole' }),
    window: t.floatList({
      nullable: true,
      description: 'The sample values of deep images that become black and white.',
      resolve: ({ window }) => window,
    }),
    channels: t.intList({
      nullable: true,
      description: 'The channels of a multi-channel TIFF that are read, counted from 1. Null reads all.',
      resolve: ({ channels }) => channels,
    }),
    stacks: t.field({ type: StackModeType, resolve: ({ stacks }) => stacks ?? 'projection' }),
  }),
});

/** Each module adds its own fields to this type. */
export const CollectionType = builder.objectRef<Collection>('Collection').implement({
  fields: (t) => ({
    id: t.exposeID('id'),
    name: t.exposeString('name'),
    imageCount: t.exposeInt('imageCount'),
    createdAt: t.expose('createdAt', { type: 'DateTime' }),
    view: t.field({ type: ViewType, resolve: getView }),
  }),
});
