import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';

const VectorSetsQuery = graphql(`
  query VectorSets($collection: String!) {
    vectorSets(collection: $collection) {
      name
      dimensions
      metric
      encoder
      imageCount
    }
  }
`);

export type VectorSet = ResultOf<typeof VectorSetsQuery>['vectorSets'][number];

/** The current collection's vector sets. The list is empty until they are loaded. */
export function useVectorSets(): VectorSet[] {
  return useApi(VectorSetsQuery, { collection: useCollection().name }).data?.vectorSets ?? [];
}
