import { setTimeout as sleep } from 'node:timers/promises';
import { detectOutage } from '../common/outage.js';

const POLL_INTERVAL_MS = 2000;

/** Resolves to false if `signal` aborts first. */
function waitForNextPoll(signal: AbortSignal): Promise<boolean> {
  return sleep(POLL_INTERVAL_MS, true, { signal }).catch(() => false);
}

/** Polls until `controller` aborts, and aborts it once `isCurrent` returns false. A failed poll is ignored. */
export async function abortWhenStale(
  controller: AbortController,
  isCurrent: () => Promise<boolean>,
): Promise<void> {
  while (await waitForNextPoll(controller.signal))
    if (!(await isCurrent().catch(() => true))) controller.abort();
}

/** Repeats `write` while the database is unavailable or its disk is full, unless `stop` has aborted. */
export async function retryDuringOutage(stop: AbortSignal, write: () => Promise<unknown>): Promise<unknown> {
  for (;;) {
    try {
      return await write();
    } catch (error) {
      if (!detectOutage(error) || !(await waitForNextPoll(stop))) throw error;
    }
  }
}
