import {
  MutationCache,
  notifyManager,
  QueryCache,
  QueryClient,
  type QueryFilters,
} from '@tanstack/react-query';
import { hasCode, isTransient } from '@/api/client';

export const VIEWER_KEY = ['Viewer'];

/** Marks a query that must not change while it is displayed, such as a ranking: `refresh` only makes it stale. */
export const STEADY = { steady: true };

function onError(error: Error): void {
  if (hasCode(error, 'UNAUTHENTICATED')) cache.setQueryData(VIEWER_KEY, null);
}

export const cache: QueryClient = new QueryClient({
  queryCache: new QueryCache({ onError }),
  mutationCache: new MutationCache({ onError }),
  defaultOptions: {
    // The server is often on localhost, so `navigator.onLine` is ignored.
    queries: {
      networkMode: 'always',
      staleTime: 10_000,
      retry: (failures, error) => failures < 1 && hasCode(error, 'OFFLINE'),
      refetchOnWindowFocus: (query) => !query.meta?.steady,
    },
    mutations: { networkMode: 'always' },
  },
});

/** Refetches the active queries after a change on the server. False if a read should be retried. */
export async function refresh(options: { interrupt?: boolean } = {}): Promise<boolean> {
  const filters: QueryFilters = { type: 'active', predicate: (query) => !query.meta?.steady };
  await cache.invalidateQueries({ refetchType: 'none' });
  await cache.refetchQueries(filters, { cancelRefetch: options.interrupt ?? true });
  // Components are notified in a later task. Until then they hold the old data, so optimistic values must stay.
  await new Promise<void>((resolve) => notifyManager.schedule(resolve));
  return !cache
    .getQueryCache()
    .findAll(filters)
    .some(({ state }) => isTransient(state.error));
}

/** Refetches the active `STEADY` queries, after images were deleted or restored. */
export function refreshSteady(): void {
  void cache.refetchQueries({ type: 'active', predicate: ({ meta }) => Boolean(meta?.steady) });
}
