import {
  useInfiniteQuery,
  useMutation,
  useQuery,
  type UseMutationResult,
  type UseQueryOptions,
  type UseQueryResult,
} from '@tanstack/react-query';
import { getOperationAST } from 'graphql';
import { useMemo, useRef } from 'react';
import { refresh } from '@/api/cache';
import { request, type Operation } from '@/api/client';
import { showError } from '@/lib/toast';

type Options<Result> = Omit<UseQueryOptions<Result>, 'queryKey' | 'queryFn' | 'select'>;

export function buildQueryOptions<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
): { queryKey: unknown[]; queryFn: (context: { signal: AbortSignal }) => Promise<Result> } {
  return {
    queryKey: [getOperationAST(operation)?.name?.value, variables],
    queryFn: ({ signal }) => request(operation, variables, signal),
  };
}

/** A cached query. */
export function useApi<Result, Variables>(
  operation: Operation<Result, Variables>,
  variables: NoInfer<Variables>,
  options?: Options<NoInfer<Result>>,
): UseQueryResult<Result> {
  return useQuery({ ...buildQueryOptions(operation, variables), ...options });
}

interface ActionOptions<Result, Variables> {
  /** Runs before the page's data are read again, so it can leave a page whose subject is gone. */
  onDone?: (result: Result, variables: Variables) => void;
  /** Set where the caller shows `error` itself, as a form does. Otherwise it goes to a toast. */
  inlineError?: boolean;
}

/** Makes `mutate` ignore a call while one with equal variables is pending, as after a repeated Enter. */
export function useSingleFlight<Result, Variables>(
  mutation: UseMutationResult<Result, Error, Variables>,
): UseMutationResult<Result, Error, Variables> {
  const pendingCalls = useRef(new Set<string>());
  const mutate: typeof mutation.mutate = (...args) => {
    const call = JSON.stringify(args[0]);
    if (pendingCalls.current.has(call)) return;
    pendingCalls.current.add(call);
    const finish = (): boolean => pendingCalls.current.delete(call);
    mutation.mutateAsync(...args).then(finish, finish);
  };
  return { ...mutation, mutate };
}

/** A mutation that refreshes the page's data when it succeeds. */
export function useAction<Result, Variables>(
  operation: Operation<Result, Variables>,
  { onDone, inlineError }: ActionOptions<NoInfer<Result>, NoInfer<Variables>> = {},
): UseMutationResult<Result, Error, Variables> {
  const mutation = useMutation<Result, Error, Variables>({
    mutationFn: (variables: Variables) => request(operation, variables),
    onSuccess(result, variables) {
      onDone?.(result, variables);
      void refresh();
    },
    onError: inlineError ? undefined : showError,
  });
  return useSingleFlight(mutation);
}

/** For a collection that is gone by the time its list is read. */
export const NO_PAGE = { nodes: [], pageInfo: { hasNextPage: false, endCursor: null } };

export interface Page {
  nodes: unknown[];
  pageInfo: { hasNextPage: boolean; endCursor: string | null };
}

export interface Paged<Item extends Page> {
  /** Undefined until it is loaded. */
  firstPage: Item | undefined;
  pages: Item[];
  nodes: Item['nodes'][number][];
  error: Error | null;
  hasMore: boolean;
  loading: boolean;
  loadMore: () => void;
  retry: () => void;
}

/** A list that the server gives a page at a time, by cursor. */
export function usePaged<Item extends Page>(
  queryKey: unknown[],
  read: (after: string | null, signal: AbortSignal) => Promise<Item>,
  options?: { meta?: Record<string, unknown>; enabled?: boolean },
): Paged<Item> {
  const query = useInfiniteQuery({
    queryKey,
    queryFn: ({ pageParam, signal }) => read(pageParam, signal),
    initialPageParam: null as string | null,
    getNextPageParam: ({ pageInfo }) => (pageInfo.hasNextPage ? pageInfo.endCursor : null),
    ...options,
  });
  const pages = query.data?.pages;
  const nodes = useMemo(() => pages?.flatMap((page) => page.nodes) ?? [], [pages]);
  const loadMore = (): void => void query.fetchNextPage({ cancelRefetch: false });
  return {
    firstPage: pages?.[0],
    pages: pages ?? [],
    nodes,
    error: query.error,
    hasMore: query.hasNextPage,
    loading: query.isFetching,
    loadMore,
    retry: query.isFetchNextPageError ? loadMore : () => void query.refetch(),
  };
}
