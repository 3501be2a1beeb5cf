import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import sharp from 'sharp';
import { drawShapes } from '../../../packages/distance/test/support/shapes.js';
import { writeFiles } from '../../server/test/support/pictures.js';
import {
  expectAccessible,
  getTiles,
  readTileKeys,
  useDashboard,
  waitUntil,
  writeImages,
} from './harness/index.js';

const dashboard = useDashboard();

beforeAll(async () => {
  const { server } = dashboard;
  await server.createCollection('patterns', await writeImages(join(server.root, 'patterns'), 8));
});

/** Drags a lasso with Shift from the map's top left corner to `right`, a fraction of its width, and down. */
async function dragLasso(page: Page, right: number): Promise<void> {
  const map = page.getByRole('group', { name: 'Map' });
  const { x, y, width, height } = (await map.boundingBox())!;
  await page.keyboard.down('Shift');
  await page.mouse.move(x + 2, y + 2);
  await page.mouse.down();
  await page.mouse.move(x + right * width, y + 2);
  await page.mouse.move(x + right * width, y + height - 2);
  await page.mouse.move(x + 2, y + height - 2);
  // React renders a pointer move asynchronously, and the release selects only the vertices that it has rendered.
  await waitUntil(async () => {
    const vertices = (await map.locator('polygon').getAttribute('points'))!.split(' ');
    const [left, top] = vertices.at(-1)!.split(',').map(Number);
    expect(Math.hypot(left - 2, top - (height - 2))).toBeLessThan(2);
  });
  await page.mouse.up();
  await page.keyboard.up('Shift');
}

test('a watched directory goes through the audit, a lasso and a split to an export', async () => {
  const { server } = dashboard;
  const frames = await Promise.all(Array.from({ length: 10 }, (_, seed) => drawShapes(seed, 160, 120)));
  const directory = await writeFiles(
    join(server.root, 'camera'),
    Object.fromEntries(frames.slice(1).map((file, index) => [`day/${index}.png`, file])),
  );
  await server.createCollection('camera', directory);
  const page = await dashboard.open('/collection/settings/?c=camera');
  await page.getByRole('button', { name: /^More for .*camera$/ }).click();
  await page.getByRole('menuitem', { name: 'Watch for changes' }).click();
  await page.getByText('· watched').waitFor();

  await page.getByRole('link', { name: 'Audit' }).click();
  await page.getByRole('link', { name: 'Blurry 0' }).waitFor();
  await writeFiles(directory, { 'day/shaken.png': await sharp(frames[0]).blur(2.5).toBuffer() });
  await page.getByRole('link', { name: 'Blurry 1' }).click();
  await waitUntil(async () => expect(await readTileKeys(page, 'Images')).toEqual(['day/shaken.png']));
  await expectAccessible(page);

  await page.goto('/collection/?c=camera');
  await page.getByLabel('Sort by').selectOption('Sharpness');
  await waitUntil(async () => expect((await readTileKeys(page, 'Images'))[0]).toBe('day/shaken.png'));
  await page.getByLabel('Name contains').fill('Y/3');
  await page.keyboard.press('Enter');
  await waitUntil(async () => expect(await readTileKeys(page, 'Images')).toEqual(['day/3.png']));

  await page.getByRole('link', { name: 'Map', exact: true }).click();
  await readTileKeys(page, 'Thumbnails');
  const { collection } = await server.api(
    '{ collection(name: "camera") { images { nodes { key mapPosition { x } } } } }',
  );
  const leftKeys = collection.images.nodes.flatMap(({ key, mapPosition }) =>
    mapPosition.x < 0.5 ? key : [],
  );
  await dragLasso(page, 0.5);
  await waitUntil(async () => expect(await readTileKeys(page, 'Images in the area')).toEqual(leftKeys));
  await page.getByText(`${leftKeys.length} selected`).waitFor();
  await page.getByRole('button', { name: 'Label…' }).click();
  await page.getByRole('combobox', { name: 'Label' }).fill('left');
  await page.keyboard.press('Enter');
  await page
    .getByRole('list', { name: 'Legend' })
    .getByRole('link', { name: `left ${leftKeys.length}` })
    .waitFor();
  await expectAccessible(page);

  await page.getByRole('link', { name: 'Audit' }).click();
  await page.getByRole('button', { name: 'Split', exact: true }).click();
  await page.getByRole('link', { name: 'test 2' }).waitFor();
  await expectAccessible(page);
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Export the table' }).click(),
  ]);
  const rows = (await readFile(await download.path(), 'utf8')).split(/\r?\n/);
  expect(rows.filter((row) => row.endsWith(',train'))).toHaveLength(8);
  expect(
    rows
      .filter((row) => row.includes('left'))
      .map((row) => row.split(',')[0])
      .sort(),
  ).toEqual(leftKeys);
});

