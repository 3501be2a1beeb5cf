import { parseId } from '../../platform/common/text.js';
import { builder } from '../../platform/graphql/builder.js';
import { batched } from '../../platform/graphql/context.js';
import {
  definePageType,
  parseCursor,
  parseOffset,
  parsePageSize,
  toPage,
} from '../../platform/graphql/paging.js';
import { CollectionType } from '../collections/graphql.js';
import { ImageType } from '../images/graphql.js';
import { readImagesById } from '../images/repository.js';
import {
  countVariantSets,
  readVariantIds,
  readVariantSets,
  type VariantRange,
  type VariantSetRow,
} from './variant-repository.js';

const loadImages = batched(async ({ db }, ranges: readonly VariantRange[]) => {
  const idLists = await readVariantIds(db, ranges);
  const images = await readImagesById(db, idLists.flat());
  return idLists.map((ids) => ids.flatMap((id) => images.get(id) ?? []));
});

const VariantSetType = builder.objectRef<VariantSetRow>('VariantSet').implement({
  description:
    'Images of one scene or template that differ in a real change, so none replaces another. Of a group of copies, it has only the best original.',
  fields: (t) => ({
    id: t.exposeID('setIndex', { description: 'It holds until the next scan.' }),
    imageCount: t.exposeInt('imageCount'),
    images: t.field({
      type: [ImageType],
      args: { first: t.arg.int({ defaultValue: 20 }), offset: t.arg.int({ defaultValue: 0 }) },
      resolve: (set, { first, offset }, context) =>
        loadImages(context, { ...set, first: parsePageSize(first), offset: parseOffset(offset) }),
    }),
  }),
});

const VariantSetPageType = definePageType(VariantSetType);

builder.objectFields(CollectionType, (t) => ({
  variantSetCount: t.int({ resolve: ({ id }, _, { services }) => countVariantSets(services.db, id) }),
  variants: t.field({
    type: VariantSetPageType,
    description: 'The sets of variants that the last finished `findDuplicates` found, the largest first.',
    args: { first: t.arg.int({ defaultValue: 20 }), after: t.arg.string() },
    async resolve({ id }, { first, after }, { services }) {
      const [size, position] = [parsePageSize(first), parseCursor(after)];
      const sets = await readVariantSets(services.db, id, position ? parseId(position) : -1, size + 1);
      return toPage(sets, size, ({ setIndex }) => String(setIndex));
    },
  }),
}));
