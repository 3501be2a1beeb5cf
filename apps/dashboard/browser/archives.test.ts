import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { Locator, Page } from 'playwright-core';
import sharp from 'sharp';
import yazl from 'yazl';
import { P3_HEIC } from '../../../packages/imaging/test/encoded.js';
import { buildLegacyZip } from '../../../packages/imaging/test/legacy-zip.js';
import { colours, writeFiles } from '../../server/test/support/pictures.js';
import { createTestZip } from '../../server/test/support/zip.js';
import {
  chooseFiles,
  dropFiles,
  waitUntil,
  expectAccessible,
  readTileKeys,
  createImage,
  useDashboard,
} from './harness/index.js';

const dashboard = useDashboard();

test('a dropped zip becomes a collection with a report to download, and a broken one says why', async () => {
  const zip = new yazl.ZipFile();
  zip.addBuffer(await createImage('dots', 1), 'trip/dots/1.jpg');
  zip.addBuffer(await createImage('checks', 1), 'trip/checks/1.jpg');
  zip.addBuffer(Buffer.from('text'), 'trip/=1+1.jpg');
  zip.end();
  const [completeZip, truncatedZip] = ['trip.zip', 'cut.zip'].map((name) =>
    join(dashboard.server.root, name),
  );
  const bytes = await buffer(zip.outputStream);
  await writeFile(completeZip, bytes);
  await writeFile(truncatedZip, bytes.subarray(0, -30));

  const page = await dashboard.open('/');
  await dropFiles(page, [completeZip], 'Drop to start a new collection');
  expect(await page.getByLabel('Name').inputValue()).toBe('trip');
  await page.getByRole('button', { name: 'Create', exact: true }).click();
  await page.getByRole('button', { name: 'See why' }).click();
  const download = page.waitForEvent('download');
  await page.getByRole('link', { name: 'Download as CSV' }).click();
  expect(await readFile(await (await download).path(), 'utf8')).toContain("\n'=1+1.jpg,skipped,");
  await page.keyboard.press('Escape');
  await waitUntil(async () =>
    expect(await readTileKeys(page, 'Images')).toEqual(['checks/1.jpg', 'dots/1.jpg']),
  );

  dashboard.allowErrors(/status of 400/);
  await dropFiles(page, [truncatedZip], /Drop to add/);
  await page.getByText('“cut.zip” was not added. This is not a whole zip archive').waitFor();
  await expectAccessible(page);
});

const toZipFile = (name: string, bytes: Buffer) => ({ name, mimeType: 'application/zip', buffer: bytes });

async function chooseUpload(page: Page, files: Parameters<typeof chooseFiles>[1], item = 'Upload images') {
  await page.getByRole('button', { name: 'Add images' }).click();
  await chooseFiles(page.getByRole('menuitem', { name: item }), files);
}

async function openUploadOptions(page: Page) {
  await page.getByRole('button', { name: 'Add images' }).click();
  await page.getByRole('menuitem', { name: 'Upload with a prefix, or replace' }).click();
}

test('two directories with the same file names are both kept, and each upload says what it did', async () => {
  const { root, createCollection } = dashboard.server;
  const cats = await writeFiles(join(root, 'cats'), { '1.ppm': 1, '2.ppm': 2, '3.ppm': 3 });
  const dogs = await writeFiles(join(root, 'dogs'), { '1.ppm': 4 });
  await createCollection('pets');
  const page = await dashboard.open('/collection/?c=pets');
  const waitForStatus = (text: string) => page.getByText(text, { exact: true }).waitFor();
  await chooseUpload(page, cats, 'Upload a folder');
  await waitForStatus('Added 3 images.');
  await chooseUpload(page, cats, 'Upload a folder');
  await waitForStatus('3 were already here.');
  await chooseUpload(page, dogs, 'Upload a folder');
  await page.getByText('Added 1 image. 1 got a numbered key').waitFor();
  await page.getByRole('button', { name: 'See which' }).click();
  await waitForStatus('Added as “1 (2).ppm”.');
  await page.keyboard.press('Escape');

  await openUploadOptions(page);
  await page.getByLabel('Key prefix').fill('dogs/');
  await expectAccessible(page);
  await chooseFiles(page.getByRole('button', { name: 'Choose a folder' }), dogs);
  await waitForStatus('Added 1 image.');
  await openUploadOptions(page);
  await page.getByLabel('If a different image has the name').selectOption('replace');
  await chooseFiles(page.getByRole('button', { name: 'Choose images or a zip' }), join(dogs, '1.ppm'));
  await waitForStatus('Replaced 1 image.');

  const zip = toZipFile('birds.zip', await createTestZip({ 'birds/2.ppm': 5, 'birds/3.ppm': 3 }));
  await chooseUpload(page, zip);
  await page.getByText(/birds.zip: Added 1 image. 1 got a numbered key.* 1 was already here/).waitFor();
  await openUploadOptions(page);
  await page.getByLabel('Key prefix').fill('dogs/');
  await page.getByLabel('If a different image has the name').selectOption('replace');
  const other = toZipFile('other.zip', await createTestZip({ '1.ppm': 6 }));
  await chooseFiles(page.getByRole('button', { name: 'Choose images or a zip' }), other);
  await waitForStatus('Unpack other.zip: Replaced 1 image.');
  const expectedKeys = ['1 (2).ppm', '1.ppm', '2 (2).ppm', '2.ppm', '3.ppm', 'dogs/1.ppm'];
  await waitUntil(async () => expect((await readTileKeys(page, 'Images')).sort()).toEqual(expectedKeys));
});

