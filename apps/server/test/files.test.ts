import { once } from 'node:events';
import { existsSync, readdirSync } from 'node:fs';
import { request } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { expect, test } from '@jest/globals';
import { OWN_FOLDER_MARK } from '@kolmo/imaging';
import { crashingDecoders } from '../../../packages/imaging/test/crashing.js';
import { base64, colours, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';
import { createTestZip } from './support/zip.js';

const server = sharedServer();
const archives = () => readdirSync(join(server.store.dataDir, 'archives'));

const file = (route: string, query: Record<string, string>, body?: Buffer) =>
  fetch(`${server.url}/files/${route}?${new URLSearchParams(query)}`, {
    method: body ? 'POST' : 'GET',
    headers: { authorization: `Bearer ${server.adminKey}` },
    body,
  });
const upload = async (query: Record<string, string>, zip: Buffer): Promise<any> =>
  (await file('archive', query, zip)).json();
const unpack = async (query: Record<string, string>, files: Record<string, number | string>) =>
  server.job((await upload(query, await createTestZip(files))).job);
const below = (folder: string, files: object) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [`${folder}/${name}`, content]));

const MESSY = {
  ...colours(4),
  'red/50% #1?.JPG': 6,
  'green/cafe\u0301.ppm': 7,
  '=cmd(), 1.jpg': 'no picture',
  'README.txt': 'words',
  'red/Thumbs.db': 'litter',
  '@eaDir/red/0.ppm': 9,
};

test('a zip gives the images, labels, ranking and report that its folder does', async () => {
  const collection = await server.createCollection('zipped');
  const job = await unpack(
    { collection, name: 'a.zip' },
    { ...below('top', MESSY), '__MACOSX/top/._a.jpg': 'x' },
  );
  const folder = await writeFiles(join(server.store.folder, 'messy'), MESSY);
  const twin = await server.importFolder(await server.createCollection('unzipped'), folder);
  expect(job).toMatchObject({ state: 'SUCCEEDED', done: 7, total: 7, skipped: twin.skipped });
  expect(await server.labels('zipped')).toEqual(await server.labels('unzipped'));
  const key = 'green/caf\u00e9.ppm';
  expect((await server.similar('zipped', { key })).nodes).toEqual(
    (await server.similar('unzipped', { key })).nodes,
  );
  expect(archives()).toEqual([]);

  const { images } = await server.ask('{ collection(name: "zipped") { images { nodes { thumbnailUrl } } } }');
  const answers = await Promise.all(
    images.nodes.map(({ thumbnailUrl }: any) => fetch(server.url + thumbnailUrl)),
  );
  expect(answers.map(({ status }) => status)).toEqual(Array(6).fill(200));

  expect(await (await file('report.csv', { collection, job: job.id })).text()).toMatch(
    /^path,kind,reason\n"'=cmd\(\), 1\.jpg",skipped,.+\n$/,
  );
  expect((await file('report.csv', { collection, job: twin.id })).status).toBe(404);
});

test('a zip replaces no picture unless asked, and lists a name that cannot be a key', async () => {
  const collection = await server.createCollection('taken');
  const [{ image }] = await server.putImages(collection, [
    { key: 'a.ppm', base64: base64(1), labels: ['kept'] },
  ]);
  const hash = async () =>
    (await server.ask('{ collection(name: "taken") { image(key: "a.ppm") { hash } } }')).image.hash;
  const { skipped } = await unpack(
    { collection, keepBoth: 'false' },
    { 'a.ppm': 2, [`${'long'.repeat(300)}.ppm`]: 3, 'n\0l.ppm': 3 },
  );
  expect(skipped.nodes).toHaveLength(3);
  expect(await hash()).toBe(image.hash);
  await unpack({ collection, keyPrefix: 'new/', labelsFromFolders: 'false' }, { 'a.ppm': 2, 'x/b.ppm': 3 });
  await unpack({ collection, replace: 'true' }, { 'a.ppm': 2 });
  expect(await hash()).not.toBe(image.hash);
  expect(await server.labels(collection)).toEqual({ 'a.ppm': ['kept'], 'new/a.ppm': [], 'new/x/b.ppm': [] });
});

test('an archive that is cut short or leads outside is refused at once, and not kept', async () => {
  const collection = await server.createCollection('refused');
  const zip = await createTestZip({ 'xx/a.ppm': 1 });
  const escaping = Buffer.from(zip.toString('latin1').replaceAll('xx/a', '../a'), 'latin1');
  for (const [bytes, cause] of [
    [zip.subarray(0, -30), 'not a whole zip'],
    [escaping, 'leads outside'],
  ] as const) {
    expect((await upload({ collection }, bytes)).errors).toEqual([
      {
        message: expect.stringContaining(cause),
        extensions: expect.objectContaining({ code: 'INVALID_ARCHIVE' }),
      },
    ]);
  }
  expect(archives()).toEqual([]);
});

test('the data directory is marked, so that no other Kolmo imports it', () => {
  expect(existsSync(join(server.store.dataDir, OWN_FOLDER_MARK))).toBe(true);
});

