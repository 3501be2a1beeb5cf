import { join } from 'node:path';
import type { Page } from 'playwright-core';
import sharp from 'sharp';
import {
  waitUntil,
  expectAccessible,
  readTileKeys,
  createImage,
  getTiles,
  useDashboard,
  writeImages,
} from './harness/index.js';

const dashboard = useDashboard();
const RESULTS = 'Similar images';
const PER_KIND = 15;
const api = (query: string, variables = {}) => dashboard.server.api(query, variables);
const getKind = (key: string) => key.split('/')[0];
const getParam = (page: Page, name: string) => new URL(page.url()).searchParams.getAll(name);

async function readLabels(name: string): Promise<Record<string, string[]>> {
  const { collection } = await api(
    `{ collection(name: "${name}") { images(filter: { unlabelled: false }) { nodes { key labels } } } }`,
  );
  return Object.fromEntries(collection.images.nodes.map(({ key, labels }) => [key, labels]));
}

async function expectResults(page: Page, args: string): Promise<string[]> {
  const { similar } = await api(
    `{ similar(collection: "patterns", first: 8, ${args}) { nodes { image { key } } } }`,
  );
  const expected = similar.nodes.map(({ image }) => image.key);
  await waitUntil(async () => expect((await readTileKeys(page, RESULTS)).slice(0, 8)).toEqual(expected));
  return expected;
}

beforeAll(async () => {
  const { server } = dashboard;
  const directory = await writeImages(join(server.root, 'patterns'), PER_KIND);
  await server.createCollection('patterns', directory);
  await server.createCollection('unlabelled', directory, { labelsFromFolders: false });
});

test('one key says more or less like a result, the address holds it, and shares explain a distance', async () => {
  const page = await dashboard.open('/collection/similar/?c=patterns&key=dots/01.jpg');
  const to = 'to: { key: "dots/01.jpg" }';
  const [liked] = await expectResults(page, to);
  const { similar } = await api(
    `{ similar(collection: "patterns", ${to}) { nodes { shares { texture } } } }`,
  );
  expect(await page.getByRole('region', { name: 'This result' }).textContent()).toContain(
    `texture ${Math.round(100 * similar.nodes[0].shares.texture)}%`,
  );

  await page.keyboard.press('m');
  const like = `like: [{ key: "${liked}" }]`;
  const [, , unliked] = await expectResults(page, `${to}, ${like}`);
  await getTiles(page, RESULTS).nth(2).focus();
  await page.keyboard.press('l');
  await expectResults(page, `${to}, ${like}, unlike: [{ key: "${unliked}" }]`);
  await expectAccessible(page);
  await page.reload();
  expect([getParam(page, 'like'), getParam(page, 'unlike')]).toEqual([[liked], [unliked]]);
  await page.getByRole('group', { name: 'Less like' }).getByRole('button').click();
  await expectResults(page, `${to}, ${like}`);
});

test('a region is drawn with the pointer, and moved with the keyboard', async () => {
  const halves = await sharp(await createImage('checks', 3))
    .extend({ right: 160 })
    .composite([{ input: await createImage('stripes', 3), left: 160, top: 0 }])
    .png()
    .toBuffer();
  await api(
    'mutation ($file: String!) { putImage(collection: "patterns", key: "halves", base64: $file) { key } }',
    {
      file: halves.toString('base64'),
    },
  );
  const page = await dashboard.open('/collection/similar/?c=patterns&key=halves');
  const expectKind = (kind: string) =>
    waitUntil(async () =>
      expect((await readTileKeys(page, RESULTS)).slice(0, 8).map(getKind)).toEqual(Array(8).fill(kind)),
    );
  await page.getByRole('button', { name: 'Region' }).click();
  const canvas = page.getByRole('application', { name: 'Region' });
  let box = { x: 0, y: 0, width: 0, height: 0 };
  await waitUntil(async () => {
    box = (await canvas.boundingBox())!;
    expect(box.width / box.height).toBeCloseTo(320 / 120, 1);
  });
  await page.mouse.move(box.x + 0.45 * box.width, box.y + 0.9 * box.height);
  await page.mouse.down();
  await page.mouse.move(box.x - 10, box.y - 10);
  await page.mouse.up();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Search this region' }).click();
  await expectKind('checks');
  expect(getParam(page, 'region')[0].split(',').map(Number)).toEqual([
    0,
    0,
    expect.closeTo(0.45, 1),
    expect.closeTo(0.9, 1),
  ]);

  await page.keyboard.press('r');
  await canvas.waitFor();
  for (let step = 0; step < 24; step++) await page.keyboard.press('ArrowRight');
  await page.keyboard.press('Enter');
  await expectKind('stripes');
  await api('mutation { deleteImage(collection: "patterns", key: "halves") }');
});

