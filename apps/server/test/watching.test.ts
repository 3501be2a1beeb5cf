import { appendFile, mkdir, rename, rm, symlink, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { picture, writeFiles } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { until } from './support/until.js';

let server: TestServer;
let directory: string;
beforeAll(async () => {
  const store = await TestServer.newStore();
  directory = join(store.folder, 'camera');
  await mkdir(directory);
  server = await TestServer.on(store).start({ watchDirs: [directory] }, { KOLMO_RESCAN_SECONDS: '2' });
});
afterAll(() => server.dispose());

/** Each image as its key, then its labels, then `missing` if it is. */
async function expectImages(expected: string[]) {
  const readImages = async () => {
    const { images } = await server.ask(
      '{ collection(name: "camera") { images { nodes { key labels missing } } } }',
    );
    return images.nodes.map(({ key, labels, missing }: any) =>
      [key, ...labels, ...(missing ? ['missing'] : [])].join(' '),
    );
  };
  const deadline = Date.now() + 40_000;
  await until(async () => Date.now() > deadline || String(await readImages()) === String(expected));
  expect(await readImages()).toEqual(expected);
}

test('files that arrive in an empty directory are imported, and a half-written one waits', async () => {
  await writeFiles(directory, { 'a.ppm': 1, 'red/b.ppm': 2, '.hidden/c.ppm': 3, 'notes.txt': 'text' });
  await expectImages(['a.ppm', 'red/b.ppm red']);
  await writeFile(join(directory, 'slow.ppm'), picture(4).subarray(0, 500));
  await writeFiles(directory, { 'd.ppm': 5 });
  await expectImages(['a.ppm', 'd.ppm', 'red/b.ppm red']);
  await appendFile(join(directory, 'slow.ppm'), picture(4).subarray(500));
  await expectImages(['a.ppm', 'd.ppm', 'red/b.ppm red', 'slow.ppm']);
});

test('one new file is the whole of its import, and is searchable', async () => {
  await writeFiles(directory, { 'e.ppm': 7 });
  await expectImages(['a.ppm', 'd.ppm', 'e.ppm', 'red/b.ppm red', 'slow.ppm']);
  expect((await server.ask('{ jobs(first: 1) { nodes { total } } }')).nodes).toEqual([{ total: 1 }]);
  expect((await server.similar('camera', { key: 'e.ppm' })).nodes).toHaveLength(4);
});

test('labels follow a moved file and a renamed directory, and a deleted file leaves its image missing', async () => {
  await server.ask(
    'mutation { labelImages(collection: "camera", images: { keys: ["a.ppm"] }, add: ["kept"]) { id } }',
  );
  await rename(join(directory, 'a.ppm'), join(directory, 'z.ppm'));
  await writeFiles(directory, { 'a.ppm': 11 });
  await rename(join(directory, 'red'), join(directory, 'ruby'));
  await rm(join(directory, 'd.ppm'));
  await expectImages(['a.ppm', 'd.ppm missing', 'e.ppm', 'ruby/b.ppm red', 'slow.ppm', 'z.ppm kept']);
});

test('an offline share deletes nothing, and a rescan finds what sends no event', async () => {
  const present = ['a.ppm', 'd.ppm missing', 'e.ppm', 'ruby/b.ppm red', 'slow.ppm', 'z.ppm kept'];
  await rename(directory, `${directory}-unmounted`);
  await mkdir(directory);
  await expectImages(present.map((image) => `${image.replace(' missing', '')} missing`));
  await rename(`${directory}-unmounted`, directory);
  await expectImages(present);

  // The watcher does not follow links, so only a listing sees the second file.
  await server.stop();
  const linked = await writeFiles(join(server.store.folder, 'linked'), { '1.ppm': 20 });
  await symlink(linked, join(directory, 'zz'));
  await server.start({}, { KOLMO_RESCAN_SECONDS: '1' });
  await expectImages([...present, 'zz/1.ppm zz']);
  await writeFiles(linked, { '2.ppm': 21 });
  await expectImages([...present, 'zz/1.ppm zz', 'zz/2.ppm zz']);
});

const testOnPostgres = process.env.KOLMO_TEST_DATABASE_URL ? test : test.skip;

testOnPostgres('of two processes, one holds the lock and watches', async () => {
  const worker = await TestServer.on(server.store).startWorker();
  try {
    const countLocks = `SELECT count(*)::int FROM pg_locks JOIN pg_database d ON d.oid = database
      WHERE datname = current_database() AND locktype = 'advisory' AND classid = hashtext('kolmo watch')::oid`;
    expect(await server.sql(countLocks)).toEqual([{ count: 1 }]);
    await server.stop();
    await writeFiles(directory, { 'late.ppm': 30 });
    await until(async () => (await worker.sql(`SELECT FROM "Image" WHERE key = 'late.ppm'`)).length === 1);
  } finally {
    await worker.stop();
  }
});
