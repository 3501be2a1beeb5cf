import { usePathname, useSearchParams } from 'next/navigation';
import { createContext, use } from 'react';
import { graphql, type ResultOf } from '@/api/graphql';

export const CollectionQuery = graphql(`
  query Collection($name: String!) {
    collection(name: $name) {
      id
      name
      imageCount
      missingCount
      defaultMeasure
      defaultMeasureWarning
    }
  }
`);

export type Collection = NonNullable<ResultOf<typeof CollectionQuery>['collection']>;

export const CollectionContext = createContext<Collection | null>(null);

/** The collection that the URL names, which need not exist. */
export function useCollectionName(): string | undefined {
  const name = useSearchParams().get('c');
  return (usePathname().startsWith('/collection/') && name) || undefined;
}

/** The collection of a page below /collection/. It exists and is loaded. */
export function useCollection(): Collection {
  const collection = use(CollectionContext);
  if (!collection) throw new Error('useCollection works only in a page below /collection/.');
  return collection;
}
