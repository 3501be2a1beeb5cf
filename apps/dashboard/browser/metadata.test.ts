import { join } from 'node:path';
import { useFaultyDashboard } from './harness/faulty-dashboard.js';
import { waitUntil, readTileKeys, writeImages } from './harness/index.js';

const dashboard = useFaultyDashboard();
const LONG_ID = '1234567890123456789';

const mergeMetadata = (key: string, literal: string) =>
  dashboard.server.api(
    `mutation { setMetadata(collection: "lots", images: { keys: ["${key}"] }, metadata: ${literal}, merge: true) { id } }`,
  );

beforeAll(async () => {
  await dashboard.server.createCollection('lots', await writeImages(join(dashboard.server.root, 'lots'), 2));
});

test('the metadata filter matches text, numbers and lists, and explains what it cannot read', async () => {
  await mergeMetadata('checks/00.jpg', '{ year: "2024", tags: ["a", "b"], lot: "1.10", site: "north" }');
  await mergeMetadata(
    'checks/01.jpg',
    `{ year: 2024, tags: "c", lot: "1.1", site: "south", id: ${LONG_ID} }`,
  );
  await mergeMetadata('dots/00.jpg', '{ site: "east", id: 1234567890123456788 }');
  const page = await dashboard.open('/collection/?c=lots');
  const applyFilter = async (text: string) => {
    await page.getByRole('textbox', { name: 'Metadata' }).fill(text);
    await page.keyboard.press('Enter');
  };
  for (const [text, keys] of Object.entries({
    'year=2024': ['checks/00.jpg', 'checks/01.jpg'],
    'tags=a': ['checks/00.jpg'],
    'site=north, site=south': ['checks/00.jpg', 'checks/01.jpg'],
    'lot=1.10': ['checks/00.jpg'],
    'site!=north': ['checks/01.jpg', 'dots/00.jpg', 'dots/01.jpg', 'stripes/00.jpg', 'stripes/01.jpg'],
    [`id=${LONG_ID}`]: ['checks/01.jpg'],
  })) {
    await applyFilter(text);
    await waitUntil(async () => expect([text, await readTileKeys(page, 'Images')]).toEqual([text, keys]));
  }
  await applyFilter('year>2020');
  await page.getByRole('alert').getByText('Write name=value').waitFor();
});

test("a draft outlasts navigation, and saving keeps a colleague's field and every digit", async () => {
  await mergeMetadata('stripes/00.jpg', `{ id: ${LONG_ID}, lot: 1 }`);
  const page = await dashboard.open('/collection/image/?c=lots&key=stripes/00.jpg');
  const editor = page.getByLabel('Metadata as JSON');
  const save = page.getByRole('button', { name: 'Save' });
  await editor.fill((await editor.inputValue()).replace('"lot": 1', '"lot": 2, "serial": 9007199254740993'));
  await page.getByRole('link', { name: 'Labels' }).click();
  await page.getByRole('heading', { name: 'Labels', level: 1 }).waitFor();
  await page.goBack();
  await page.getByText('Not saved yet').waitFor();

  await mergeMetadata('stripes/00.jpg', '{ site: "west", lot: 3 }');
  await save.click();
  await page.getByText('Someone has meanwhile changed lot to 3.').waitFor();
  await save.click();
  await page.getByText('Set the metadata of 1 image').waitFor();
  await page.reload();
  expect((await editor.inputValue()).replace(/\s/g, '')).toBe(
    `{"id":${LONG_ID},"lot":2,"site":"west","serial":9007199254740993}`,
  );
});
