import { createTestDirectory } from '../../../packages/imaging/test/images.js';
import { join } from 'node:path';
import type { Page } from 'playwright-core';
import {
  chooseFiles,
  waitUntil,
  expectAccessible,
  readTileKeys,
  getTiles,
  useDashboard,
  writeImages,
} from './harness/index.js';

const dashboard = useDashboard();
let directory: string;

beforeAll(async () => {
  directory = await writeImages(join(dashboard.server.root, 'cloth'), 4);
});

async function createUnlabelledCollection(name: string) {
  const { api, createCollection } = dashboard.server;
  await createCollection(name, directory, { labelsFromFolders: false });
  return (counts: Record<string, number>) =>
    waitUntil(async () => {
      const { collection } = await api(`{ collection(name: "${name}") { labels { name imageCount } } }`);
      expect(
        Object.fromEntries(collection.labels.map((label: any) => [label.name, label.imageCount])),
      ).toEqual(counts);
    });
}

async function labelAs(page: Page, name: string) {
  await page.keyboard.press('t');
  await page.getByRole('combobox', { name: 'Label' }).fill(name);
  await page.keyboard.press('Enter');
  await page.getByRole('region', { name: 'Labelling' }).getByRole('button', { name }).waitFor();
}

const selectTiles = async (page: Page, ...indices: number[]) => {
  for (const index of indices)
    await getTiles(page, 'Images')
      .nth(index)
      .click({ modifiers: ['Control'] });
};

test('images are selected by keys, range, drag and all, labelled by number, and undone after a reload', async () => {
  const expectCounts = await createUnlabelledCollection('keys');
  const page = await dashboard.open('/collection/?c=keys');
  const images = getTiles(page, 'Images');
  await images.first().focus();
  await page.keyboard.press('x');
  await images.nth(3).click({ modifiers: ['Shift'] });
  await page.getByText('4 selected').waitFor();
  await expectAccessible(page);
  await labelAs(page, 'checked');

  await images.nth(4).focus();
  await page.keyboard.press('1');
  await expectCounts({ checked: 5 });
  await page.reload();
  await readTileKeys(page, 'Images');
  await page.keyboard.press('Control+z');
  await expectCounts({ checked: 4 });

  await page.getByRole('checkbox', { name: /^Unlabelled/ }).click();
  await page.getByText('8 of 12 images').waitFor();
  await images.first().hover();
  await page.mouse.down();
  const third = (await images.nth(2).boundingBox())!;
  await page.mouse.move(third.x + 40, third.y + 40, { steps: 3 });
  await page.mouse.up();
  await page.getByText('3 selected').waitFor();
  await page.keyboard.press('Control+a');
  await images.first().click();
  await page.getByText('7 selected').waitFor();
  await labelAs(page, 'rest');
  await expectCounts({ checked: 4, rest: 7 });

  await page.getByText('1 of 12 images').waitFor();
  await page.keyboard.press('Control+a');
  await page.keyboard.press('Delete');
  await page.getByRole('dialog', { name: 'Delete 1 image?' }).getByRole('button', { name: 'Delete' }).click();
  await page.getByText('0 of 11 images').waitFor();
});

test('two browsers label at once, and each undoes only its own work', async () => {
  const expectCounts = await createUnlabelledCollection('two');
  await dashboard.server.api('mutation { createLabel(collection: "two", name: "good") { id } }');
  const pages = await Promise.all([
    dashboard.open('/collection/?c=two'),
    dashboard.open('/collection/?c=two'),
  ]);
  await Promise.all([selectTiles(pages[0], 0, 1, 2), selectTiles(pages[1], 2, 3)]);
  await Promise.all(pages.map((page) => page.getByRole('button', { name: 'good 1' }).click()));
  await expectCounts({ good: 4 });
  await pages[0].keyboard.press('Control+z');
  await expectCounts({ good: 2 });

  await pages[0].goto('/collection/history/?c=two');
  await pages[0].getByText(/undone by/).waitFor();
  await expectAccessible(pages[0]);
  await pages[0].getByRole('button', { name: 'Undo: Added “good” to 2 images' }).click();
  await expectCounts({ good: 0 });
});

test('a directory of YOLO files is imported through its preview', async () => {
  const expectCounts = await createUnlabelledCollection('yolo');
  const page = await dashboard.open('/collection/labels/?c=yolo');
  await page.getByText('No labels yet').waitFor();
  const directory = createTestDirectory({
    'classes.txt': 'plain\r\nspots\r\n',
    'labels/dots/00.txt': '1 0.5 0.5 0.4 0.4\r\n',
  });
  const dialog = page.getByRole('dialog');
  await chooseFiles(page.getByRole('button', { name: 'Read a directory' }), directory);
  await dialog.getByText('Matches 1 image, and adds 1 label.').waitFor();
  await dialog.getByText(/Read YOLO .* Boxes, polygons and masks are not kept/).waitFor();
  await dialog.getByRole('button', { name: 'Import' }).click();
  await expectCounts({ spots: 1 });
});

test('a label file is imported through its preview, merged and exported', async () => {
  const expectCounts = await createUnlabelledCollection('file');
  const page = await dashboard.open('/collection/labels/?c=file');
  await page.getByText('No labels yet').waitFor();
  const buffer = Buffer.from(
    'File;Label\r\ndots\\00.jpg;spots\r\ndots\\01.jpg;dots\r\n02.jpg;dots\r\ngone.jpg;dots\r\n',
  );
  await chooseFiles(page.getByRole('button', { name: 'Import' }), {
    name: 'may.csv',
    mimeType: 'text/csv',
    buffer,
  });
  const dialog = page.getByRole('dialog');
  await dialog.getByText('Matches 2 images, and adds 2 labels.').waitFor();
  await dialog.getByText('2 rows will be left out').waitFor();
  await expectAccessible(page);
  await expectCounts({});
  await dialog.getByRole('button', { name: 'Import' }).click();

  await page.getByRole('button', { name: 'Actions for spots' }).click();
  await page.getByRole('menuitem', { name: 'Merge into…' }).click();
  await dialog.getByLabel('Name').fill('dots');
  await dialog.getByRole('button', { name: 'Merge' }).click();
  await expectCounts({ dots: 2 });
  await page.getByRole('heading', { name: '1 label', exact: true }).waitFor();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Export' }).click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('link', { name: 'Download' }).click(),
  ]);
  expect(Buffer.concat(await (await download.createReadStream()).toArray()).toString()).toContain(
    'dots/00.jpg,dots',
  );
});

test('pooled results are judged by keys', async () => {
  await createUnlabelledCollection('judge');
  const page = await dashboard.open('/collection/judge/?c=judge&key=dots/00.jpg&depth=3&pool=context');
  await page.getByText('0 of 3 judged').waitFor();
  await page.keyboard.type('30');
  await page.getByText('2 of 3 judged').waitFor();
  await expectAccessible(page);
  await page.keyboard.press('Control+z');
  await page.getByText('1 of 3 judged').waitFor();
  await page.keyboard.type('20');
  await page.getByText('3 of 3 judged').waitFor();
  await page.getByText('Every result is judged').waitFor();
  // The page shows grades before they are saved, and leaving it would drop the queued ones.
  await waitUntil(async () => {
    const { collection } = await dashboard.server.api(
      '{ collection(name: "judge") { judgements(query: "dots/00.jpg") { nodes { grade } } } }',
    );
    expect(collection.judgements.nodes.map(({ grade }: any) => grade).sort()).toEqual([0, 2, 3]);
  });
  await page.goto('/collection/judge/?c=judge');
  await page.getByText('3 judged, 2 relevant').waitFor();
});
