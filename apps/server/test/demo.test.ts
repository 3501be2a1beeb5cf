import { beforeAll, expect, test } from '@jest/globals';
import { DEMO_IMAGES } from '../dist/modules/demo/images.js';
import { sharedServer } from './support/server.js';

const server = sharedServer();
const createDemo = async (name: string) =>
  (await server.ask(`mutation { createDemo(name: "${name}") { id } }`)).id;
const inside = (name: string, fields: string) => server.ask(`{ collection(name: "${name}") { ${fields} } }`);
const hashes = async (name: string) =>
  (await inside(name, 'images(first: 200) { nodes { key hash labels } }')).images.nodes;

beforeAll(async () => {
  const job = await server.job(await createDemo('demo'));
  expect(job).toMatchObject({ state: 'SUCCEEDED', done: 132, total: 132 });
});

test('the suggestions name the materials that were drawn', async () => {
  const { nodes } = await server.ask(
    '{ labelSuggestions(collection: "demo", first: 100) { nodes { label image { key } } } }',
  );
  const drawn = new Map(DEMO_IMAGES.map(({ key, swatch }) => [key, swatch.material]));
  expect(nodes).toHaveLength(52);
  expect(nodes.filter(({ label, image }) => label !== drawn.get(image.key))).toEqual([]);
});

test('the duplicates are the copies, and no others', async () => {
  await server.job((await server.ask('mutation { findDuplicates(collection: "demo") { id } }')).id);
  const { duplicates } = await inside('demo', 'duplicates { nodes { members { image { key } } } }');
  expect(
    duplicates.nodes
      .map(({ members }) =>
        members
          .map(({ image }) => image.key)
          .sort()
          .join(),
      )
      .sort(),
  ).toEqual([
    'copy-1.jpg,oak/01.jpg',
    'copy-2.jpg,marble/01.jpg',
    'copy-3.jpg,jade/01.jpg',
    'copy-4.jpg,wicker/01.jpg',
  ]);
});

test('a run tells a measure of texture from one of colour', async () => {
  const { id, job } = await server.ask(
    'mutation { startEvaluation(collection: "demo", measures: ["auto", "rgb"]) { id job { id } } }',
  );
  await server.job(job.id);
  const [auto, rgb] = (await inside('demo', `run(id: ${id}) { results { map } }`)).run.results;
  expect(auto.map).toBeGreaterThan(rgb.map);
});

test('a cancelled demo resumes, to the same pictures', async () => {
  const id = await createDemo('again');
  await server.ask(`mutation { cancelJob(id: ${id}) { id } }`);
  expect(await createDemo('again')).toBe(id);
  await server.job(id);
  expect(await hashes('again')).toEqual(await hashes('demo'));
});

test("a repeat undoes no work, and leaves another's collection alone", async () => {
  await server.ask('mutation { deleteImage(collection: "demo", key: "oak/02.jpg") }');
  expect((await server.job(await createDemo('demo'))).state).toBe('SUCCEEDED');
  expect(await inside('demo', 'imageCount')).toEqual({ imageCount: 131 });
  await server.createCollection('mine');
  await expect(createDemo('mine')).rejects.toMatchObject({ code: 'NAME_TAKEN' });
});
