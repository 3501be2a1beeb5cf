import { rename, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { waitUntil, expectAccessible, readTileKeys, useDashboard, writeImages } from './harness/index.js';

const dashboard = useDashboard();

test('a moved directory is relocated, a missing file is shown, and a removed directory is restored from the trash', async () => {
  const { server } = dashboard;
  // The missing file has no thumbnail.
  dashboard.allowErrors(/404.*thumbnail/);
  const directory = await writeImages(join(server.root, 'before'), 2);
  await server.createCollection('moved', directory);
  await rename(directory, join(server.root, 'after'));
  await rm(join(server.root, 'after', 'dots', '00.jpg'));

  const page = await dashboard.open('/collection/settings/?c=moved');
  await page.getByText('offline or empty').waitFor();
  await page.getByRole('button', { name: /^More for/ }).click();
  await page.getByRole('menuitem', { name: 'Relocate…' }).click();
  await page.getByRole('textbox', { name: 'Folder' }).fill(join(server.root, 'after'));
  await page.getByRole('button', { name: 'Relocate' }).click();
  await page.getByRole('link', { name: '1 missing' }).click();
  await waitUntil(async () => expect(await readTileKeys(page, 'Images')).toEqual(['dots/00.jpg']));
  await page.getByRole('list', { name: 'Images' }).getByText('File missing').waitFor();
  await expectAccessible(page);

  await page.goto('/collection/similar/?c=moved&key=dots/01.jpg&measure=rgb');
  await page.getByText('This measure left out 1 image with no readable file.').waitFor();

  await page.goto('/collection/settings/?c=moved');
  await page.getByRole('button', { name: /^More for/ }).click();
  await page.getByRole('menuitem', { name: 'Remove…' }).click();
  await page.getByRole('button', { name: 'Remove' }).click();
  await page.getByText('Moved 6 images to the trash').waitFor();
  await page.getByRole('link', { name: 'Trash' }).click();
  await page.getByRole('button', { name: 'Restore stripes/00.jpg' }).click();
  await page.getByText('5 images', { exact: true }).waitFor();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Restore all' }).click();
  await page.getByText('The trash is empty').waitFor();
  await waitUntil(async () => {
    const { collection } = await server.api('{ collection(name: "moved") { labels { imageCount } } }');
    expect(collection.labels).toEqual(Array(3).fill({ imageCount: 2 }));
  });
});
