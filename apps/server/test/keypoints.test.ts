import { rename } from 'node:fs/promises';
import { join } from 'node:path';
import sharp from 'sharp';
import { drawShapes, drawText, pasteImage } from '../../../packages/distance/test/support/shapes.js';
import { createCollection } from '../src/modules/collections/repository.js';
import { prepareKeypoints } from '../src/modules/keypoints/prepare.js';
import { putImages } from '../src/modules/uploads/put.js';
import { picture, toReceivedFile, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';
import { useServices } from './support/services.js';

const server = sharedServer();
const services = useServices();

const SIMILAR = `query ($collection: String!, $to: Example!, $region: Region, $filter: ImageFilter, $first: Int, $after: String) {
  similar(collection: $collection, to: $to, measure: "keypoints", region: $region, filter: $filter, first: $first, after: $after) {
    exact unmeasuredCount pageInfo { hasNextPage endCursor }
    nodes { score verdict image { key } alignment { inlierCount polygon { x y } examplePolygon { x y } } }
  }
}`;

const search = (to: object, options = {}) =>
  server.ask(SIMILAR, { collection: 'archive', to, first: 20, ...options });
const listKeys = ({ nodes }: any) => nodes.map(({ image }: any) => image.key);
const toExample = (file: Buffer) => ({ base64: file.toString('base64') });
const cropFile = (file: Buffer, left: number, top: number, width = 160, height = 120) =>
  sharp(file).extract({ left, top, width, height }).jpeg({ quality: 70 }).toBuffer();

function expectBounds(polygon: { x: number; y: number }[], expected: number[]) {
  const [xs, ys] = [polygon.map(({ x }) => x), polygon.map(({ y }) => y)];
  const bounds = [Math.min(...xs), Math.min(...ys), Math.max(...xs), Math.max(...ys)];
  expect(bounds).toEqual(expected.map((value) => expect.closeTo(value, 1.5)));
}

let photos: Buffer[];
beforeAll(async () => {
  photos = await Promise.all(Array.from({ length: 104 }, (_, seed) => drawShapes(seed, 320, 240, 250)));
  const files = Object.fromEntries(photos.map((photo, seed) => [`photos/${seed}.png`, photo]));
  for (let part = 0; part < 7; part++)
    files[`parts/${part}.jpg`] = await cropFile(photos[1], 20 * part, 15 * part);
  await server.createCollection('archive');
  await server.importFolder('archive', await writeFiles(join(server.store.folder, 'archive'), files));
});

test('a collection pays nothing until its first search, which starts a job and waits for it', async () => {
  const countFeatures = async () =>
    (await server.sql(`SELECT FROM "Feature" WHERE key LIKE '%keypoints%'`)).length;
  expect(await countFeatures()).toBe(0);
  const example = toExample(await cropFile(photos[5], 80, 120));
  const [found] = await Promise.all([search(example), search(example)]);
  expect([listKeys(found), found.exact, found.nodes[0].verdict]).toEqual([
    ['photos/5.png'],
    false,
    'SIMILAR',
  ]);
  expectBounds(found.nodes[0].alignment.polygon, [0.25, 0.5, 0.75, 1]);
  expectBounds(found.nodes[0].alignment.examplePolygon, [0, 0, 1, 1]);
  const { nodes } = await server.ask('{ jobs(collection: "archive") { nodes { kind state done total } } }');
  expect(nodes.filter(({ kind, total }: any) => kind === 'keypoints' && total > 0)).toEqual([
    { kind: 'keypoints', state: 'SUCCEEDED', done: 111, total: 111 },
  ]);
  expect(await countFeatures()).toBe(111);
});

test('an image from elsewhere has no match, and the same file is a copy', async () => {
  expect(listKeys(await search(toExample(await drawShapes(1000))))).toEqual([]);
  expect((await search(toExample(photos[9]))).nodes).toMatchObject([
    { verdict: 'COPY', image: { key: 'photos/9.png' } },
  ]);
});

test('a whole finds its parts, page by page and under a filter, and a part finds the whole', async () => {
  const whole = await search({ key: 'photos/1.png' });
  expect(listKeys(whole).toSorted()).toEqual([0, 1, 2, 3, 4, 5, 6].map((part) => `parts/${part}.jpg`));
  const paged = [];
  for (let pageInfo: any = { hasNextPage: true }; pageInfo.hasNextPage;) {
    const page = await search({ key: 'photos/1.png' }, { first: 2, after: pageInfo.endCursor });
    paged.push(...page.nodes);
    pageInfo = page.pageInfo;
  }
  expect(paged).toEqual(whole.nodes);
  expect(listKeys(await search({ key: 'parts/3.jpg' }, { filter: { keyPrefix: 'photos/' } }))).toEqual([
    'photos/1.png',
  ]);
});

test('a collage finds each panel, and a region one, outlined in the whole example', async () => {
  const collage = toExample(
    await sharp(photos.slice(10, 14), { join: { across: 2 } })
      .jpeg()
      .toBuffer(),
  );
  expect(listKeys(await search(collage)).toSorted()).toEqual(
    [10, 11, 12, 13].map((seed) => `photos/${seed}.png`),
  );
  const found = await search(collage, { region: { left: 0.5, top: 0.5, width: 0.25, height: 0.5 } });
  expect(listKeys(found)).toEqual(['photos/13.png']);
  expectBounds(found.nodes[0].alignment.examplePolygon, [0.5, 0.5, 0.75, 1]);
  expectBounds(found.nodes[0].alignment.polygon, [0, 0, 0.5, 1]);
});

test('the index follows added, replaced and deleted images, and is restored without decoding', async () => {
  const [first, second] = await Promise.all([drawShapes(2000), drawShapes(2001)]);
  const screenshot = await pasteImage(await drawText(1), first, 200, 100);
  const findKeys = async () => [
    listKeys(await search(toExample(screenshot))),
    listKeys(await search(toExample(second))),
  ];
  await server.putImages('archive', [{ key: 'new', ...toExample(first) }]);
  expect(await findKeys()).toEqual([['new'], []]);
  await server.putImages('archive', [{ key: 'new', ...toExample(second) }]);
  expect(await findKeys()).toEqual([[], ['new']]);
  await server.ask('mutation { deleteImages(collection: "archive", images: { keys: ["new"] }) }');
  expect(await findKeys()).toEqual([[], []]);

  await server.stop();
  await server.start();
  const { decoded } = await server.cost(async () =>
    expect(listKeys(await search({ key: 'photos/1.png' }))).toHaveLength(7),
  );
  expect(decoded).toBe(0);
});

test('a small collection is verified whole, and counts the files that it cannot read', async () => {
  const files = { 'a.png': await drawShapes(3000), 'b.png': await drawShapes(3001) };
  const directory = await writeFiles(join(server.store.folder, 'small'), files);
  await server.createCollection('small');
  await server.importFolder('small', directory);
  await rename(join(directory, 'b.png'), join(directory, 'b.moved'));
  const found = await search(toExample(await cropFile(files['a.png'], 0, 0)), { collection: 'small' });
  expect([listKeys(found), found.exact, found.unmeasuredCount]).toEqual([['a.png'], true, 1]);
});

test('a small part of a 24-megapixel photo is found', async () => {
  const photo = await sharp(await drawShapes(4000, 1500, 1000))
    .resize(6000, 4000, { kernel: 'linear' })
    .jpeg()
    .toBuffer();
  await server.putImages('archive', [{ key: 'large', ...toExample(photo) }]);
  const found = await search(toExample(await cropFile(photo, 4200, 1000, 600, 400)));
  expect(listKeys(found)).toEqual(['large']);
  expectBounds(found.nodes[0].alignment.polygon, [0.7, 0.25, 0.8, 0.35]);
});

test('an exact scan stores the alignments', async () => {
  const { id } = await server.ask(
    'mutation { startExactScan(collection: "archive", to: { key: "photos/1.png" }, measure: "keypoints") { id } }',
  );
  await server.job(id);
  const { matches } = await server.ask(
    `{ job(id: "${id}") { matches { nodes { image { key } alignment { inlierCount } } } } }`,
  );
  expect((await search({ key: 'photos/1.png' })).nodes).toMatchObject(matches.nodes);
  expect(matches.nodes).toHaveLength(7);
});

test('a search that outwaits its job names it, and later ones wait for the same job', async () => {
  const collection = await createCollection(services, 'slow');
  const images = Array.from({ length: 101 }, (_, index) => ({
    key: `${index}`,
    file: toReceivedFile(picture(1)),
  }));
  await putImages(services, collection, images, { replace: false, labelsFromFolders: false, author: 'test' });
  const open = await services.indexes.open(collection);
  for (let attempt = 0; attempt < 2; attempt++) {
    await expect(prepareKeypoints(services, collection, open, 10)).rejects.toMatchObject({
      code: 'INDEX_BUILDING',
      message: expect.stringContaining('job 1, which has described 0 of'),
    });
  }
});
