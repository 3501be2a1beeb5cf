import { useQueries } from '@tanstack/react-query';
import { useState } from 'react';
import { request } from '@/api/client';
import { graphql, type ResultOf } from '@/api/graphql';
import { buildQueryOptions } from '@/api/hooks';
import { applyPatches, getListId } from '@/shared/labelling/patched-list';
import type { ImageFilter } from '@/shared/filter/filter';
import type { ImageList } from '@/shared/images/grid';
import { GridImageFields } from '@/shared/images/grid-image';
import { usePatchedImages } from '@/shared/images/patches';
import type { FullList } from '@/shared/labelling/selection';

export type ImageSort = ReturnType<typeof graphql.scalar<'ImageSort'>>;

const PageQuery = graphql(
  `
    query GalleryPage(
      $collection: String!
      $filter: ImageFilter
      $sort: ImageSort
      $first: Int!
      $offset: Int!
    ) {
      collection(name: $collection) {
        images(first: $first, offset: $offset, filter: $filter, sort: $sort) {
          totalCount
          nodes {
            ...GridImageFields
          }
        }
      }
    }
  `,
  [GridImageFields],
);

const PAGE = 200;
const getPageIndex = (index: number): number => Math.floor(index / PAGE);

interface Gallery {
  /** Undefined until the images are counted. */
  data: ImageList | undefined;
  error: Error | null;
  refetch: () => void;
}

/** The images that pass a filter. Only the pages near the viewport are read, so any index takes one request. */
export function useGallery(collection: string, filter: ImageFilter | null, sort: ImageSort | null): Gallery {
  const [[firstPage, lastPage], setWanted] = useState([0, 0]);
  const pages = useQueries({
    queries: Array.from({ length: lastPage - firstPage + 1 }, (_, index) =>
      buildQueryOptions(PageQuery, {
        collection,
        filter,
        sort,
        first: PAGE,
        offset: (firstPage + index) * PAGE,
      }),
    ),
  });
  const results = pages.map(({ data }) => data?.collection?.images);
  const firstLoaded = Math.max(0, results.findIndex(Boolean));
  const firstGap = results.indexOf(undefined, firstLoaded);
  const loaded = results
    .slice(firstLoaded, firstGap < 0 ? undefined : firstGap)
    .flatMap((page) => page!.nodes);
  const offset = (firstPage + firstLoaded) * PAGE;

  // The count comes with the page, so that the two always agree. It is remembered while a far page loads.
  const listId = getListId(filter);
  const [cachedCount, setCachedCount] = useState<{ listId: string; totalCount: number }>();
  const totalCount =
    results[firstLoaded]?.totalCount ?? (cachedCount?.listId === listId ? cachedCount.totalCount : undefined);
  if (totalCount !== undefined && (cachedCount?.listId !== listId || cachedCount.totalCount !== totalCount))
    setCachedCount({ listId, totalCount });

  const range = {
    images: loaded,
    includesStart: offset === 0,
    includesEnd: offset + loaded.length === totalCount,
  };
  const images = applyPatches(range, usePatchedImages(), filter);
  const count =
    totalCount === undefined ? undefined : Math.max(0, totalCount + images.length - loaded.length);
  const failed = pages.filter((query) => query.error && !query.data);
  return {
    data:
      count === undefined
        ? undefined
        : {
            count,
            getImage: (index) => images[index - offset],
            // A margin on both sides prefetches the adjacent pages.
            onRange: (start, end) =>
              setWanted([
                getPageIndex(Math.max(0, start - PAGE / 2)),
                getPageIndex(Math.min(count, end + PAGE / 2)),
              ]),
          },
    error: failed[0]?.error ?? null,
    refetch: () => failed.forEach((query) => void query.refetch()),
  };
}

const KeysQuery = graphql(`
  query GalleryKeys(
    $collection: String!
    $filter: ImageFilter
    $sort: ImageSort
    $first: Int!
    $offset: Int!
    $after: String
  ) {
    collection(name: $collection) {
      images(first: $first, offset: $offset, after: $after, filter: $filter, sort: $sort) {
        nodes {
          key
        }
        pageInfo {
          endCursor
        }
      }
    }
  }
`);

const MAX_PAGE_SIZE = 1000;

export function createFullList(
  collection: string,
  filter: ImageFilter | null,
  sort: ImageSort | null,
): FullList {
  return {
    filter: filter ?? {},
    // `applyPatches` puts a returning image back by its key, so in another order it waits for the server.
    listId: getListId(filter) + (sort ? JSON.stringify(sort) : ''),
    async keysBetween(first, last) {
      const keys: string[] = [];
      let after: string | null = null;
      for (let start = first; start <= last; start += MAX_PAGE_SIZE) {
        const page = { first: Math.min(MAX_PAGE_SIZE, last + 1 - start), offset: after ? 0 : first };
        const result: ResultOf<typeof KeysQuery> = await request(KeysQuery, {
          collection,
          filter,
          sort,
          after,
          ...page,
        });
        keys.push(...(result.collection?.images.nodes.map(({ key }) => key) ?? []));
        after = result.collection?.images.pageInfo.endCursor ?? null;
        if (!after) break;
      }
      return keys;
    },
  };
}
