/** A decoder's process: it says when it is ready, and then answers one request at a time. */
import { constants, getPriority, setPriority } from 'node:os';
import { getHeapStatistics } from 'node:v8';
import { inheritMeasures } from '@kolmo/distance/measure-files';
import type { Request } from './base/analysis.js';
import { perform } from './tasks.js';

await inheritMeasures();

// Only now, since on a busy machine even loading would take many seconds at a low priority.
if (process.argv[2] === 'background')
  setPriority(Math.max(getPriority(), constants.priority.PRIORITY_BELOW_NORMAL));

// Ctrl-C and service managers signal the whole group. The parent may still need this process to finish its work.
for (const signal of ['SIGINT', 'SIGTERM', 'SIGBREAK']) process.on(signal, () => {});
// An orderly exit would wait for a decoder that may never return.
process.on('disconnect', () => process.kill(process.pid, 'SIGKILL'));

const COLLECT_ABOVE_BYTES = 100_000_000;

/** An idle process never collects garbage, so it would retain a large file and its pixels until it exits. */
function releaseLargeBuffers(): void {
  if (getHeapStatistics().external_memory > COLLECT_ABOVE_BYTES) setImmediate(() => gc?.());
}

process.on('message', (request: Request) => {
  void perform(request)
    .then(
      (result) => ({ result }),
      (error: unknown) => ({ error }),
    )
    .then((answer) => process.send!(answer, releaseLargeBuffers));
});
process.send!('ready');
