// Two replicas and two workers, each with a data directory of its own, on one Postgres and one bucket.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, jest, test } from '@jest/globals';
import { findFreePorts } from '../../../packages/core/test/ports.js';
import { bucketSettings, startBucket, WEED } from './support/bucket.js';
import { CLI, kolmo } from './support/cli.js';
import { base64, colours, createEditedImage, writeFiles } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { blankStore, expireLeases, POSTGRES, type Store } from './support/store.js';
import { createTestZip } from './support/zip.js';
import { until } from './support/until.js';

const adminKey = 'the same on every replica';
/** Five batches of an import, and three tasks of a measure's features: more than one worker takes at once. */
const FILES = { ...colours(540), 'blue/copy.ppm': 0, 'red/broken.jpg': 'broken' };
const WRITES = Array.from({ length: 24 }, (_, at) => ({ key: `upload ${at}`, base64: base64(1000 + at) }));

jest.setTimeout(600_000);

async function startRun(
  server: TestServer,
  measures: string[],
): Promise<{ id: string; job: { id: string } }> {
  // So deep a list makes several tasks of a measure's queries.
  const mutation = `mutation ($measures: [String!]!) {
    startEvaluation(collection: "photos", measures: $measures, options: { depth: 500, sample: 300 }) { id job { id } } }`;
  return server.ask(mutation, { measures });
}

async function figures(server: TestServer, { id, job }: Awaited<ReturnType<typeof startRun>>) {
  const { state, error, done, total } = await server.job(job.id);
  const results = await server.sql(
    `SELECT figures::jsonb - 'seconds' AS figures, breakdown, verdict,
      (SELECT md5(string_agg((query, image, key, relevant, metrics, top, hits)::text, '' ORDER BY query))
        FROM "RunAnswer" a WHERE (a."runId", a.measure) = (r."runId", r.measure)) AS answers
    FROM "RunResult" r JOIN "Run" ON id = "runId" WHERE id = $1 ORDER BY measure`,
    [id],
  );
  return { state, error, done, total, results };
}

async function answers(server: TestServer) {
  const examples = [{ key: 'red/0.ppm' }, { key: 'green/4.ppm' }, { base64: base64(2000) }];
  const found = [];
  for (const to of examples) found.push((await server.similar('photos', to, { first: 50 })).nodes);
  return { found, labels: await server.labels('photos') };
}

async function unpack(server: TestServer, collection: string, zip: Buffer) {
  const response = await fetch(`${server.url}/files/archive?collection=${collection}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${adminKey}` },
    body: zip,
  });
  return server.job(((await response.json()) as any).job);
}

