import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { mkdtemp, open, rm } from 'node:fs/promises';
import { connect, createServer, type AddressInfo, type Socket } from 'node:net';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { afterEach, expect, test } from '@jest/globals';
import { base64, colours, writeFiles } from './support/pictures.js';
import { QUICK_START, TestServer } from './support/server.js';
import { blankStore, POSTGRES } from './support/store.js';

/** A folder on a file system of about 200 MB, such as a tmpfs, which the test fills. */
const SMALL_DISK = process.env.KOLMO_TEST_SMALL_DISK;

let server: TestServer | undefined;
afterEach(() => server?.dispose().then(() => (server = undefined)));

const codeOf = (work: Promise<unknown>) =>
  work.then(
    () => 'done',
    ({ code }) => code,
  );
const health = async () => (await fetch(`${server!.url}/healthz`)).status;

/** A way to the database that can be cut and mended. */
async function cable(databaseUrl: string) {
  const target = new URL(databaseUrl);
  const sockets = new Set<Socket>();
  let whole = true;
  const proxy = createServer((near) => {
    if (!whole) return near.resetAndDestroy();
    const far = connect(Number(target.port || 5432), target.hostname);
    for (const [from, to] of [
      [near, far],
      [far, near],
    ]) {
      sockets.add(from);
      from.on('error', () => {}).on('close', () => to.destroy());
      from.pipe(to);
    }
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  const host = `127.0.0.1:${(proxy.address() as AddressInfo).port}`;
  return {
    url: Object.assign(new URL(databaseUrl), { host }).href,
    cut() {
      whole = false;
      for (const socket of sockets) socket.destroy();
    },
    mend: () => (whole = true),
  };
}

(POSTGRES ? test : test.skip)('a lost database is named, and work goes on when it is back', async () => {
  const store = await blankStore();
  const way = await cable(store.databaseUrl!);
  server = await TestServer.on(store).start({ databaseUrl: way.url });
  const folder = await writeFiles(join(store.folder, 'photos'), colours(6));
  await server.holdJobs();
  const id = await server.startImport(await server.createCollection('photos'), folder);
  await server.job(id, ({ total }) => total === 6);

  way.cut();
  await server.releaseJobs();
  expect(await codeOf(server.createCollection('other'))).toBe('DATABASE_UNAVAILABLE');
  expect(await codeOf(server.labels('photos'))).toBe('DATABASE_UNAVAILABLE');
  expect(await health()).toBe(503);

  way.mend();
  expect(await health()).toBe(200);
  expect(await server.job(id)).toMatchObject({ state: 'SUCCEEDED', done: 6 });
  // Only the last attempt is open, so the outage did not count as a crash.
  expect(await server.sql('SELECT "openAttempts" FROM "Job"')).toEqual([{ openAttempts: 1 }]);
  expect((await server.similar('photos', { key: 'red/0.ppm' })).keys).toHaveLength(5);
});

async function fill(path: string): Promise<void> {
  const file = await open(path, 'a');
  for (const size of [2 ** 20, 512]) while (await file.write(Buffer.alloc(size)).catch(() => false));
  await file.close();
}

(SMALL_DISK ? test : test.skip)('a full disk is named, loses nothing, and needs no restart', async () => {
  const dataDir = await mkdtemp(join(SMALL_DISK!, 'kolmo-'));
  const store = { ...(await blankStore({ embedded: true })), dataDir };
  server = await TestServer.on(store).start();
  try {
    await server.createCollection('photos');
    await server.putImages('photos', [{ key: 'a', base64: base64(0), labels: ['before'] }]);
    const ballast = join(dataDir, 'ballast');
    await fill(ballast);

    expect(await codeOf(server.putImages('photos', [{ key: 'b', base64: base64(1) }]))).toBe('DISK_FULL');
    expect(await server.labels('photos')).toEqual({ a: ['before'] });
    const label = (name: string) =>
      server!.ask(
        'mutation ($add: [String!]) { labelImages(collection: "photos", images: { keys: ["a"] }, add: $add) { id } }',
        { add: [name] },
      );
    const acknowledged = ['before'];
    let code;
    while ((code = await codeOf(label(`label ${acknowledged.length}`))) === 'done')
      acknowledged.push(`label ${acknowledged.length}`);
    expect(code).toBe('DISK_FULL');
    // Postgres itself stops when it cannot extend its log.
    await server.sql('SELECT pg_switch_wal()').catch(() => {});
    for (let turn = 0; turn < 3; turn++) {
      expect(await codeOf(server.createCollection('other'))).toBe('DISK_FULL');
      await sleep(500);
    }

    await rm(ballast);
    await server.putImages('photos', [{ key: 'b', base64: base64(1) }]);
    expect((await server.labels('photos')).a.sort()).toEqual(acknowledged.sort());
    expect((await server.similar('photos', { key: 'a' })).keys).toEqual(['b']);
    await server.stop();
  } finally {
    await server.kill();
    await rm(dataDir, { recursive: true });
  }
});

test('the embedded database outlives failed statements, a crash and a transaction that waits for the pool', async () => {
  const store = await TestServer.newStore(true);
  server = TestServer.on(store);
  const probe = fileURLToPath(new URL('support/deadlock-probe.js', import.meta.url));
  const { stdout } = await promisify(execFile)(process.execPath, [...QUICK_START, probe, store.dataDir]);
  expect(JSON.parse(stdout)).toEqual({
    failures: 30,
    transaction: 'failed',
    logged: [expect.stringContaining('rolled back')],
    crash: 'The embedded database stopped.',
    secrets: ['signing'],
  });
});
