import { join } from 'node:path';
import { afterEach, expect, jest, test } from '@jest/globals';
import { MAX_CRASHES } from '../src/platform/queue/crashes.js';
import { colours, writeFiles } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { expireLeases, POSTGRES } from './support/store.js';
import { until } from './support/until.js';

/** Blocks every job at its first decode. */
const HOLD = { KOLMO_TEST_HOLD_JOBS: '1' };

jest.setTimeout(300_000);

let server: TestServer;
let worker: TestServer | undefined;
afterEach(async () => {
  await worker?.kill();
  await server.dispose();
});

async function startBlockedImport(imageCount: number) {
  server = await TestServer.on(await TestServer.newStore()).start({}, HOLD);
  const directory = await writeFiles(join(server.store.folder, 'photos'), colours(imageCount));
  const id = await server.startImport(await server.createCollection('photos'), directory);
  await until(() => server.isHeld());
  return id;
}

/** Kills the server once its job is blocked, and starts it again. */
async function crashServer() {
  await until(() => server.isHeld());
  await server.crash();
  await server.start({}, HOLD);
}

test('a job fails after repeated crashes without progress, and can be retried', async () => {
  const id = await startBlockedImport(3);
  const countOpenAttempts = async () => {
    await until(() => server.isHeld());
    return (await server.sql('SELECT "openAttempts" FROM "Job"'))[0].openAttempts;
  };

  await Promise.all([server.stop(), server.releaseJobs()]);
  await server.start({}, HOLD);
  expect(await countOpenAttempts()).toBe(1);

  // Progress before a crash restarts the count.
  await server.sql(`UPDATE "Job" SET "openAttempts" = ${MAX_CRASHES}, done = 1`);
  await crashServer();
  expect(await countOpenAttempts()).toBe(1);

  await until(async () => (await server.sql('SELECT "memoryMb" FROM "Job"'))[0].memoryMb);
  for (let crash = 0; crash < MAX_CRASHES; crash++) await crashServer();
  expect(await server.job(id)).toMatchObject({
    state: 'FAILED',
    error: { code: 'JOB_CRASHED', message: expect.stringMatching(/3 times.*memory.*used [\d,]+ MB/) },
  });

  await server.releaseJobs();
  await server.ask(`mutation { retryJob(id: ${id}) { id } }`);
  expect(await server.job(id)).toMatchObject({ state: 'SUCCEEDED', done: 3 });
});

test("a collection's jobs run one at a time and in order across a crash, a cancellation and a retry", async () => {
  const ids = [await startBlockedImport(3)];
  for (const seed of [100, 200, 300]) {
    const directory = await writeFiles(join(server.store.folder, `photos ${seed}`), colours(1, seed));
    ids.push(await server.startImport('photos', directory));
  }
  for (const id of [ids[1], ids[2]]) await server.ask(`mutation { cancelJob(id: ${id}) { id } }`);
  await server.ask(`mutation { retryJob(id: ${ids[1]}) { id } }`);
  await server.crash();
  await server.start();
  await server.job(ids[3]);
  expect(
    await server.sql(`SELECT state, attempt, "startedAt" >= max("finishedAt") OVER earlier AS "isAfterEarlier"
      FROM "Job" WINDOW earlier AS (ORDER BY id ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) ORDER BY id`),
  ).toEqual([
    { state: 'SUCCEEDED', attempt: 2, isAfterEarlier: null },
    { state: 'SUCCEEDED', attempt: 1, isAfterEarlier: true },
    { state: 'CANCELLED', attempt: 0, isAfterEarlier: null },
    { state: 'SUCCEEDED', attempt: 1, isAfterEarlier: true },
  ]);
});

(POSTGRES ? test : test.skip)('a task that crashes one worker after another fails its job', async () => {
  // More tasks than the blocked server takes, so that the rest go to the worker.
  const id = await startBlockedImport(600);
  const selectMessages = (state: string) =>
    server.sql(`SELECT id FROM pgboss.job WHERE name = 'analysis' AND state = $1`, [state]);
  await until(async () => (await selectMessages('active')).length === 3);
  const waitingIds = (await selectMessages('created')).map(({ id }) => id);
  worker = TestServer.on(server.store);
  for (let crash = 1; crash <= MAX_CRASHES; crash++) {
    await worker.startWorker({}, HOLD);
    await until(() => worker!.isHeld());
    await worker.kill();
    await expireLeases(server.store, `id = ANY ('{${waitingIds}}')`);
  }
  await worker.startWorker();
  await until(async () => (await server.sql('SELECT FROM "Task" WHERE outcome IS NOT NULL')).length > 0);
  await server.releaseJobs();
  expect(await server.job(id)).toMatchObject({ state: 'FAILED', error: { code: 'JOB_CRASHED' } });
});
