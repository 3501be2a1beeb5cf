import { eventLoopUtilization } from 'node:perf_hooks';
import { getHeapSpaceStatistics, setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';

/**
 * By default V8 collects its whole heap after every 64 MB of array buffers, even if all of them are young garbage. Searches
 * and imports allocate many, and each such collection pauses all requests.
 */
export function configureGarbageCollector(): void {
  setFlagsFromString('--external-memory-accounted-in-global-limit');
}

let collect: NodeJS.GCFunction | undefined;

/** Collects the whole heap now. V8 would first let it grow to a multiple of what was alive at the last collection. */
export function collectGarbage(flavor: 'regular' | 'last-resort' = 'regular'): void {
  if (!collect) {
    setFlagsFromString('--expose-gc');
    collect = runInNewContext('gc') as NodeJS.GCFunction;
  }
  collect({ type: 'major', flavor });
}

const IDLE = { intervalMs: 20_000, maxUtilization: 0.02 };
const MAX_IDLE_YOUNG_BYTES = 16 * 2 ** 20;

/**
 * Load grows the young generation to 64 MB, and V8 shrinks it afterwards only if the old one has grown too. This does so
 * after an idle interval. Returns a function that stops it.
 */
export function shrinkHeapWhenIdle(): () => void {
  let previous = eventLoopUtilization();
  const timer = setInterval(() => {
    const { utilization } = eventLoopUtilization(previous);
    previous = eventLoopUtilization();
    const young = getHeapSpaceStatistics().find(({ space_name }) => space_name === 'new_space');
    if (utilization < IDLE.maxUtilization && young && young.physical_space_size > MAX_IDLE_YOUNG_BYTES)
      collectGarbage('last-resort');
  }, IDLE.intervalMs).unref();
  return () => clearInterval(timer);
}
