import { warn } from './output.js';

/** Windows has no SIGTERM. Ctrl-Break sends SIGBREAK there, which elsewhere is never raised. */
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGBREAK'] as const;
/** Under npm, one Ctrl-C arrives twice: from the terminal, and passed on by npm. */
const ECHO_MILLISECONDS = 1000;
/** Less than the 30 seconds after which service managers commonly kill. */
const DRAIN_SECONDS = 25;

/** Starts a server or a worker, and closes it on the first signal. */
export async function runUntilStopped(start: () => Promise<{ close(): Promise<void> }>): Promise<void> {
  const stopped = stopSignal();
  const started = await start();
  await stopped;
  warn('Stopping. Press Ctrl-C again to stop at once.');
  // Every write is safe once it is acknowledged, so leaving without the rest loses nothing.
  setTimeout(() => {
    warn(
      `Some work had not ended after ${DRAIN_SECONDS} seconds, and was cut off. Jobs resume at the next start.`,
    );
    process.exit(1);
  }, DRAIN_SECONDS * 1000).unref();
  await started.close();
}

/** Resolves on the first signal. A later one ends the process as usual. */
function stopSignal(): Promise<void> {
  return new Promise((resolve) => {
    const stop = (): void => {
      resolve();
      setTimeout(
        () => STOP_SIGNALS.forEach((signal) => process.off(signal, stop)),
        ECHO_MILLISECONDS,
      ).unref();
    };
    for (const signal of STOP_SIGNALS) process.on(signal, stop);
  });
}