test('each of several zips has its notice: a broken file, no images, names that need an encoding', async () => {
  await dashboard.server.createCollection('zips');
  const page = await dashboard.open('/collection/?c=zips');
  await chooseUpload(page, [
    toZipFile('first.zip', await createTestZip({ 'a.ppm': 1, 'broken.jpg': 'text' })),
    toZipFile('second.zip', await createTestZip({ 'b.ppm': 2 })),
    toZipFile('text.zip', await createTestZip({ 'notes.txt': 'text' })),
    toZipFile('legacy.zip', buildLegacyZip([{ rawName: '\xaa\xae\xe2.pgm' }])),
  ]);
  await page.getByText('Unpack second.zip: Added 1 image.').waitFor();
  await page.getByText('Unpack text.zip: No images found.').waitFor();
  await page.getByText('Unpack first.zip: Added 1 image. Skipped 1 file.').waitFor();
  await page.getByRole('button', { name: 'Choose the encoding' }).click();
  await page.getByLabel('Encoding of the names').selectOption('cp866');
  await page.getByRole('button', { name: 'Upload again' }).click();
  await page.getByText('Unpack legacy.zip: Added 1 image. Check 1 name:').waitFor();
  await page.getByRole('link', { name: 'кот.pgm' }).waitFor();
  await page.goto('/jobs/');
  await page.getByText('No images found.').waitFor();
});

test('an import that the deletion of its collection cancelled has a notice, and Retry finishes it', async () => {
  const { api, root, createCollection, waitForJob } = dashboard.server;
  const path = await writeFiles(join(root, 'many'), colours(300));
  await createCollection('interrupted');
  const page = await dashboard.open('/collection/settings/?c=interrupted');
  await page.route('/graphql', async (route) => {
    if (route.request().postData()?.includes('DeleteCollection'))
      await api('mutation ($path: String!) { importFolder(collection: "interrupted", path: $path) { id } }', {
        path,
      });
    await route.continue();
  });
  await page.getByRole('button', { name: 'Delete the collection' }).click();
  await page.getByRole('button', { name: 'Undo' }).click();
  await page.getByRole('navigation', { name: 'Main' }).getByRole('link', { name: 'interrupted' }).click();
  await page.getByText(`Import ${path} was cancelled.`).waitFor();
  await page.getByRole('button', { name: 'Retry' }).click();
  await page.getByText('was cancelled').waitFor({ state: 'detached' });
  expect(await waitForJob((await api('{ jobs(first: 1) { nodes { id } } }')).jobs.nodes[0].id)).toBe(
    'SUCCEEDED',
  );
  await page.getByText(`Import ${path}: Added 300 images.`, { exact: true }).waitFor();
});

test('an uploaded TIFF, HEIC or PGM example is shown to a reader, who draws a region on it', async () => {
  const { api, root, createCollection } = dashboard.server;
  await createCollection('formats', await writeFiles(join(root, 'formats'), colours(3)));
  const { createKey } = await api('mutation { createKey(name: "reader", role: READER) { secret } }');
  const page = await dashboard.open(`/collection/?c=formats#key=${createKey.secret}`, { signedIn: false });
  const examples = {
    'a.heic': Buffer.from(P3_HEIC),
    'a.pgm': Buffer.from('P2 2 1 255 7 200'),
    'a.tiff': await sharp(await createImage('dots', 1))
      .tiff()
      .toBuffer(),
  };
  const getWidth = (image: Locator) => image.evaluate((element: any) => element.naturalWidth);
  for (const [name, bytes] of Object.entries(examples)) {
    await page.goto('/collection/similar/?c=formats');
    const file = { name, mimeType: 'application/octet-stream', buffer: bytes };
    await chooseFiles(page.getByRole('button', { name: 'Choose an image' }), file);
    await waitUntil(async () =>
      expect(await getWidth(page.getByAltText(`Example: ${name}`))).toBeGreaterThan(0),
    );
  }
  await page.getByRole('button', { name: 'Region' }).click();
  await waitUntil(async () => expect(await getWidth(page.getByRole('application').locator('img'))).toBe(160));
  await page.getByRole('button', { name: 'Search this region' }).click();
  await page.waitForURL(/region=/);
  await waitUntil(async () => expect(await readTileKeys(page, 'Similar images')).toHaveLength(3));
});