(POSTGRES && WEED ? describe : describe.skip)('several machines', () => {
  let bucket: Awaited<ReturnType<typeof startBucket>>;
  let store: Store;
  let folder: string;
  let alone: TestServer;
  let replicas: TestServer[];
  let workers: TestServer[];
  const started: TestServer[] = [];
  const stores: Store[] = [];

  const machine = (on = store) => {
    started.push(TestServer.on({ ...on, dataDir: join(on.folder, `machine ${started.length}`) }));
    return started.at(-1)!;
  };
  const newStore = async () => stores[stores.push(await blankStore()) - 1];
  const startReplica = () => machine().start({ adminKey, jobs: false }, bucket.env);
  const startWorker = () => machine().startWorker({}, bucket.env);
  const holdWorkers = () => Promise.all(workers.map((worker) => worker.holdJobs()));
  const bothAreHeld = () => Promise.all(workers.map((worker) => until(() => worker.isHeld())));

  /** Waits until both workers are stuck in a run's tasks, and gives the run's holder and then its helper. */
  async function holderAndHelper() {
    await bothAreHeld();
    const seen = [];
    for (const worker of workers)
      seen.push({ worker, statements: (await worker.costSinceLast()).statements.join() });
    return seen[0].statements.includes('INSERT INTO "Task"') ? seen : seen.reverse();
  }

  beforeAll(async () => {
    [store, bucket] = await Promise.all([newStore(), startBucket()]);
    folder = await writeFiles(join(store.folder, 'photos'), FILES);
    // All at once, on an empty database.
    [replicas, workers, alone] = await Promise.all([
      Promise.all([startReplica(), startReplica()]),
      Promise.all([startWorker(), startWorker()]),
      machine(await newStore()).start({ adminKey, allowImport: [folder] }),
    ]);
  });

  afterAll(async () => {
    await Promise.all(started.map((server) => server.kill()));
    await Promise.all([...stores.map((one) => one.remove()), bucket?.stop()]);
  });

  test('both workers decode an import, which stores the rows of one process', async () => {
    const rows = (server: TestServer) => server.sql('SELECT id, key, hash FROM "Image" ORDER BY id');
    await holdWorkers();
    const id = await replicas[0].startImport(await replicas[1].createCollection('photos'), folder);
    await bothAreHeld();
    await Promise.all(workers.map((worker) => worker.releaseJobs()));
    const expected = await alone.importFolder(await alone.createCollection('photos'), folder);
    expect(expected).toMatchObject({
      state: 'SUCCEEDED',
      done: 542,
      skipped: { nodes: [{ path: 'red/broken.jpg' }] },
    });
    expect(await replicas[1].job(id)).toEqual(expected);
    expect(await rows(replicas[0])).toEqual(await rows(alone));
    for (const replica of replicas) {
      expect((await replica.costSinceLast()).decoded).toBe(0);
      expect(await answers(replica)).toEqual(await answers(alone));
    }
  });

  test('both workers share a rebuild and a duplicate scan, which give the results of one process', async () => {
    const seeds = Array.from({ length: 140 }, (_, index) => 6000 + index);
    const files = seeds.flatMap((seed) => [
      [`${seed}.ppm`, seed],
      [`${seed} edited.ppm`, createEditedImage(seed)],
    ]);
    const directory = await writeFiles(join(folder, '.pairs'), Object.fromEntries(files));
    const scan = 'mutation { findDuplicates(collection: "pairs") { id } }';
    const rebuild = 'mutation { setView(collection: "pairs", view: { size: 48 }) { id } }';
    const readResults = async (server: TestServer) => [
      await server.ask(
        `{ collection(name: "pairs") { duplicates(first: 200) { nodes { members { distance image { key } } } } } }`,
      ),
      (await server.similar('pairs', { key: '6000.ppm' })).nodes,
    ];
    for (const server of [alone, replicas[0]])
      await server.importFolder(await server.createCollection('pairs'), directory);
    for (const mutation of [rebuild, scan]) await alone.job((await alone.ask(mutation)).id);
    const expected = await readResults(alone);
    expect(expected[0].duplicates.nodes).toHaveLength(seeds.length);

    // The second scan has its fingerprints, so the workers decode for comparisons alone.
    for (const mutation of [rebuild, scan, scan]) {
      await replicas[0].sql(`DELETE FROM "Feature" WHERE starts_with(key, 'comparison ')`);
      await holdWorkers();
      const { id } = await replicas[0].ask(mutation);
      await bothAreHeld();
      await Promise.all(workers.map((worker) => worker.releaseJobs()));
      expect(await replicas[0].job(id)).toMatchObject({ state: 'SUCCEEDED', done: files.length });
    }
    expect(await readResults(replicas[1])).toEqual(expected);
  });

  test("a collection's imports take turns, while another's go ahead", async () => {
    const [replica] = replicas;
    const small = (name: string, seed: number) => writeFiles(join(store.folder, name), colours(1, seed));
    await holdWorkers();
    const first = await replica.startImport(
      await replica.createCollection('turns'),
      await small('first', 5000),
    );
    await replica.job(first, ({ total }) => total === 1);
    const second = await replica.startImport('turns', await small('second', 5001));
    const other = await replica.startImport(
      await replica.createCollection('other'),
      await small('other', 5002),
    );
    await replica.job(other, ({ total }) => total === 1);
    expect(await replica.job(second, () => true)).toMatchObject({ state: 'QUEUED' });
    await Promise.all(workers.map((worker) => worker.releaseJobs()));
    for (const id of [first, second, other]) expect((await replica.job(id)).state).toBe('SUCCEEDED');
  });

  test("a run whose helper is killed has one process's figures", async () => {
    await holdWorkers();
    for (const worker of workers) await worker.costSinceLast();
    const run = await startRun(replicas[0], ['auto', 'context', 'rgb']);
    const [holder, helper] = await holderAndHelper();
    // It has ranked under the first measures, and now holds features of the last.
    expect(helper.statements).toContain('FROM "RunImage"');
    await helper.worker.kill();
    await holder.worker.releaseJobs();
    const expected = await figures(alone, await startRun(alone, ['auto', 'context', 'rgb']));
    expect(expected).toMatchObject({ state: 'SUCCEEDED', done: 900, results: { length: 3 } });
    workers = [holder.worker, await startWorker()];
    expect(await figures(replicas[1], run)).toEqual(expected);
    expect(await replicas[0].sql('SELECT attempt FROM "Job" WHERE id = $1', [run.job.id])).toEqual([
      { attempt: 1 },
    ]);
  });

  test('and so has one whose holder is killed', async () => {
    await holdWorkers();
    for (const worker of workers) await worker.costSinceLast();
    const run = await startRun(replicas[1], ['random', 'jpeg:size=16']);
    const [holder, helper] = await holderAndHelper();
    await holder.worker.kill();
    await expireLeases(store, `name = 'evaluation'`);
    await helper.worker.releaseJobs();
    workers = [helper.worker];
    const expected = await figures(alone, await startRun(alone, ['random', 'jpeg:size=16']));
    expect(await figures(replicas[0], run)).toEqual({ ...expected, state: 'SUCCEEDED' });
    await until(async () => (await replicas[0].sql('SELECT FROM "Task"')).length === 0);
  });

  test('a replica that is killed during writes loses none that it acknowledged, and the other reads each', async () => {
    const [doomed, other] = replicas;
    const acknowledged: string[] = [];
    await Promise.all(
      [0, 1, 2].map(async (lane) => {
        for (const write of WRITES.filter((_, at) => at % 3 === lane)) {
          if (!(await doomed.putImages('photos', [write]).catch(() => false))) return;
          if (acknowledged.push(write.key) === WRITES.length / 2) await doomed.kill();
          expect((await other.similar('photos', { base64: write.base64 })).keys[0]).toBe(write.key);
        }
      }),
    );
    expect(acknowledged.length).toBeLessThan(WRITES.length);
    expect(Object.keys(await other.labels('photos'))).toEqual(expect.arrayContaining(acknowledged));
    await other.putImages(
      'photos',
      WRITES.filter(({ key }) => !acknowledged.includes(key)),
    );
    await alone.putImages('photos', WRITES);

    replicas = [await startReplica(), other];
    const expected = await answers(alone);
    for (const replica of replicas) expect(await answers(replica)).toEqual(expected);
  });

  test('a replica that misses notifications reads every write, and listens again', async () => {
    const [writer, reader] = replicas;
    const listeners = `SELECT pid FROM pg_locks WHERE locktype = 'advisory' AND mode = 'ShareLock'
      AND database = (SELECT oid FROM pg_database WHERE datname = current_database())`;
    const before = (await writer.sql(listeners)).map(({ pid }) => pid);
    expect(before).toHaveLength(3);
    await reader.costSinceLast();
    await writer.sql('ALTER TABLE "Collection" DISABLE TRIGGER "Collection_changed"');
    await writer.sql('SELECT pg_terminate_backend(pid) FROM unnest($1::int[]) AS pid', [before]);
    for (const server of [writer, alone]) {
      await server.ask('mutation { deleteImage(collection: "photos", key: "blue/copy.ppm") }');
      // It catches up unasked.
      if (server === writer)
        await until(async () => (await reader.costSinceLast()).statements.join().includes('FROM "Revision"'));
      await server.putImages('photos', [{ key: 'unheard', base64: base64(2000) }]);
    }
    expect(await answers(reader)).toEqual(await answers(alone));

    await until(
      async () => (await writer.sql(listeners)).filter(({ pid }) => !before.includes(pid)).length === 3,
    );
    for (const server of [...replicas, ...workers]) {
      expect(server.log.trim().split('\n')).toEqual([
        expect.stringContaining('listens for changes was lost'),
      ]);
      server.log = '';
    }
  });

  test("an archive, a thumbnail's URL and a key pass from one machine to another", async () => {
    const [first, second] = replicas;
    const job = await unpack(
      first,
      await first.createCollection('zipped'),
      await createTestZip(colours(5, 3000)),
    );
    expect(job).toMatchObject({ state: 'SUCCEEDED', done: 5 });
    expect(await bucket.keys('archives/')).toEqual([]);

    const guest = await first.createKey('guest', 'reader');
    const query = '{ collection(name: "zipped") { images(first: 1) { nodes { thumbnailUrl } } } }';
    const [{ thumbnailUrl }] = (await first.ask(query, {}, guest)).images.nodes;
    expect((await fetch(second.url + thumbnailUrl)).status).toBe(200);
    expect(await bucket.keys('thumbnails/')).toHaveLength(1);
    await first.ask('mutation { revokeKey(name: "guest") }');
    expect((await fetch(second.url + thumbnailUrl)).status).toBe(403);
  });

  test('a worker that does not see the folder fails the import, and blames no file', async () => {
    const elsewhere = join(store.folder, 'elsewhere');
    await mkdir(elsewhere);
    await holdWorkers();
    const id = await replicas[0].startImport(
      await replicas[0].createCollection('unseen'),
      await writeFiles(join(store.folder, 'unseen'), colours(400, 4000)),
    );
    await bothAreHeld();
    const blind = await machine().startWorker({ allowImport: [elsewhere] }, bucket.env);
    await until(async () => (await blind.sql('SELECT FROM "Task" WHERE outcome IS NOT NULL')).length > 0);
    await blind.stop();
    await workers[0].releaseJobs();
    expect(await replicas[0].job(id)).toMatchObject({
      error: { code: 'FORBIDDEN', message: expect.stringContaining('--allow-import') },
      skipped: { nodes: [] },
    });
    await replicas[1].ask(`mutation { retryJob(id: ${id}) { id } }`);
    expect(await replicas[0].job(id)).toMatchObject({ state: 'SUCCEEDED', done: 400 });
  });

  test('a backup holds the bucket, and restores into another folder of it', async () => {
    const file = join(store.folder, 'backup.tar');
    expect(await kolmo('backup', file, store, bucket.env)).toMatch(/^0 Backed up[^\n]*\n$/);
    const copy = await newStore();
    const env = { ...bucket.env, KOLMO_S3_PREFIX: 'copy' };
    expect(await kolmo('restore', file, copy, env)).toMatch(/^0 /);
    const uploads = await bucket.keys('uploads/');
    expect(uploads).toHaveLength(WRITES.length + 6);
    expect(await bucket.keys('copy/uploads/')).toEqual(uploads.map((key) => `copy/${key}`));
    const restored = await machine(copy).start({ adminKey }, env);
    expect(await answers(restored)).toEqual(await answers(alone));
    await restored.kill();
  });

  test('a sweep spares what is young, and the bucket deletes only what is older than it is told', async () => {
    const before = await bucket.keys('uploads/');
    const [{ hash }] = await replicas[0].sql(`SELECT hash FROM "Image" WHERE key = 'red/3000.ppm'`);
    await replicas[0].sql(
      `UPDATE "Collection" SET "deletedAt" = now() - interval '8 days' WHERE name = 'zipped'`,
    );
    workers.push(await startWorker());
    await until(
      async () => (await replicas[0].sql('SELECT FROM "Feature" WHERE hash = $1', [hash])).length === 0,
    );
    expect(await bucket.keys('uploads/')).toEqual(before);
    await bucket.folder('uploads').deleteIfOlder(hash, new Date(Date.now() + 60_000));
    expect(await bucket.keys('uploads/')).toEqual(before.filter((key) => !key.endsWith(hash)));
    expect(await bucket.folder('uploads').get(hash)).toBeUndefined();
  });

  test('a set-up that would lose uploads or refuse keys does not start', async () => {
    const [closed] = await findFreePorts(1);
    const refusals = await Promise.all(
      [
        machine().start({ adminKey }),
        machine().start({}, bucket.env),
        machine(await newStore()).startWorker({}, bucket.env),
        machine().startWorker({}, { ...bucket.env, KOLMO_S3_BUCKET: 'absent' }),
        machine().startWorker({}, bucketSettings(closed)),
      ].map((start) => start.catch(({ code, message }) => `${code}: ${message}`)),
    );
    expect(refusals).toEqual(
      [
        /^UPLOADS_NOT_SHARED/,
        /set KOLMO_ADMIN_KEY/,
        /^UPLOADS_TAKEN/,
        /^STORAGE_UNAVAILABLE.*NoSuchBucket/,
        /^STORAGE_UNAVAILABLE.*ECONNREFUSED/,
      ].map((pattern) => expect.stringMatching(pattern)),
    );
  });

  test('kolmo worker answers its probes, and exits with 0 on SIGTERM', async () => {
    const child = spawn(process.execPath, [CLI, 'worker', '--port', '0', '--data-dir', store.dataDir], {
      env: { ...bucket.env, DATABASE_URL: store.databaseUrl },
      stdio: ['ignore', 'pipe', 'ignore'],
    });
    const exit = once(child, 'exit');
    try {
      const [url] = /http:\/\/[\d.:]+/.exec(String(await Promise.race([once(child.stdout, 'data'), exit])))!;
      const statuses = ['livez', 'healthz', 'graphql'].map(
        async (path) => (await fetch(`${url}/${path}`)).status,
      );
      expect(await Promise.all(statuses)).toEqual([200, 200, 404]);
    } finally {
      child.kill('SIGTERM');
    }
    expect(await exit).toEqual([0, null]);
    expect([...replicas, ...workers].map(({ log }) => log).join('')).toBe('');
  });
});
