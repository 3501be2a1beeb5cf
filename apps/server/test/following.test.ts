import { expect, test } from '@jest/globals';
import { seededRandom } from '@kolmo/distance';
import { base64 } from './support/pictures.js';
import { sharedServer, TestServer } from './support/server.js';
import { POSTGRES } from './support/store.js';
import { until } from './support/until.js';

const server = sharedServer();
const SIMILAR = `query ($collection: String!, $filter: ImageFilter) {
  similar(collection: $collection, to: { key: "0" }, first: 200, filter: $filter) { nodes { distance image { key } } } }`;
const found = async (collection: string, filter?: object, from = server) =>
  (await from.ask(SIMILAR, { collection, filter })).nodes;
const keys = (nodes: any[]) => nodes.map((node) => (node.image ?? node).key).sort();
const images = (from: number, to: number) =>
  Array.from({ length: to - from }, (_, at) => ({ key: `${from + at}`, base64: base64(from + at) }));
const remove = (collection: string, key: string) =>
  server.ask(
    'mutation ($collection: String!, $key: String!) { deleteImage(collection: $collection, key: $key) }',
    {
      collection,
      key,
    },
  );

async function untilSaved(name: string) {
  const isSaved = 'SELECT FROM "Collection" WHERE name = $1 AND "savedRevision" = revision - 1';
  await until(async () => (await server.sql(isSaved, [name])).length > 0);
}

test('a filter that was used before matches what the database says after any write', async () => {
  const collection = await server.createCollection('filtered');
  await server.putImages(collection, images(0, 1));
  const random = seededRandom(1);
  const pick = <Item>(items: Item[]) => items[Math.floor(random() * items.length)];
  const key = () => pick(['1', '2', '3', '4', '5']);
  const filters = [{ labels: ['a'] }, { unlabelled: true }, { metadata: { n: 1 } }, { metadata: {} }];
  const writes = [
    () =>
      server.putImages(collection, [
        {
          key: key(),
          base64: base64(pick([1, 2, 3])),
          labels: pick([[], ['a']]),
          metadata: { n: pick([1, 2]) },
        },
      ]),
    () => remove(collection, key()),
    () =>
      server.ask(
        `mutation ($key: String!) {
          labelImages(collection: "filtered", images: { filter: { keyPrefix: $key } }, ${pick(['add', 'remove'])}: ["a"]) { id } }`,
        { key: key() },
      ),
  ];
  const sizes = new Set();
  for (let step = 0; step < 30; step++) {
    await writes[step < 3 ? 0 : pick([0, 0, 1, 2])]();
    for (const filter of filters) {
      const listed = await server.ask(
        'query ($filter: ImageFilter) { collection(name: "filtered") { images(filter: $filter) { nodes { key } } } }',
        { filter },
      );
      const expected = keys(listed.images.nodes).filter((one) => one !== '0');
      expect(keys(await found(collection, filter))).toEqual(expected);
      sizes.add(expected.length);
    }
  }
  expect(sizes.size).toBeGreaterThan(3);
});

test('a restart reads the saved index and the log, and lists every image only if the log has a gap', async () => {
  const collection = await server.createCollection('logged');
  await server.putImages(collection, images(0, 100));
  await untilSaved(collection);
  await server.putImages(collection, [...images(100, 102), { key: '7', base64: base64(0) }]);
  await remove(collection, '8');
  const before = await found(collection);
  expect([before.length, before[0].image.key]).toEqual([100, '7']);

  const listsAll = async () => {
    await server.kill();
    await server.start();
    expect(await found(collection)).toEqual(before);
    const { statements } = await server.costSinceLast();
    return statements.some((text) => text.includes('left(hash, 16) AS hash'));
  };
  expect(await listsAll()).toBe(false);
  await server.sql(`DELETE FROM "Revision" WHERE cardinality("imageIds") = 3`);
  expect(await listsAll()).toBe(true);
});

test('a full collection refuses one more image, and still takes a replacement', async () => {
  await server.sql(`UPDATE "Collection" SET "imageCount" = 15000000 WHERE name = 'logged'`);
  await expect(server.putImages('logged', images(200, 201))).rejects.toMatchObject({
    code: 'LIMIT_EXCEEDED',
    message: expect.stringContaining('15,000,000 images in a collection'),
  });
  expect((await server.putImages('logged', images(1, 2)))[0].image.key).toBe('1');
  expect(await found('logged')).toHaveLength(100);
});

(POSTGRES ? test : test.skip)(
  'a replica follows writes and takes over a projection that another has saved',
  async () => {
    const replica = await TestServer.on(server.store).start();
    try {
      const collection = await server.createCollection('shared');
      for (const [from, to] of [
        [0, 70],
        [70, 72],
        [72, 110],
      ]) {
        await server.putImages(collection, images(from, to));
        expect(await found(collection, { unlabelled: true }, replica)).toHaveLength(to - 1);
      }
      await untilSaved(collection);
      await remove(collection, '9');
      expect(await found(collection, {}, replica)).toEqual(await found(collection));
      expect(await found(collection, { unlabelled: true }, replica)).toHaveLength(108);
    } finally {
      await replica.kill();
    }
  },
);
