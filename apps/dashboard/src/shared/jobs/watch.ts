import { useEffect, useRef } from 'react';
import { toast } from 'sonner';
import { refresh, STEADY } from '@/api/cache';
import { isTransient } from '@/api/client';
import { graphql } from '@/api/graphql';
import { useApi } from '@/api/hooks';

const PulseQuery = graphql(`
  query JobPulse {
    active: jobs(states: [QUEUED, RUNNING]) {
      nodes {
        id
        state
        done
      }
    }
    latest: jobs(first: 1) {
      nodes {
        id
        state
      }
    }
  }
`);

/** Shows a notice for as long as `isOffline`, and then reads the page's data again. */
function useOutageNotice(isOffline: boolean): void {
  useEffect(() => {
    if (!isOffline) return;
    const id = toast.warning('Connection lost. This page may be out of date. Reconnecting…', {
      duration: Infinity,
    });
    return () => {
      toast.dismiss(id);
      void refresh({ interrupt: false });
    };
  }, [isOffline]);
}

/** The id of the newest job at this tab's first poll. */
let initialLatestId: number | undefined;
const watchedIds = new Set<string>();

export function markWatched({ id }: { id: string }): void {
  watchedIds.add(id);
}

/** Whether the job has been active since this tab was opened. */
export function isWatched({ id }: { id: string }): boolean {
  return watchedIds.has(id) || Number(id) > (initialLatestId ?? Infinity);
}

/** Keeps the page up to date as jobs advance, whoever started them. Returns how many are active. */
export function useJobWatch(): number {
  const { data, error } = useApi(
    PulseQuery,
    {},
    {
      // Otherwise each refresh would refetch this query, see progress, and trigger another refresh.
      meta: STEADY,
      refetchInterval: ({ state }) => (state.data?.active.nodes.length ? 1500 : 3000),
    },
  );
  useOutageNotice(isTransient(error));
  // The cache returns the same object while the response is unchanged.
  const previousData = useRef(data);
  useEffect(() => {
    if (data) initialLatestId ??= Number(data.latest.nodes[0]?.id ?? 0);
    data?.active.nodes.forEach(markWatched);
    if (previousData.current && previousData.current !== data) void refresh({ interrupt: false });
    previousData.current = data;
  }, [data]);
  return data?.active.nodes.length ?? 0;
}
