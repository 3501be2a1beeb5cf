import type { UseQueryResult } from '@tanstack/react-query';
import { useMemo } from 'react';
import { useCollection } from '@/api/collection';
import { graphql, type ResultOf } from '@/api/graphql';
import { useApi } from '@/api/hooks';

const LabelsQuery = graphql(`
  query Labels($collection: String!) {
    collection(name: $collection) {
      unlabelledCount
      labels {
        id
        name
        colour
        imageCount
      }
    }
  }
`);

type LabelsResult = ResultOf<typeof LabelsQuery>;
export type Label = NonNullable<LabelsResult['collection']>['labels'][number];

export function useLabelsQuery(): UseQueryResult<LabelsResult> {
  return useApi(LabelsQuery, { collection: useCollection().name });
}

/** Undefined until they are loaded. */
export function useLabels(): Label[] | undefined {
  return useLabelsQuery().data?.collection?.labels;
}

export function useLabelColours(): ReadonlyMap<string, string> {
  const labels = useLabels();
  return useMemo(() => new Map(labels?.map(({ name, colour }) => [name, colour])), [labels]);
}

/** The label with this name, or else one that differs from it only in letter case. */
export function findLabel(labels: readonly Label[], text: string): Label | undefined {
  const name = text.trim().normalize();
  return (
    labels.find((label) => label.name === name) ??
    labels.find((label) => label.name.toLowerCase() === name.toLowerCase())
  );
}
