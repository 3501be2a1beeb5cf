import { keepPreviousData } from '@tanstack/react-query';
import { useSearchParams } from 'next/navigation';
import { toBase64 } from '@/api/base64';
import { STEADY } from '@/api/cache';
import { request } from '@/api/client';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf, type VariablesOf } from '@/api/graphql';
import { usePaged, type Paged } from '@/api/hooks';
import { readRegion, type Region } from '@/shared/examples/region';
import { readUploadedExample } from '@/lib/example-store';
import { useFilter, type ImageFilter } from '@/shared/filter/filter';
import { GridImageFields } from '@/shared/images/grid-image';

export const MatchFields = graphql(
  `
    fragment MatchFields on Match {
      distance
      score
      verdict
      shares {
        colour
        texture
        layout
      }
      image {
        ...GridImageFields
      }
    }
  `,
  [GridImageFields],
);

const SimilarQuery = graphql(
  `
    query Similar(
      $collection: String!
      $to: Example!
      $region: Region
      $like: [Example!]
      $unlike: [Example!]
      $measure: String
      $filter: ImageFilter
      $after: String
    ) {
      similar(
        collection: $collection
        to: $to
        region: $region
        like: $like
        unlike: $unlike
        measure: $measure
        filter: $filter
        first: 100
        after: $after
      ) {
        exact
        unmeasuredCount
        nodes {
          ...MatchFields
        }
        pageInfo {
          hasNextPage
          endCursor
        }
      }
    }
  `,
  [MatchFields],
);

export type Match = ResultOf<typeof MatchFields>;

/** A stored image by its key, or a file that this browser keeps by its id. */
export type Example = { key: string } | { upload: string };

export interface Search {
  collection: string;
  example: Example;
  region: Region | null;
  /** The keys of further examples. */
  like: string[];
  unlike: string[];
  measure: string;
  filter: ImageFilter | null;
}

/** Removes from a URL all that belongs to its example. */
export const NEW_SEARCH = { key: null, upload: null, region: null, like: null, unlike: null, scan: null };

/** The search in the URL; null where it names no example. */
export function useSearch(): Search | null {
  const params = useSearchParams();
  const { name, defaultMeasure } = useCollection();
  const filter = useFilter();
  const [key, upload] = [params.get('key'), params.get('upload')];
  const example = key ? { key } : upload ? { upload } : null;
  return (
    example && {
      collection: name,
      example,
      region: readRegion(params.get('region')),
      like: params.getAll('like'),
      unlike: params.getAll('unlike'),
      measure: params.get('measure') ?? defaultMeasure,
      filter,
    }
  );
}

export async function buildSearchVariables({
  example,
  like,
  unlike,
  ...rest
}: Search): Promise<Omit<VariablesOf<typeof SimilarQuery>, 'after'>> {
  return {
    ...rest,
    like: like.map((key) => ({ key })),
    unlike: unlike.map((key) => ({ key })),
    to: 'key' in example ? example : { base64: await toBase64(await readUploadedExample(example.upload)) },
  };
}

/** The list stays on screen while feedback re-ranks it, so that the keyboard cursor keeps its index. */
const RANKING = { meta: STEADY, placeholderData: keepPreviousData };

export function useMatches(search: Search): Paged<ResultOf<typeof SimilarQuery>['similar']> {
  return usePaged(
    ['Similar', search],
    async (after, signal) =>
      (await request(SimilarQuery, { ...(await buildSearchVariables(search)), after }, signal)).similar,
    RANKING,
  );
}