test('the image page edits labels and metadata, and compares with a neighbour under every measure', async () => {
  const page = await dashboard.open('/collection/image/?c=patterns&key=dots/02.jpg');
  const readStoredImage = async () =>
    (await api('{ collection(name: "patterns") { image(key: "dots/02.jpg") { labels metadata } } }'))
      .collection.image;
  await page.getByLabel('New label').fill('round');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Remove round' }).waitFor();
  await page.getByLabel('Metadata as JSON').fill('{ batch: 7 }');
  await page.getByRole('button', { name: 'Save' }).click();
  await page.getByRole('alert').getByText('Expected JSON').waitFor();
  await page.getByLabel('Metadata as JSON').fill('{ "batch": 7 }');
  await page.getByRole('button', { name: 'Save' }).click();
  await waitUntil(async () =>
    expect(await readStoredImage()).toEqual({ labels: ['dots', 'round'], metadata: { batch: 7 } }),
  );
  await page.getByRole('button', { name: 'Remove round' }).click();
  await waitUntil(async () => expect((await readStoredImage()).labels).toEqual(['dots']));

  const [other] = await readTileKeys(page, 'Neighbours');
  await getTiles(page, 'Neighbours').first().click();
  await page.getByRole('row', { name: /^vector.*has no vector/ }).waitFor();
  const { distances } = await api(
    `{ distances(collection: "patterns", from: "dots/02.jpg", to: "${other}", measures: ["gzip"]) { distance } }`,
  );
  await page.getByRole('row', { name: `gzip ${distances[0].distance.toFixed(3)}` }).waitFor();
  await expectAccessible(page);
});

test('from no labels to all: name clusters, answer the queue, accept the rest, and mend a mistake', async () => {
  const page = await dashboard.open('/collection/suggestions/?c=unlabelled');
  await page.getByRole('link', { name: 'Name clusters' }).click();
  await page.getByLabel('Number of clusters').selectOption('3');
  await waitUntil(async () => expect(await getTiles(page, 'Clusters').count()).toBe(3));
  await expectAccessible(page);
  for (const left of [3, 2]) {
    await getTiles(page, 'Clusters').first().click();
    const members = await readTileKeys(page, 'Images of the cluster');
    await getTiles(page, 'Images of the cluster').last().focus();
    await page.keyboard.press('x');
    await page.getByRole('button', { name: `Label ${PER_KIND - 1} images` }).waitFor();
    await page.keyboard.press('t');
    await page.keyboard.type(`${getKind(members[0])}\n`);
    await waitUntil(async () =>
      expect(
        await getTiles(page, 'Clusters')
          .filter({ hasText: `${PER_KIND} images` })
          .count(),
      ).toBe(left - 1),
    );
    expect(await readLabels('unlabelled')).not.toHaveProperty([members.at(-1)!]);
  }

  await page.getByRole('link', { name: 'New classes' }).click();
  await getTiles(page, 'Candidates for new classes').first().waitFor();
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Review' }).click();
  const getShownKey = async () => (await page.locator('figcaption').textContent())!;
  const press = async (keys: string[]) => {
    const key = await getShownKey();
    for (const name of keys) await page.keyboard.press(name);
    await waitUntil(async () => expect(await getShownKey()).not.toBe(key));
    return key;
  };
  const unknown = getKind(await getShownKey());
  await expectAccessible(page);
  const typed = await press(['t', ...unknown, 'Enter']);
  await page.getByText(`${PER_KIND + 1} unlabelled images`).waitFor();
  const skipped = await press(['s']);
  // It has learned the new label from that one answer.
  while (getKind(await getShownKey()) !== unknown) await press(['s']);
  await page.getByRole('heading', { name: `${unknown}?` }).waitFor();
  const accepted = await press(['y']);
  await waitUntil(async () =>
    expect(await readLabels('unlabelled')).toMatchObject({ [typed]: [unknown], [accepted]: [unknown] }),
  );
  expect(await readLabels('unlabelled')).not.toHaveProperty([skipped]);

  await page.keyboard.press('Shift+Y');
  await page.getByRole('slider').fill('0');
  await page.getByRole('button', { name: `Accept ${PER_KIND} suggestions` }).click();
  await page.getByText('Every image has a label').waitFor();

  await api(
    `mutation { labelImages(collection: "unlabelled", images: { keys: ["dots/05.jpg"] }, add: ["checks"], remove: ["dots"]) { id } }`,
  );
  await page.goto('/collection/suggestions/?c=unlabelled&view=doubts');
  expect(await readTileKeys(page, 'Likely wrong labels')).toEqual(['dots/05.jpg']);
  await expectAccessible(page);
  await page.getByRole('button', { name: 'It is right' }).click();
  await page.getByText('No label looks wrong').waitFor();
  await page.keyboard.press('Control+z');
  await page.getByRole('button', { name: 'Change to dots' }).click();
  await page.getByText('No label looks wrong').waitFor();
  expect(await readLabels('unlabelled')).toEqual(await readLabels('patterns'));
});

