import type { Page } from 'playwright-core';
import { waitUntil, expectAccessible, readTileKeys, createImage, useDashboard } from './harness/index.js';

const dashboard = useDashboard();
const COUNT = 3000;
const getKey = (index: number) => `${String(index).padStart(4, '0')}.jpg`;
const getFocusedKey = (page: Page) => page.evaluate('document.activeElement.title');
const expectFocus = (page: Page, index: number) =>
  waitUntil(async () => expect(await getFocusedKey(page)).toBe(getKey(index)));

beforeAll(async () => {
  const { server } = dashboard;
  await server.createCollection('many');
  const files = await Promise.all(
    Array.from({ length: 30 }, (_, variant) => createImage('stripes', variant)),
  );
  for (let first = 0; first < COUNT; first += 1000) {
    const images = Array.from({ length: 1000 }, (_, index) => ({
      key: getKey(first + index),
      base64: files[index % files.length].toString('base64'),
      labels: index % 100 === 0 ? ['round'] : [],
    }));
    await server.api(
      'mutation ($images: [ImageInput!]!) { putImages(collection: "many", images: $images) { key } }',
      { images },
    );
  }
});

test('the gallery scrolls to its end with few nodes and few requests, and keeps its place', async () => {
  const page = await dashboard.open('/collection/?c=many');
  await readTileKeys(page, 'Images');
  let pagesRead = 0;
  page.on('request', (request) => (pagesRead += Number(request.postData()?.includes('GalleryPage') ?? 0)));
  await page.mouse.move(600, 400);
  await page.mouse.wheel(0, 1e7);
  const last = page.getByRole('link', { name: getKey(COUNT - 1) });
  await last.waitFor();
  expect(await page.locator('body *').count()).toBeLessThan(1500);
  expect(pagesRead).toBeLessThan(6);

  await last.click();
  await readTileKeys(page, 'Similar images');
  await page.goBack();
  await last.waitFor();
  await page.reload();
  await last.waitFor();
});

test('the keyboard moves, previews, resizes and searches, and ? lists its keys', async () => {
  const page = await dashboard.open('/collection/?c=many');
  const rendered = (await readTileKeys(page, 'Images')).length;
  await page.keyboard.press('-');
  await waitUntil(async () => expect((await readTileKeys(page, 'Images')).length).toBeGreaterThan(rendered));

  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('ArrowRight');
  await expectFocus(page, 1);
  await page.keyboard.press('End');
  await expectFocus(page, COUNT - 1);
  await page.keyboard.press('Space');
  await page
    .getByRole('dialog', { name: getKey(COUNT - 1) })
    .getByText('160 × 120')
    .waitFor();
  await expectAccessible(page);
  await page.keyboard.press('ArrowLeft');
  await page.getByRole('dialog', { name: getKey(COUNT - 2) }).waitFor();
  await page.keyboard.press('Escape');
  await expectFocus(page, COUNT - 2);
  await page.keyboard.press('Enter');
  await page.getByAltText(`Example: ${getKey(COUNT - 2)}`).waitFor();

  await page.keyboard.press('?');
  await page.getByRole('dialog').getByText('Smaller tiles').waitFor();
  await expectAccessible(page);
  await page.keyboard.press('Escape');
  await page.keyboard.type('gj');
  await page.getByRole('heading', { name: 'Jobs', level: 1 }).waitFor();
});

test('filters live in the address', async () => {
  const page = await dashboard.open('/collection/?c=many');
  await page.getByRole('checkbox', { name: /^round/ }).click();
  await page.getByText('30 of 3,000 images').waitFor();
  await page.getByLabel('Key starts with').fill('21');
  await page.keyboard.press('Enter');
  await page.getByText('1 of 3,000 images').waitFor();
  await page.reload();
  await waitUntil(async () => expect(await readTileKeys(page, 'Images')).toEqual(['2100.jpg']));
  await page.goBack();
  await page.getByText('30 of 3,000 images').waitFor();
});