test("the map shows a search's results, and its URL holds the view", async () => {
  const page = await dashboard.open('/collection/similar/?c=patterns&key=dots/00.jpg');
  const [bestKey] = await readTileKeys(page, 'Similar images');
  await page.getByRole('link', { name: 'Show on the map' }).click();
  await waitUntil(async () => expect((await readTileKeys(page, 'Matches'))[0]).toBe(bestKey));
  const readOffset = async () => (await getTiles(page, 'Matches').first().boundingBox())!.x;
  const initialOffset = await readOffset();
  const { x, y } = (await page.getByRole('group', { name: 'Map' }).boundingBox())!;
  await page.mouse.move(x + 60, y + 4);
  await page.mouse.down();
  await page.mouse.move(x + 10, y + 4);
  await page.mouse.up();
  await page.waitForURL(/view=/);
  await page.reload();
  await waitUntil(async () => expect(await readOffset()).toBeCloseTo(initialOffset - 50, 0));
});

test("the map's legend counts the unlabelled images, and opens them", async () => {
  const { server } = dashboard;
  await server.createCollection('legend', join(server.root, 'patterns'));
  await server.api(
    'mutation { labelImages(collection: "legend", images: { keys: ["dots/00.jpg", "dots/01.jpg"] }, remove: ["dots"]) { id } }',
  );
  const page = await dashboard.open('/collection/map/?c=legend');
  await page.getByRole('list', { name: 'Legend' }).getByRole('link', { name: 'Unlabelled 2' }).click();
  await waitUntil(async () =>
    expect(await readTileKeys(page, 'Images')).toEqual(['dots/00.jpg', 'dots/01.jpg']),
  );
});

test("at 390 px the search page's title and the map's thumbnails are not clipped", async () => {
  const page = await dashboard.open('/collection/similar/?c=patterns&key=dots/00.jpg', { width: 390 });
  const title = page.getByRole('heading', { name: 'More like this', level: 1 });
  await waitUntil(async () =>
    expect(await title.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0),
  );
  await page.goto('/collection/map/?c=patterns');
  // The outermost points lie on the short side's edges, whichever axis of the layout is the longer one.
  for (const viewport of [
    { width: 390, height: 800 },
    { width: 700, height: 390 },
  ]) {
    await page.setViewportSize(viewport);
    await waitUntil(async () => {
      const overflows = await page.getByRole('group', { name: 'Map' }).evaluate((map) => {
        const outer = map.getBoundingClientRect();
        return [...map.querySelectorAll('li')].map((thumbnail) => {
          const { left, top, right, bottom } = thumbnail.getBoundingClientRect();
          return Math.max(outer.left - left, outer.top - top, right - outer.right, bottom - outer.bottom);
        });
      });
      expect(overflows).not.toEqual([]);
      expect(Math.max(...overflows)).toBeLessThanOrEqual(1);
    });
  }
});

test('a monitored run shows a drop after wrong labels are imported, and opens the queries that lost', async () => {
  const { server } = dashboard;
  const { startEvaluation } = await server.api(
    'mutation { startEvaluation(collection: "patterns", measures: ["auto"]) { id } }',
  );
  const page = await dashboard.open(`/collection/runs/run/?c=patterns&run=${startEvaluation.id}`);
  await page.getByLabel('Repeat', { exact: true }).selectOption('After imports and edits');
  const table = [
    'file,label',
    ...[0, 1, 2, 3].flatMap((index) => [`dots/0${index}.jpg,checks`, `checks/0${index}.jpg,dots`]),
  ].join('\n');
  await server.api(
    'mutation ($base64: String!) { importLabels(collection: "patterns", file: { base64: $base64, name: "labels.csv", replace: true }) { __typename } }',
    { base64: btoa(table) },
  );
  const drop = page.getByRole('link', { name: /^mAP of auto fell to/ });
  await drop.waitFor({ timeout: 60_000 });
  await expectAccessible(page);
  await drop.click();
  await page
    .getByRole('img', { name: /^dots\/0/ })
    .first()
    .waitFor();
});
