import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { buildLegacyZip } from '../../../packages/imaging/test/legacy-zip.js';
import { createTestDirectory, kolmo, kolmoJson, picture, serve } from './kolmo.js';

const directory = createTestDirectory({
  'pets.zip': buildLegacyZip([
    { rawName: '\xaa\xae\xe2/1.ppm', content: picture(0, 0) },
    { rawName: '\xaf\xf1\xe1/1.ppm', content: picture(1, 0) },
    { rawName: 'fish/1.ppm', content: picture(2, 0) },
  ]),
});
const dataDir = join(directory, 'data');
let server;
beforeAll(async () => {
  server = await serve(['--data-dir', dataDir]);
});
afterAll(() => server?.stop('SIGKILL'));

test('names in a code page are reported, and imported once the encoding is named', async () => {
  const args = ['import', join(directory, 'pets.zip'), '--collection', 'pets', '--data-dir', dataDir];
  const reason = expect.stringContaining('--zip-encoding');
  expect(await kolmoJson(args)).toMatchObject({
    images: 1,
    skipped: [
      { path: '\\xaa\\xae\\xe2/1.ppm', reason },
      { path: '\\xaf\\xf1\\xe1/1.ppm', reason },
    ],
  });
  expect((await kolmo([...args, '--zip-encoding', 'klingon'])).stderr).toMatch(/Expected a code page/);
  expect(await kolmoJson([...args, '--zip-encoding', 'cp866'])).toMatchObject({
    images: 3,
    skipped: [],
    notes: ['кот/1.ppm', 'пёс/1.ppm'].map((path) => ({ path, reason: expect.stringContaining('cp866') })),
  });

  const response = await fetch(`${server.url}/graphql`, {
    method: 'POST',
    headers: {
      authorization: `Bearer ${readFileSync(join(dataDir, 'admin-key'), 'utf8').trim()}`,
      'content-type': 'application/json',
    },
    body: JSON.stringify({ query: '{ collection(name: "pets") { labels { name } } }' }),
  });
  const { labels } = (await response.json()).data.collection;
  expect(labels.map(({ name }) => name).sort()).toEqual(['fish', 'кот', 'пёс']);
});
