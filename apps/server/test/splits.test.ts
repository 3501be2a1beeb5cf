import { unzipSync } from 'fflate';
import sharp from 'sharp';
import { drawShapes } from '../../../packages/distance/test/support/shapes.js';
import { base64 } from './support/pictures.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();

const readCollection = (fields: string, name = 'photos') =>
  server.ask(`{ collection(name: "${name}") { ${fields} } }`);
const createSplit = async (args = '') =>
  server.job((await server.ask(`mutation { createSplit(collection: "photos" ${args}) { id } }`)).id);
const download = (route: string) =>
  fetch(`${server.url}/files/${route}&collection=photos`, {
    headers: { authorization: `Bearer ${server.adminKey}` },
  });

beforeAll(async () => {
  const files = await Promise.all(Array.from({ length: 12 }, (_, seed) => drawShapes(seed, 160, 120)));
  const images = files.map((file, seed) => ({
    key: `old-train/${seed}`,
    file,
    labels: [seed % 2 ? 'odd' : 'even'],
  }));
  for (const { file, labels, key } of images.slice(0, 4))
    images.push({
      key: key.replace('train', 'test'),
      file: await sharp(file).resize(120).jpeg().toBuffer(),
      labels,
    });
  await server.createCollection('photos');
  await server.putImages(
    'photos',
    images.map(({ file, ...image }) => ({
      ...image,
      base64: file.toString('base64'),
      metadata: { site: 'north' },
    })),
  );
});

test('a split is stratified, keeps copies together, filters, exports and can be undone', async () => {
  expect((await createSplit('ratios: [3, 1]')).state).toBe('SUCCEEDED');
  const filter = '{ metadata: { split: "test", site: "north" } }';
  expect(
    await readCollection(
      `facet(by: LABEL, filter: ${filter}) { value count } leaks(field: "split") { keys }`,
    ),
  ).toEqual({
    facet: [
      { value: 'even', count: 2 },
      { value: 'odd', count: 2 },
    ],
    leaks: [],
  });
  expect((await readCollection('leaks { keys }')).leaks).toEqual(
    [0, 1, 2, 3].map((seed) => ({ keys: [`old-test/${seed}`, `old-train/${seed}`] })),
  );

  expect(await (await download('splits?')).text()).toMatch(
    /^file,label,split\nold-test\/0,even,(train|test)\n/,
  );
  const archive = unzipSync(
    new Uint8Array(await (await download('class-folders?splitField=split')).arrayBuffer()),
  );
  const counts = Object.entries(
    Object.groupBy(Object.keys(archive), (name) => name.replace(/\/[^/]*$/, '')),
  ).map(([directory, names]) => [directory, names!.length]);
  expect(Object.fromEntries(counts)).toEqual({
    'train/even': 6,
    'train/odd': 6,
    'test/even': 2,
    'test/odd': 2,
    'labels.csv': 1,
  });

  const [{ id, summary }] = (await readCollection('edits(first: 1) { nodes { id summary } }')).edits.nodes;
  expect(summary).toBe('Split 16 images into train, test');
  await server.ask(`mutation { undoEdit(collection: "photos", id: ${id}) { restoredCount } }`);
  expect((await readCollection('facet(by: METADATA_FIELD) { value }')).facet).toEqual([{ value: 'site' }]);
});

test('an export by a split field that no image has is refused', async () => {
  const response = await download('class-folders?splitField=fold');
  expect(response.status).toBe(400);
  expect(await response.text()).toMatch(/No image has the metadata field .*fold/);
});

test('wrong ratios and names are refused, and metadata that is no object is left alone', async () => {
  await expect(createSplit('ratios: [1, 0]')).rejects.toThrow(/positive ratios/);
  await expect(createSplit('names: ["a", "a"]')).rejects.toThrow(/2 different names/);
  await server.putImages('photos', [{ key: 'list', base64: base64(1), metadata: [1] }]);
  expect((await createSplit()).error.message).toMatch(/"list" is not an object/);
});

test('the most diverse images come from different kinds, also under a filter', async () => {
  await server.createCollection('colours');
  await server.putImages(
    'colours',
    Array.from({ length: 30 }, (_, seed) => ({
      key: `${seed}`,
      base64: base64(seed),
      labels: [`kind ${seed % 3}`],
    })),
  );
  const pickKinds = async (args: string) =>
    (await readCollection(`diverseImages(${args}) { labels }`, 'colours')).diverseImages
      .flatMap(({ labels }: any) => labels)
      .sort();
  expect(await pickKinds('first: 3')).toEqual(['kind 0', 'kind 1', 'kind 2']);
  expect(await pickKinds('first: 2, filter: { withoutLabels: ["kind 1"] }')).toEqual(['kind 0', 'kind 2']);
});
