import { rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { KolmoError } from '@kolmo/core';
import { range, timed } from '../common/harness.js';
import { checkFloor } from '../common/table.js';
import { picture } from '../strain/fixture.js';
import { IN, type Session } from './session.js';

const MAX_DELAY_SECONDS = 5;
const FILE_COUNT = 3;
const POLL_INTERVAL_MS = 50;

async function waitUntilSearchable(session: Session, key: string): Promise<void> {
  const isSearchable = (): Promise<unknown> =>
    session.ask(`{ similar(${IN}, to: { key: "${key}" }) { exact } }`).catch((error: unknown) => {
      if (!(error instanceof KolmoError && error.code === 'UNKNOWN_IMAGE')) throw error;
    });
  while (!(await isSearchable())) await sleep(POLL_INTERVAL_MS);
}

/** The row is the slowest of `FILE_COUNT` files. They are removed from `directory` afterwards. */
export async function measureWatchingRow(session: Session, directory: string): Promise<void> {
  const keys = range(FILE_COUNT + 1).map((index) => `saved ${index}.ppm`);
  const delays: number[] = [];
  await session.ask(`mutation { watchSource(${IN}, path: ${JSON.stringify(directory)}) { watched } }`);
  try {
    for (const [index, key] of keys.entries()) {
      await writeFile(join(directory, key), picture(100 + index), 'base64');
      delays.push(await timed(() => waitUntilSearchable(session, key)));
      await session.waitForJobs();
    }
  } finally {
    await Promise.all(keys.map((key) => rm(join(directory, key), { force: true })));
  }
  // The first file waits for the full import with which watching starts.
  const delayMs = Math.max(...delays.slice(1));
  session.watch.record('from saving a watched file to its search', delayMs);
  checkFloor('the allowed delay of a watched file over its own', (1000 * MAX_DELAY_SECONDS) / delayMs, 1);
}
