import { useCollection } from '@/api/collection';
import { graphql, type VariablesOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';

const FacetQuery = graphql(`
  query Facet($collection: String!, $by: FacetKey!, $path: [String!]) {
    collection(name: $collection) {
      facet(by: $by, path: $path, first: 30) {
        value
        count
      }
    }
  }
`);

/** A facet reads the whole collection, so a caller enables it only once the user looks at it. */
export function useFacet(
  facet: Omit<VariablesOf<typeof FacetQuery>, 'collection'>,
  enabled = true,
): { value: string; count: number }[] {
  return (
    useApi(FacetQuery, { collection: useCollection().name, ...facet }, { enabled }).data?.collection?.facet ??
    []
  );
}
