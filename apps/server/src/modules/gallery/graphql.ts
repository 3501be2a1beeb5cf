import type { Collection } from '../../generated/prisma/client.js';
import { builder } from '../../platform/graphql/builder.js';
import {
  PageInfoType,
  parseCursor,
  parseOffset,
  parsePageSize,
  type Page,
} from '../../platform/graphql/paging.js';
import { prepareAudit } from '../audit/audit-job.js';
import { CollectionType } from '../collections/graphql.js';
import { filtersByInspection } from '../images/attribute-repository.js';
import { ImageFilterInput, ImageType } from '../images/graphql.js';
import { countImages, type Image } from '../images/repository.js';
import { readSortedPage } from './pages.js';
import {
  countFacetValues,
  FACET_KEYS,
  facetsByInspection,
  SORT_KEYS,
  sortsByInspection,
  type FacetValue,
} from './repository.js';

/** Both parts are read lazily. */
interface LazyPage {
  page: () => Promise<Page<Image>>;
  count: () => Promise<number>;
}

const ImagePageType = builder.objectRef<LazyPage>('ImagePage').implement({
  fields: (t) => ({
    nodes: t.field({ type: [ImageType], resolve: async ({ page }) => (await page()).nodes }),
    totalCount: t.int({ description: 'All images that pass the filter.', resolve: ({ count }) => count() }),
    pageInfo: t.field({ type: PageInfoType, resolve: async ({ page }) => (await page()).pageInfo }),
  }),
});

const SortKeyType = builder.enumType('ImageSortKey', {
  description: '`NAME` is the last part of the key.',
  values: SORT_KEYS,
});

const ImageSortInput = builder.inputType('ImageSort', {
  description: 'Images that lack the value come last.',
  fields: (t) => ({
    by: t.field({ type: SortKeyType, required: true }),
    descending: t.boolean(),
    path: t.stringList({ description: 'With `METADATA`, the field.' }),
  }),
});

const FacetKeyType = builder.enumType('FacetKey', {
  description: '`METADATA_FIELD` counts the names of fields, and `METADATA` the values of one.',
  values: FACET_KEYS,
});

export const FacetValueType = builder.objectRef<FacetValue>('FacetValue').implement({
  fields: (t) => ({ value: t.exposeString('value'), count: t.exposeInt('count') }),
});

builder.objectFields(CollectionType, (t) => ({
  images: t.field({
    type: ImagePageType,
    description: 'In the order of their keys, unless `sort` gives another.',
    args: {
      first: t.arg.int({ defaultValue: 100 }),
      after: t.arg.string(),
      offset: t.arg.int({
        description: 'Skips this many. It is for jumping; to read on, `after` is quicker.',
      }),
      filter: t.arg({ type: ImageFilterInput }),
      sort: t.arg({ type: ImageSortInput }),
    },
    async resolve(found: Collection, { first, after, offset, filter, sort }, { services }) {
      const request = {
        size: parsePageSize(first),
        after: parseCursor(after),
        offset: parseOffset(offset),
        filter,
        sort,
      };
      const needsAudit = (filter && filtersByInspection(filter)) || (sort && sortsByInspection(sort));
      const collection = needsAudit ? await prepareAudit(services, found) : found;
      let page: Promise<Page<Image>> | undefined;
      return {
        page: () => (page ??= readSortedPage(services, collection, request)),
        count: () => countImages(services.db, collection, filter),
      };
    },
  }),
  facet: t.field({
    type: [FacetValueType],
    description:
      'The values of one attribute among the images that pass the filter, the most frequent first.',
    args: {
      by: t.arg({ type: FacetKeyType, required: true, defaultValue: 'LABEL' }),
      path: t.arg.stringList({ description: 'With `METADATA`, the field.' }),
      filter: t.arg({ type: ImageFilterInput }),
      first: t.arg.int({ defaultValue: 50 }),
    },
    async resolve(collection, { by, path, filter, first }, { services }) {
      const limit = parsePageSize(first);
      if (facetsByInspection(by) || (filter && filtersByInspection(filter)))
        await prepareAudit(services, collection);
      return countFacetValues(services.db, collection.id, { by, path, filter, limit });
    },
  }),
}));