test('the settings tune a measure, show its gain, and make it the default', async () => {
  const page = await dashboard.open('/collection/settings/?c=patterns');
  await page.getByRole('button', { name: 'Tune', exact: true }).click();
  await page.getByText(`Learned from 3 labels on ${3 * PER_KIND} images`).waitFor();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Make it the default' }).click();
  await page.getByText('The default measure is now tuned').waitFor();
  const { similar } = await api(
    '{ similar(collection: "patterns", to: { key: "dots/01.jpg" }) { measure } }',
  );
  expect(similar.measure).toBe('tuned');
  await api('mutation { setDefaultMeasure(collection: "patterns", measure: "auto") { name } }');
});

test('patches at native scale tell apart fine textures that shrinking erases', async () => {
  const SIDE = 1024;
  const createPng = async (grey: (index: number) => number) => {
    const pixels = new Uint8Array(SIDE * SIDE).map((_, index) => grey(index));
    const image = sharp(pixels, { raw: { width: SIDE, height: SIDE, channels: 1 } });
    return (await image.png().toBuffer()).toString('base64');
  };
  await dashboard.server.createCollection('fine');
  await api(
    `mutation ($lines: String!, $flat: String!) {
      putImages(collection: "fine", images: [{ key: "lines", base64: $lines }, { key: "flat", base64: $flat }]) { key } }`,
    { lines: await createPng((index) => (index % 2) * 255), flat: await createPng(() => 128) },
  );
  const distance = async () =>
    (
      await api(
        '{ distances(collection: "fine", from: "lines", to: "flat", measures: ["context"]) { distance } }',
      )
    ).distances[0].distance;
  const downscaledDistance = await distance();

  const page = await dashboard.open('/collection/settings/?c=fine');
  await page.getByLabel('Look at').selectOption('PATCHES');
  await page.getByLabel('Working size').fill('96');
  await page.getByLabel('Black at').fill('100');
  await page.getByLabel('White at').fill('4000');
  await page.getByRole('button', { name: 'Save and rebuild' }).click();
  await waitUntil(async () =>
    expect((await api('{ collection(name: "fine") { view { size mode window } } }')).collection.view).toEqual(
      {
        size: 96,
        mode: 'PATCHES',
        window: [100, 4000],
      },
    ),
  );
  expect(await distance()).toBeGreaterThan(3 * downscaledDistance);
});
