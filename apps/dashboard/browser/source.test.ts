import { join } from 'node:path';
import type { Locator } from 'playwright-core';
import sharp from 'sharp';
import { drawShapes, drawText, pasteImage } from '../../../packages/distance/test/support/shapes.js';
import { writeFiles } from '../../server/test/support/pictures.js';
import { expectAccessible, pasteFile, useDashboard, waitUntil } from './harness/index.js';

const dashboard = useDashboard();

beforeAll(async () => {
  const { server } = dashboard;
  const files = await Promise.all([1, 2, 3].map(async (seed) => [`${seed}.png`, await drawShapes(seed)]));
  await server.createCollection(
    'archive',
    await writeFiles(join(server.root, 'archive'), Object.fromEntries(files)),
  );
});

function readOutline(image: Locator): Promise<number[]> {
  return image.locator('polygon').evaluate((polygon: SVGPolygonElement) => {
    const { x, y, width, height } = polygon.getBBox();
    return [x, y, width, height];
  });
}

test('a pasted screenshot leads to its outlined source, and the overlay aligns them', async () => {
  const crop = await sharp(await drawShapes(2))
    .extract({ left: 80, top: 60, width: 240, height: 180 })
    .toBuffer();
  const screenshot = await pasteImage(await drawText(1, 960, 720), crop, 480, 180);
  const page = await dashboard.open('/collection/?c=archive');
  await pasteFile(page, 'image.jpg', 'image/jpeg', screenshot);
  await page.getByRole('link', { name: 'Find the source' }).click();
  const sources = page.getByRole('list', { name: 'Sources' });
  await waitUntil(async () => expect(await sources.getByRole('link').allTextContents()).toEqual(['2.png']));
  const expectedOutline = [0.5, 0.25, 0.25, 0.25].map((value) => expect.closeTo(value, 1.5));
  expect(await readOutline(sources.getByRole('img', { name: 'Shared area of the example' }))).toEqual(
    expectedOutline,
  );
  await sources.getByRole('img', { name: 'Shared area of 2.png' }).waitFor();
  await expectAccessible(page);

  await page.getByRole('button', { name: 'Overlay' }).click();
  await page.getByRole('button', { name: 'Blink' }).click();
  await page.getByText('Showing the source').waitFor();
  await page.getByRole('button', { name: 'Difference' }).click();
  await waitUntil(async () => {
    const { x, y, width, height } = (await page.getByRole('dialog').getByAltText('2.png').boundingBox())!;
    const clip = { x: x + 0.4 * width, y: y + 0.4 * height, width: 0.4 * width, height: 0.4 * height };
    const { channels } = await sharp(await page.screenshot({ clip })).stats();
    expect(channels[1].mean).toBeLessThan(12);
  });
  await expectAccessible(page);
  await page.keyboard.press('Escape');

  await pasteFile(page, 'other.png', 'image/png', await drawShapes(9));
  await page.getByRole('heading', { name: 'No source found' }).waitFor();
});
