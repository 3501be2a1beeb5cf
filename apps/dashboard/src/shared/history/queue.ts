/**
 * The one queue of mutations that the user can undo. They reach the server in the order of the user's actions. Until
 * the page's data include a mutation, its patch overrides them; a failed mutation's patch is rolled back.
 */
import { useMemo } from 'react';
import { refresh } from '@/api/cache';
import { createStore, useStore } from '@/lib/store';

/** Optimistic values by name, such as the grade of one result. Each feature chooses its own names. */
export type Patch = Record<string, unknown>;

interface Entry {
  patch: Patch;
  isSaved: boolean;
}

/** A queue that never drains still refreshes the page after this many mutations. */
const MAX_MUTATIONS_PER_REFRESH = 10;
const REFRESH_RETRY_MS = 3000;

const entries = createStore<readonly Entry[]>([]);
let queueTail: Promise<unknown> = Promise.resolve();
let pendingCount = 0;
let unrefreshedCount = 0;
let isRefreshing = false;

function removeEntries(removed: readonly Entry[]): void {
  entries.set(entries.get().filter((entry) => !removed.includes(entry)));
}

/** One refresh runs at a time, so that fast input cannot cancel each one before it completes. */
async function refreshIfDue(): Promise<void> {
  if (isRefreshing || unrefreshedCount < (pendingCount > 0 ? MAX_MUTATIONS_PER_REFRESH : 1)) return;
  const savedEntries = entries.get().filter(({ isSaved }) => isSaved);
  [isRefreshing, unrefreshedCount] = [true, 0];
  if (await refresh()) {
    removeEntries(savedEntries);
  } else {
    setTimeout(() => {
      unrefreshedCount++;
      void refreshIfDue();
    }, REFRESH_RETRY_MS);
  }
  isRefreshing = false;
  await refreshIfDue();
}

function confirmUnload(event: BeforeUnloadEvent): void {
  if (pendingCount > 0) event.preventDefault();
}

/** Applies `patch` now, and calls `send` after all earlier mutations have ended. */
export function enqueueMutation<Result>(send: () => Promise<Result>, patch: Patch = {}): Promise<Result> {
  const entry = { patch, isSaved: false };
  entries.set([...entries.get(), entry]);
  pendingCount++;
  addEventListener('beforeunload', confirmUnload);
  const result = queueTail.then(send);
  queueTail = result
    .then(
      () => (entry.isSaved = true),
      () => removeEntries([entry]),
    )
    .then(() => {
      pendingCount--;
      unrefreshedCount++;
      void refreshIfDue();
    });
  return result;
}

/** The latest optimistic value of each name that starts with `prefix`, by the rest of the name. */
export function usePatchedValues<Value>(prefix: string): ReadonlyMap<string, Value> {
  const current = useStore(entries);
  return useMemo(() => {
    const values = current.flatMap(({ patch }) => Object.entries(patch) as [string, Value][]);
    return new Map(
      values
        .filter(([name]) => name.startsWith(prefix))
        .map(([name, value]) => [name.slice(prefix.length), value]),
    );
  }, [current, prefix]);
}
