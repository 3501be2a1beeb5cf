import { STEADY } from '@/api/cache';
import { hasCode, request } from '@/api/client';
import { graphql, type ResultOf } from '@/api/graphql';
import { usePaged, type Paged } from '@/api/hooks';
import { buildSearchVariables, type Search } from '@/shared/examples/search';

const SourcesQuery = graphql(`
  query SourceMatches(
    $collection: String!
    $to: Example!
    $region: Region
    $filter: ImageFilter
    $after: String
  ) {
    similar(
      collection: $collection
      to: $to
      region: $region
      measure: "keypoints"
      filter: $filter
      first: 20
      after: $after
    ) {
      unmeasuredCount
      nodes {
        verdict
        image {
          key
          width
          height
          previewUrl
        }
        alignment {
          inlierCount
          homography
          polygon {
            x
            y
          }
          examplePolygon {
            x
            y
          }
        }
      }
      pageInfo {
        hasNextPage
        endCursor
      }
    }
  }
`);

type SourcePage = ResultOf<typeof SourcesQuery>['similar'];
export type SourceMatch = SourcePage['nodes'][number];
export type Alignment = NonNullable<SourceMatch['alignment']>;
export type Polygon = Alignment['polygon'];

export function useSources(search: Search): Paged<SourcePage> {
  const readPage = async (after: string | null, signal: AbortSignal): Promise<SourcePage> => {
    const { collection, to, region, filter } = await buildSearchVariables(search);
    for (;;) {
      try {
        return (await request(SourcesQuery, { collection, to, region, filter, after }, signal)).similar;
      } catch (error) {
        // The server has waited for the job before it answers this, so the loop does not spin.
        if (!hasCode(error, 'INDEX_BUILDING')) throw error;
      }
    }
  };
  return usePaged(['SourceMatches', search], readPage, { meta: STEADY });
}
