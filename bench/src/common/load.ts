import { range, type Timing } from './harness.js';

export const CLIENT_COUNT = 16;
const WARM_UP_MS = 4000;
const SLICE = { count: 4, milliseconds: 1500 };

/** Sends one request. It receives a number that no other call has. */
export type SendRequest = (call: number) => Promise<unknown>;

/** The throughput of each of `requests` with `CLIENT_COUNT` clients. They alternate, so that noise affects all alike. */
export async function measureThroughput(requests: readonly SendRequest[]): Promise<Timing[]> {
  let callCount = 0;
  const runSlice = async (send: SendRequest, duration: number): Promise<[number, number]> => {
    const [start, firstCall] = [performance.now(), callCount];
    const runClient = async (): Promise<void> => {
      while (performance.now() < start + duration) await send(callCount++);
    };
    await Promise.all(range(CLIENT_COUNT).map(runClient));
    return [performance.now() - start, callCount - firstCall];
  };
  for (const send of requests) await runSlice(send, WARM_UP_MS);
  const totals = requests.map(() => ({ milliseconds: 0, count: 0 }));
  for (let slice = 0; slice < SLICE.count; slice++) {
    for (const [index, send] of requests.entries()) {
      const [milliseconds, count] = await runSlice(send, SLICE.milliseconds);
      totals[index].milliseconds += milliseconds;
      totals[index].count += count;
    }
  }
  return totals.map(({ milliseconds, count }) => ({ milliseconds: milliseconds / count, isRate: true }));
}