test('a zip resumes after a kill, and only a file that kills the decoder alone is set aside', async () => {
  const collection = await server.createCollection('resumed');
  await server.holdLastBatch();
  const { job: id } = await upload({ collection }, await createTestZip(colours(130, 100)));
  await server.job(id, ({ done }) => done > 0);
  await server.crash();

  const before = process.env.NODE_OPTIONS ?? '';
  process.env.NODE_OPTIONS = crashingDecoders(server.store.folder);
  await server.start().finally(() => (process.env.NODE_OPTIONS = before));
  expect(await server.job(id)).toMatchObject({ state: 'SUCCEEDED', done: 130, skipped: { nodes: [] } });
  expect((await server.costSinceLast()).decoded).toBe(2);
  expect(Object.keys(await server.labels(collection))).toHaveLength(130);

  const folder = await writeFiles(join(server.store.folder, 'hostile'), {
    'poison.ppm': 900,
    'unlucky.ppm': 901,
  });
  expect(await server.importFolder(await server.createCollection('hostile'), folder)).toMatchObject({
    state: 'SUCCEEDED',
    skipped: { nodes: [{ path: 'poison.ppm', reason: expect.stringContaining('crashed the decoder') }] },
  });
  expect(await server.labels('hostile')).toEqual({ 'unlucky.ppm': [] });
});

test('a server that stops answers the request under way, and hands back its job', async () => {
  const collection = await server.createCollection('drained');
  await server.holdJobs();
  const running = await server.startImport(
    collection,
    await writeFiles(join(server.store.folder, 'drained'), colours(3, 700)),
  );
  await server.job(running, ({ total }) => total === 3);

  const zip = await createTestZip({ 'late.ppm': 800 });
  const sending = request(`${server.url}/files/archive?collection=${collection}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${server.adminKey}`, connection: 'keep-alive' },
  });
  sending.write(zip.subarray(0, 10));
  while (archives().length === 0) await sleep(20);
  const stopped = server.stop();
  await server.releaseJobs();
  while (
    await fetch(`${server.url}/livez`).then(
      ({ ok }) => ok,
      () => false,
    )
  )
    await sleep(20);
  const [response] = await once(sending.end(zip.subarray(10)), 'response');
  // A connection that stayed open would hold up the stop.
  expect(response.headers.connection).toBe('close');
  const { job: late } = JSON.parse((await buffer(response)).toString());
  await stopped;

  await server.start();
  for (const id of [running, late]) expect((await server.job(id)).state).toBe('SUCCEEDED');
  expect(Object.keys(await server.labels(collection))).toHaveLength(4);
});

const { KOLMO_DATASETS } = process.env;
(KOLMO_DATASETS ? test : test.skip)('every public test image imports and has a thumbnail', async () => {
  const formats = join(KOLMO_DATASETS!, 'formats');
  await server.stop();
  await server.start({ allowImport: [formats] });
  const job = await server.importFolder(await server.createCollection('formats'), formats);
  expect(job).toMatchObject({ state: 'SUCCEEDED', skipped: { nodes: [] } });
  const { images } = await server.ask(
    '{ collection(name: "formats") { images(first: 1000) { nodes { key thumbnailUrl } } } }',
  );
  expect(images.nodes).toHaveLength(job.total);
  for (const { key, thumbnailUrl } of images.nodes)
    expect([key, (await fetch(server.url + thumbnailUrl)).status]).toEqual([key, 200]);
});

test('an image is stored and searched from a binary body, also when that is streamed to the disk', async () => {
  const collection = await server.createCollection('binary');
  const side = 700;
  const large = Buffer.concat([
    Buffer.from(`P6 ${side} ${side} 255\n`),
    Buffer.alloc(3 * side * side).map((_, index) => (index * index) >> 12),
  ]);
  const post = async (route: string, query: object, body: Buffer): Promise<any> =>
    (await file(route, { collection, ...query }, body)).json();
  const metadata = '{"id":12345678901234567890}';
  const response = await file('image', { collection, key: 'large', labels: '["a,b"]', metadata }, large);
  expect(await response.text()).toContain(`"metadata":${metadata}`);
  for (const seed of [1, 2, 3])
    await post('image', { key: `small ${seed}` }, Buffer.from(base64(seed), 'base64'));
  expect((await server.labels(collection)).large).toEqual(['a,b']);

  const { nodes } = await post('similar', { first: '3' }, large);
  const expected = await server.similar(collection, { base64: large.toString('base64') }, { first: 3 });
  expect(nodes.map(({ image, distance }: any) => ({ image: { key: image.key }, distance }))).toEqual(
    expected.nodes,
  );
  expect(nodes[0]).toMatchObject({ verdict: 'COPY', image: { key: 'large', width: side } });
  // The thumbnail is rendered from the stored copy of the body.
  expect((await fetch(server.url + nodes[0].image.thumbnailUrl)).status).toBe(200);
  const filtered = await post('similar', { filter: '{"keys":["small 2"]}', measure: 'context' }, large);
  expect(filtered).toMatchObject({ measure: 'context', nodes: [{ image: { key: 'small 2' } }] });

  const refusals: [string, object, Buffer, RegExp][] = [
    ['image', {}, large, /key=KEY/],
    ['image', { key: 'x', labels: 'cat' }, large, /JSON for "labels"/],
    ['image', { key: 'x', labels: '[1]' }, large, /list of strings/],
    ['image', { key: 'x' }, Buffer.alloc(2e6, 'text'), /not an image|format/i],
    ['similar', { filter: '{"label":"cat"}' }, large, /"filter" is not valid/],
    ['similar', { k: '2' }, large, /no parameter "k"/],
    ['similar', { first: '1.5' }, large, /"first" is not valid/],
  ];
  for (const [route, query, body, message] of refusals)
    expect((await post(route, query, body)).errors[0].message).toMatch(message);
  expect(Object.keys(await server.labels(collection))).toHaveLength(4);
  expect(archives().filter((name) => name.endsWith('.tmp'))).toEqual([]);
});
