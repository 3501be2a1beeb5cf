import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import sharp from 'sharp';
import { isFirefox } from './harness/browser.js';
import {
  chooseFiles,
  dropFiles,
  pasteFile,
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
const PER_KIND = 45;

beforeAll(async () => {
  const { server } = dashboard;
  await server.createCollection('patterns', await writeImages(join(server.root, 'patterns'), PER_KIND));
});

async function fetchRanking(
  key: string,
  measure?: string,
): Promise<{ image: { key: string }; score: number }[]> {
  const query = `query ($key: String!, $measure: String) {
    similar(collection: "patterns", to: { key: $key }, measure: $measure, first: 100) { nodes { image { key } score } }
  }`;
  return (await dashboard.server.api(query, { key, measure })).similar.nodes.slice(0, 10);
}

const readTopTen = async (page: Page) => (await readTileKeys(page, RESULTS)).slice(0, 10);
const expectRanking = async (page: Page, key: string, measure?: string) => {
  const expected = (await fetchRanking(key, measure)).map(({ image }) => image.key);
  await waitUntil(async () => expect(await readTopTen(page)).toEqual(expected));
};
const expectKind = (page: Page, kind: string) =>
  waitUntil(async () =>
    expect((await readTopTen(page)).map((key) => key.split('/')[0])).toEqual(Array(10).fill(kind)),
  );

test('a click shows the ranking and scores of the API, after a reload too, and Back returns', async () => {
  // With one collection, the sign-in link leads straight to its gallery.
  const page = await dashboard.open(`/#key=${dashboard.server.key}`, { signedIn: false });
  await readTileKeys(page, 'Images');
  await expectAccessible(page);
  await page.getByRole('link', { name: 'checks/03.jpg' }).click();
  await expectRanking(page, 'checks/03.jpg');
  await expectKind(page, 'checks');
  const [nearest] = await fetchRanking('checks/03.jpg');
  await waitUntil(async () =>
    expect(
      await page.getByRole('list', { name: RESULTS }).getByRole('listitem').first().textContent(),
    ).toContain((Math.floor(100 * nearest.score) / 100).toFixed(2)),
  );
  await waitUntil(async () =>
    expect(
      await getTiles(page, RESULTS)
        .first()
        .locator('img')
        .evaluate((image: HTMLImageElement) => image.naturalWidth),
    ).toBe(160),
  );
  await expectAccessible(page);

  await page.reload();
  await expectRanking(page, 'checks/03.jpg');
  await page.goBack();
  expect((await readTileKeys(page, 'Images'))[0]).toBe('checks/00.jpg');
});

test('the results page on to the last image', async () => {
  const page = await dashboard.open('/collection/similar/?c=patterns&key=dots/01.jpg');
  await readTileKeys(page, RESULTS);
  await waitUntil(async () => {
    await page.keyboard.press('End');
    expect(await page.locator(`li[aria-posinset="${3 * PER_KIND - 1}"] a`).count()).toBe(1);
  });
});

test('a chosen, dropped or pasted file is searched for, survives a reload, and is not stored', async () => {
  const page = await dashboard.open('/collection/?c=patterns');
  await chooseFiles(page.getByRole('button', { name: 'Search by image' }), {
    name: 'mine.jpg',
    mimeType: 'image/jpeg',
    buffer: await createImage('dots', 50),
  });
  await expectKind(page, 'dots');
  await page.reload();
  await expectKind(page, 'dots');
  await page.getByAltText('Example: mine.jpg').waitFor();

  const file = join(dashboard.server.root, 'dropped.jpg');
  await writeFile(file, await createImage('stripes', 50));
  await dropFiles(page, [file], 'Drop to find similar images');
  await expectKind(page, 'stripes');

  await page.getByRole('link', { name: 'Jobs' }).click();
  await page.getByRole('heading', { name: 'Jobs' }).waitFor();
  await pasteFile(page, 'image.jpg', 'image/jpeg', await createImage('checks', 50));
  await expectKind(page, 'checks');

  const { collection } = await dashboard.server.api('{ collection(name: "patterns") { imageCount } }');
  expect(collection.imageCount).toBe(3 * PER_KIND);
});

test('an example that is like no image is said to be so', async () => {
  const page = await dashboard.open('/collection/?c=patterns');
  const create = { width: 64, height: 64, channels: 3, background: 'black' } as const;
  await chooseFiles(page.getByRole('button', { name: 'Search by image' }), {
    name: 'black.png',
    mimeType: 'image/png',
    buffer: await sharp({ create }).png().toBuffer(),
  });
  await page.getByText('Nothing here is close to the example').waitFor();
  await expectAccessible(page);
});

test('the measure form changes the ranking, and a wrong option says what to change', async () => {
  const page = await dashboard.open('/collection/similar/?c=patterns&key=dots/01.jpg');
  await page.getByLabel('Measure', { exact: true }).selectOption('gzip');
  await page.getByLabel('size', { exact: true }).fill('huge');
  await page.getByRole('button', { name: 'Apply' }).click();
  await page
    .getByRole('alert')
    .getByText(/option "size".*"huge"/)
    .waitFor();
  await expectAccessible(page);
  await page.getByLabel('size', { exact: true }).fill('16');
  await page.keyboard.press('Enter');
  await expectRanking(page, 'dots/01.jpg', 'gzip:size=16');
  expect(new URL(page.url()).searchParams.get('measure')).toBe('gzip:size=16');
});

test('an answer that is not exact offers the exact scan, which the jobs page lists', async () => {
  const page = await dashboard.open('/collection/similar/?c=patterns&key=stripes/07.jpg');
  await page.getByRole('button', { name: 'Run an exact scan' }).click();
  await page.getByText(/Exact scan under/).waitFor();
  const scanned = await readTopTen(page);
  await expectKind(page, 'stripes');

  await page.getByRole('link', { name: 'Jobs' }).click();
  await page.getByRole('link', { name: 'Results' }).waitFor();
  await expectAccessible(page);
  await page.getByRole('link', { name: 'Results' }).click();
  expect(await readTopTen(page)).toEqual(scanned);
});

test('at 400 px the example shows, the filter is in a drawer, and nothing overflows', async () => {
  const page = await dashboard.open('/collection/similar/?c=patterns&key=dots/01.jpg', { width: 400 });
  await page.getByAltText('Example: dots/01.jpg').waitFor();
  await page.getByRole('button', { name: 'Search options' }).click();
  await page.getByRole('checkbox', { name: /^stripes/ }).click();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await expectKind(page, 'stripes');
  expect(await page.evaluate('document.documentElement.scrollWidth')).toBe(400);
  await expectAccessible(page);
});

test('a default measure and imported vectors take effect in search', async () => {
  const page = await dashboard.open('/collection/settings/?c=patterns');
  const choose = (label: string, name: string, buffer: Buffer) =>
    page
      .getByLabel(label, { exact: true })
      .setInputFiles({ name, mimeType: 'application/octet-stream', buffer });
  const submit = () => page.getByRole('button', { name: 'Import', exact: true }).click();
  await page.getByRole('button', { name: 'Import vectors…' }).click();
  await choose('Vector file', 'vectors.csv', Buffer.from('key,x,y\ndots/01.jpg,0,0\nnowhere.jpg,1,1\n'));
  await submit();
  await page.getByText(/Imported 1 vector.*nowhere\.jpg/).waitFor();

  const header = "{'descr': '<f8', 'fortran_order': False, 'shape': (2, 2), }".padEnd(117);
  const npy = [
    Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, 'latin1'),
    Buffer.from(Float64Array.of(6, 8, 3, 4).buffer),
  ];
  const keys = '\ufeffchecks/03.jpg\r\nstripes/02.jpg\r\n';
  await page.getByRole('button', { name: 'Import vectors…' }).click();
  await page.getByText('The set default already has 1 vector').waitFor();
  await choose('Vector file', 'vectors.npy', Buffer.concat(npy));
  await choose('Keys', 'keys.txt', Buffer.from('café.jpg', 'latin1'));
  await submit();
  await page.getByText('keys.txt is not text in UTF-8').waitFor();
  // Firefox ESR's content process crashes while axe inspects this page, so only Chromium checks it.
  if (!isFirefox) await expectAccessible(page);
  await choose('Keys', 'keys.txt', Buffer.from(keys));
  await submit();
  await page.getByText('3 images with 2 dimensions').waitFor();
  if (!isFirefox) await expectAccessible(page);
  await page.getByLabel('Measure', { exact: true }).selectOption('vector');
  await page.getByRole('button', { name: 'Save', exact: true }).click();
  await page.getByText('The default measure is now vector').waitFor();

  const other = await dashboard.open('/collection/similar/?c=patterns&key=dots/01.jpg');
  expect((await readTopTen(other)).slice(0, 2)).toEqual(['stripes/02.jpg', 'checks/03.jpg']);
  await other.getByText('5.000').waitFor();

  await page.getByRole('button', { name: 'Import vectors…' }).click();
  await choose('Vector file', 'other.csv', Buffer.from('key,x,y\ndots/01.jpg,1,1\n'));
  await submit();
  await page.getByText(/would overwrite 1 vector of set "default"/).waitFor();
  await page.getByLabel('Set', { exact: true }).fill('other');
  await page.getByLabel('Metric', { exact: true }).selectOption('COSINE');
  await submit();
  await page.getByText('1 image with 2 dimensions, cosine').waitFor();
  await dashboard.server.api(
    'mutation { setDefaultMeasure(collection: "patterns", measure: "auto") { name } }',
  );
});
