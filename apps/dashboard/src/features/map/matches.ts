import { useQuery, type UseQueryResult } from '@tanstack/react-query';
import { request } from '@/api/client';
import { graphql } from '@/api/graphql';
import type { Marker } from '@/features/map/thumbnails';
import { buildSearchVariables, type Search } from '@/shared/examples/search';

const MatchesQuery = graphql(`
  query MapMatches(
    $collection: String!
    $to: Example!
    $region: Region
    $like: [Example!]
    $unlike: [Example!]
    $measure: String
    $filter: ImageFilter
  ) {
    similar(
      collection: $collection
      to: $to
      region: $region
      like: $like
      unlike: $unlike
      measure: $measure
      filter: $filter
      first: 30
    ) {
      nodes {
        image {
          key
          thumbnailUrl
          mapPosition {
            x
            y
          }
        }
      }
    }
  }
`);

async function fetchMarkers(search: Search, signal: AbortSignal): Promise<Marker[]> {
  const { similar } = await request(MatchesQuery, await buildSearchVariables(search), signal);
  return similar.nodes.flatMap(({ image }, rank) =>
    image.mapPosition
      ? { ...image.mapPosition, image, colour: 'var(--color-accent)', badge: String(rank + 1) }
      : [],
  );
}

/** The first results of a search, numbered by rank. */
export function useMatchMarkers(search: Search | null, layoutId: number): UseQueryResult<Marker[]> {
  return useQuery({
    queryKey: ['MapMatches', search, layoutId],
    queryFn: ({ signal }) => (search ? fetchMarkers(search, signal) : []),
  });
}
