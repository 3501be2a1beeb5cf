import { print } from 'graphql';
import { useEffect, useState } from 'react';
import type { Operation } from '@/api/client';
import { socket } from '@/api/endpoint';

const MIN_RECONNECT_DELAY_MS = 1000;
const MAX_RECONNECT_DELAY_MS = 10_000;

/**
 * The latest event of the subscription to `id`, which is renewed with exponential backoff whenever it ends.
 * Undefined while there is no connection, so that the caller falls back to polled data.
 */
export function useLatestEvent<Result>(
  operation: Operation<Result, { id: string }>,
  id: string,
  isEnabled = true,
): Result | undefined {
  const [latest, setLatest] = useState<{ id: string; event: Result }>();
  useEffect(() => {
    if (!isEnabled) return;
    const stopped = new AbortController();
    let delayMs = MIN_RECONNECT_DELAY_MS;
    let unsubscribe: (() => void) | undefined;
    const scheduleRenewal = (): void => {
      setTimeout(subscribe, delayMs);
      delayMs = Math.min(2 * delayMs, MAX_RECONNECT_DELAY_MS);
    };
    const subscribe = (): void => {
      if (stopped.signal.aborted) return;
      unsubscribe = socket.subscribe<Result>(
        { query: print(operation), variables: { id } },
        {
          next({ data }) {
            if (!data || stopped.signal.aborted) return;
            delayMs = MIN_RECONNECT_DELAY_MS;
            setLatest({ id, event: data });
          },
          error() {
            setLatest(undefined);
            scheduleRenewal();
          },
          // A server that shuts down may complete the subscriptions of unfinished jobs.
          complete: scheduleRenewal,
        },
      );
    };
    subscribe();
    return () => {
      stopped.abort();
      unsubscribe?.();
      setLatest(undefined);
    };
  }, [operation, id, isEnabled]);
  return latest?.id === id ? latest.event : undefined;
}
