import type { UseQueryResult } from '@tanstack/react-query';
import { STEADY } from '@/api/cache';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';

const MeasuresQuery = graphql(`
  query Measures {
    measures {
      name
      summary
      options {
        name
        description
        default
        words
        range {
          min
          max
          integer
        }
      }
    }
  }
`);

export type Option = ResultOf<typeof MeasuresQuery>['measures'][number]['options'][number];

/** The server's measures with their options. */
export function useMeasures(): UseQueryResult<ResultOf<typeof MeasuresQuery>> {
  return useApi(MeasuresQuery, {}, { meta: STEADY, staleTime: 'static' });
}
