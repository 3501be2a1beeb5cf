/** Registers a shutdown step. Steps run in reverse order. */
export type Defer = (step: () => unknown) => void;

/** Returns the result of `start` with a `close` that runs its deferred steps. If `start` fails, they run immediately. */
export async function withShutdown<Started>(
  start: (defer: Defer) => Promise<Started>,
): Promise<Started & { close(): Promise<void> }> {
  const steps: Parameters<Defer>[0][] = [];
  const shutDown = async (): Promise<void> => {
    for (const step of steps.toReversed()) await step();
  };
  try {
    let closed: Promise<void> | undefined;
    return { ...(await start((step) => steps.push(step))), close: () => (closed ??= shutDown()) };
  } catch (error) {
    await shutDown();
    throw error;
  }
}
