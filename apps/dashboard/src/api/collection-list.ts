import type { UseQueryResult } from '@tanstack/react-query';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';
import { JobFields } from '@/api/job';

const CollectionsQuery = graphql(
  `
    query Collections {
      collections {
        id
        name
        imageCount
        covers {
          thumbnailUrl
        }
        activeJobs {
          ...JobFields
        }
      }
    }
  `,
  [JobFields],
);

export type ListedCollection = ResultOf<typeof CollectionsQuery>['collections'][number];

export function useCollections(): UseQueryResult<ResultOf<typeof CollectionsQuery>> {
  return useApi(CollectionsQuery, {});
}
