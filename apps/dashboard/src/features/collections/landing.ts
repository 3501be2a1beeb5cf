import { useRouter } from 'next/navigation';
import { useEffect } from 'react';
import type { ListedCollection } from '@/api/collection-list';
import { getCollectionHref } from '@/lib/params';
import { createStore } from '@/lib/store';

/** True from opening the printed sign-in link until the collections are known. */
export const isFirstVisit = createStore(false);

/** After the sign-in link, redirects to the gallery if there is exactly one collection. */
export function useLanding(collections: readonly ListedCollection[] | undefined): void {
  const router = useRouter();
  useEffect(() => {
    if (!collections || !isFirstVisit.get()) return;
    isFirstVisit.set(false);
    if (collections.length === 1) router.replace(getCollectionHref(collections[0].name));
  }, [collections, router]);
}
