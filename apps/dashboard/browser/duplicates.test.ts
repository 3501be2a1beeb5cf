import { mkdir, readdir, readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { discs, edited } from '../../../packages/distance/test/support/copies.js';
import { createForm, reframe } from '../../../packages/distance/test/support/variants.js';
import { useFaultyDashboard } from './harness/faulty-dashboard.js';
import { waitUntil, expectAccessible } from './harness/index.js';

const dashboard = useFaultyDashboard();

test('duplicates are found, reviewed by keyboard, undone and exported', async () => {
  const directory = join(dashboard.server.root, 'copies');
  await mkdir(directory);
  const [a, b] = [await discs(1), await discs(2)];
  const files = {
    'a.png': a,
    'a crop.png': await edited(a, 'cropped'),
    '<b>a small.png': await edited(a, 'resized', 'grey'),
    'b.png': b,
    'b small.png': await edited(b, 'resized', 'turned'),
    'alone.png': await discs(3),
  };
  for (const [name, bytes] of Object.entries(files)) await writeFile(join(directory, name), bytes);
  await dashboard.server.createCollection('copies', directory);

  const page = await dashboard.open('/collection/duplicates/?c=copies');
  const groups = page.getByRole('list', { name: 'Groups' });
  const getTab = (name: string) => page.getByRole('link', { name, exact: true });
  const expectCurrent = (key: string) =>
    waitUntil(async () =>
      expect(await groups.locator('[aria-current=true]').getAttribute('title')).toBe(key),
    );
  await page.getByRole('button', { name: 'Find duplicates' }).click();
  await getTab('Open 2').waitFor();
  await groups.getByText('<b>a small.png').waitFor();
  await expectAccessible(page);

  await page.keyboard.press('ArrowRight');
  await expectCurrent('a crop.png');
  await page.keyboard.press('k');
  await getTab('Kept 1').waitFor();
  await expectCurrent('b.png');
  await page.keyboard.press('d');
  await getTab('Dismissed 1').waitFor();
  await page.getByRole('heading', { name: 'Nothing to review' }).waitFor();
  await page.keyboard.press('Control+z');
  await getTab('Open 1').waitFor();
  await groups.getByRole('button', { name: 'Not copies' }).click();
  await getTab('Dismissed 1').waitFor();

  const [download] = await Promise.all([page.waitForEvent('download'), getTab('Export').click()]);
  const rows = (await readFile(await download.path(), 'utf8')).trim().split('\n').slice(1);
  expect(rows.map((row) => row.split(',').slice(1, 4).join())).toEqual([
    'a crop.png,keep,yes',
    'a.png,copy,yes',
    '<b>a small.png,copy,yes',
  ]);

  await getTab('Dismissed 1').click();
  await page.waitForURL(/show=dismissed/);
  await page.setViewportSize({ width: 400, height: 800 });
  await page.reload();
  await groups.getByText('b small.png').waitFor();
  await expectAccessible(page);
  await groups.getByRole('button', { name: 'Reopen' }).click();
  await getTab('Open 1').waitFor();
  expect(await readdir(directory)).toHaveLength(6);
});

test('a double click is one decision, a failed or conflicting one is rolled back, and any can be undone later', async () => {
  const { server, proxy } = dashboard;
  const directory = join(server.root, 'pairs');
  await mkdir(directory);
  for (const seed of [1, 2, 3, 4])
    for (const name of ['a', 'b']) await writeFile(join(directory, `${seed}${name}.png`), await discs(seed));
  await server.createCollection('pairs', directory);
  await server.waitForJob(
    (await server.api('mutation { findDuplicates(collection: "pairs") { id } }')).findDuplicates.id,
  );
  const page = await dashboard.open('/collection/duplicates/?c=pairs');
  const groups = page.getByRole('list', { name: 'Groups' });
  const getTab = (name: string) => page.getByRole('link', { name, exact: true });
  const getFirstKey = async () => (await groups.getByRole('link').first().getAttribute('title'))!;

  await groups.getByRole('button', { name: /^Keep/ }).first().dblclick();
  await groups.getByRole('button', { name: 'Not copies' }).first().dblclick();
  for (const name of ['Kept 1', 'Dismissed 1', 'Open 2']) await getTab(name).waitFor();

  const key = await getFirstKey();
  proxy.failNext('DecideDuplicates');
  await groups.getByRole('button', { name: 'Not copies' }).first().click();
  await page.getByText('HTTP status 502').waitFor();
  expect(await getFirstKey()).toBe(key);

  await proxy.whileHolding(async () => {
    await groups.getByRole('button', { name: 'Not copies' }).first().click();
    await server.api(
      `mutation { decideDuplicates(collection: "pairs", key: "${key}", verdict: KEEP) { id } }`,
    );
  });
  await page.getByText('first: it is kept').waitFor();
  await getTab('Kept 2').waitFor();

  const otherPage = await dashboard.open('/collection/history/?c=pairs&view=duplicates');
  await otherPage.getByRole('button', { name: /^Undo: Dismissed the group/ }).click();
  await otherPage.getByText(/^Undone: Dismissed/).waitFor();
  const { collection } = await server.api(
    '{ collection(name: "pairs") { duplicateDecisions { nodes { verdict } } } }',
  );
  expect(collection.duplicateDecisions.nodes).toEqual([{ verdict: 'KEEP' }, { verdict: 'KEEP' }]);
});

test('variants have a tab of their own, and a collection is compared with an archive', async () => {
  const { server } = dashboard;
  const collections = {
    archive: { 'original.png': await discs(1) },
    incoming: {
      'framed.jpg': await reframe(await discs(1), 'framed'),
      'form 1.png': await createForm([1]),
      'form 2.png': await createForm([2]),
    },
  };
  for (const [name, files] of Object.entries(collections)) {
    await mkdir(join(server.root, name));
    for (const [file, bytes] of Object.entries(files)) await writeFile(join(server.root, name, file), bytes);
    await server.createCollection(name, join(server.root, name));
  }
  const page = await dashboard.open('/collection/duplicates/?c=incoming');
  const getLink = (name: string) => page.getByRole('link', { name, exact: true });
  await page.getByRole('button', { name: 'Find duplicates' }).click();
  await getLink('Variants 1').click();
  await page.getByRole('list', { name: 'Variants' }).getByText('form 2.png').waitFor();
  await getLink('Open 0').waitFor();

  await getLink('Compare with a collection').click();
  await page.getByRole('combobox', { name: 'Archive' }).selectOption('archive');
  await page.getByRole('button', { name: 'Compare', exact: true }).click();
  await page.getByRole('list', { name: 'Already there' }).getByText('original.png').waitFor();
  await page.getByText(/^Compared /).waitFor();
  await expectAccessible(page);
  await getLink('New 2').click();
  await page.waitForURL(/show=new/);
  await page.getByRole('list', { name: 'New images' }).getByText('form 1.png').waitFor();
  const [download] = await Promise.all([page.waitForEvent('download'), getLink('Export').click()]);
  expect(await readFile(await download.path(), 'utf8')).toContain('framed.jpg,archived,original.png');
});
