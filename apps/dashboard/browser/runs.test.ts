import { cp, readdir, readFile } from 'node:fs/promises';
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
const PER_CLASS = 8;

/** Real photos where the public data sets are at hand. Gives the keys, whose directories are the right labels. */
async function writeClassImages(directory: string): Promise<string[]> {
  const datasets = process.env.KOLMO_DATASETS;
  if (!datasets) await writeImages(directory, PER_CLASS);
  else {
    for (const kind of ['beach', 'buses', 'mountains']) {
      const source = join(datasets, 'corel-1000', kind);
      for (const name of (await readdir(source)).sort().slice(0, PER_CLASS))
        await cp(join(source, name), join(directory, kind, name));
    }
  }
  return (await readdir(directory, { recursive: true })).filter((path) => path.endsWith('.jpg')).sort();
}

const getClass = (key: string) => key.split('/')[0];
const getLink = (page: Page, name: string | RegExp) => page.getByRole('link', { name, exact: true });
const getButton = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });

async function readLabels(): Promise<Record<string, string>> {
  const { collection } = await dashboard.server.api(
    '{ collection(name: "loop") { images { nodes { key labels } } } }',
  );
  return Object.fromEntries(
    collection.images.nodes.flatMap(({ key, labels }) => labels.map((label) => [key, label])),
  );
}

/** A run whose first measure is done at once, and whose others would take many minutes. */
async function startLongRun(): Promise<{ id: string; job: { id: string } }> {
  const sweep = 'gzip:size=256,join=h|v|hi|vi|seq|bytes,scan=h|v,formula=max|ncd|sum';
  const mutation = `mutation { startEvaluation(collection: "loop", measures: ["auto", "${sweep}"], name: "long") { id job { id } } }`;
  return (await dashboard.server.api(mutation)).startEvaluation;
}

test('the whole loop: import, label from results, undo, import labels, run, look into it, adopt the winner', async () => {
  const { api, root, createCollection } = dashboard.server;
  const keys = await writeClassImages(join(root, 'loop'));
  await createCollection('loop', join(root, 'loop'), { labelsFromFolders: false });

  const page = await dashboard.open('/collection/runs/?c=loop');
  await getButton(page, 'New run').click();
  await page.getByRole('alert').filter({ hasText: 'Add ground truth first' }).waitFor();

  await getLink(page, 'Gallery').click();
  await page.getByTitle(keys[0], { exact: true }).click();
  const [nearest, second] = await readTileKeys(page, 'Similar images');
  await getTiles(page, 'Similar images').first().focus();
  await page.keyboard.press('t');
  await page.getByRole('combobox', { name: 'Label', exact: true }).pressSequentially(getClass(nearest));
  await page.keyboard.press('Enter');
  await page.getByRole('group', { name: 'Labels with a number key' }).getByText(getClass(nearest)).waitFor();
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('1');
  await waitUntil(async () =>
    expect(await readLabels()).toEqual({ [nearest]: getClass(nearest), [second]: getClass(nearest) }),
  );
  await page.keyboard.press('Control+z');
  await waitUntil(async () => expect(await readLabels()).toEqual({ [nearest]: getClass(nearest) }));

  await getLink(page, 'Labels').click();
  const rows = ['File;Label', ...keys.map((key) => `${key};${getClass(key)}`), 'absent.jpg;other'];
  await chooseFiles(getButton(page, 'Import').first(), {
    name: 'labels.csv',
    mimeType: 'text/csv',
    buffer: Buffer.from(rows.join('\r\n')),
  });
  const preview = page.getByRole('dialog');
  await preview.getByText('absent.jpg').waitFor();
  expect(await readLabels()).toEqual({ [nearest]: getClass(nearest) });
  await preview.getByRole('button', { name: 'Import' }).click();
  await waitUntil(async () =>
    expect(await readLabels()).toEqual(Object.fromEntries(keys.map((key) => [key, getClass(key)]))),
  );

  await getLink(page, 'Runs').click();
  await getButton(page, 'New run').click();
  await page.getByLabel('Measure 1', { exact: true }).selectOption('context');
  await page
    .getByRole('status')
    .filter({ hasText: /3 measures, about.*24 images in 3 classes/ })
    .waitFor();
  // Runs take turns, so behind a long one ours is seen under way on any machine.
  const long = await startLongRun();
  await getButton(page, 'Start').click();
  await page.getByRole('table', { name: 'Metrics so far' }).waitFor();
  await page.getByText('Waiting its turn').waitFor();
  await api(`mutation { cancelJob(id: ${long.job.id}) { id } }`);

  await page.getByRole('table', { name: 'Figures' }).waitFor();
  const id = new URL(page.url()).searchParams.get('run');
  const { results } = (
    await api(`{ collection(name: "loop") { run(id: ${id}) { results { measure map } } } }`)
  ).collection.run;
  expect(results.map(({ measure }) => measure)).toEqual(['context', 'jpeg', 'rgb']);
  const [winner] = results.toSorted((a, b) => b.map - a.map);
  await page.getByText(`${winner.measure} has the best mAP, ${winner.map.toFixed(3)}`).waitFor();
  const [row, column] = [getClass(keys[0]), getClass(keys.at(-1)!)];
  const cell = getLink(page, new RegExp(`of what ${row} finds is ${column}`));
  await cell.waitFor();
  await expectAccessible(page);

  await cell.click();
  const ranking = page.getByRole('list', { name: /^Results of/ }).first();
  await ranking.waitFor();
  expect(await ranking.getAttribute('aria-label')).toContain(`${winner.measure} for ${row}/`);
  const found = await ranking
    .getByRole('listitem')
    .evaluateAll((items) =>
      items.map((item) => [item.querySelector('a')!.title, item.textContent!.includes('Relevant')] as const),
    );
  expect(found.map(([key]) => getClass(key))).toContain(column);
  for (const [key, marked] of found) expect(marked).toBe(getClass(key) === row);
  await getLink(page, 'Under each measure').first().click();
  await waitUntil(async () => expect(await page.getByRole('list', { name: /^Results of/ }).count()).toBe(3));
  await expectAccessible(page);
  await page.keyboard.press('Escape');

  await getButton(page, 'Use this measure').click();
  await page.getByText('It is the default').waitFor();
  const searchSimilar = async (measure?: string) =>
    (
      await api(
        'query ($key: String!, $measure: String) { similar(collection: "loop", to: { key: $key }, measure: $measure) { measure nodes { image { key } } } }',
        { key: keys[0], measure },
      )
    ).similar;
  const expected = await searchSimilar(winner.measure);
  expect(await searchSimilar()).toEqual(expected);
  await getLink(page, 'Gallery').click();
  await page.getByTitle(keys[0], { exact: true }).click();
  await waitUntil(async () =>
    expect((await readTileKeys(page, 'Similar images')).slice(0, 8)).toEqual(
      expected.nodes.slice(0, 8).map(({ image }) => image.key),
    ),
  );
});

test('a run shows its metrics so far, is cancelled, and is compared with one on other ground truth', async () => {
  const [deletedKey] = Object.keys(await readLabels());
  await dashboard.server.api('mutation ($gone: String!) { deleteImage(collection: "loop", key: $gone) }', {
    gone: deletedKey,
  });
  await startLongRun();
  const page = await dashboard.open('/jobs/');
  await getLink(page, 'Open').first().click();
  await page.getByRole('row', { name: /^auto 23 of 23 \d\.\d{3}/ }).waitFor();
  await page.getByRole('progressbar', { name: /^Scoring gzip/ }).waitFor();
  await getButton(page, 'Cancel').click();
  await page.getByText(/was cancelled with \d+ of 37 measures/).waitFor();

  await getLink(page, 'Runs').click();
  const earlier = page.getByRole('listitem').filter({ hasText: 'context, jpeg, rgb' });
  await earlier.getByText('Other images or ground truth').waitFor();
  await earlier.getByRole('link').click();
  await getButton(page, 'Download a report').click();
  const [download] = await Promise.all([
    page.waitForEvent('download'),
    page.getByRole('menuitem', { name: 'results.tex' }).click(),
  ]);
  expect(await readFile(await download.path(), 'utf8')).toContain('24 images in 3 classes');

  await page.getByTitle(/^mAP of rgb/).click();
  await page.getByText(`${deletedKey} is no longer in the collection`).first().waitFor({ state: 'attached' });
  await page.goBack();

  await getLink(page, 'Compare').click();
  await page.getByText('Shared queries: 24').waitFor();
  await page.getByLabel('Run B').selectOption({ index: 0 });
  await page.getByText('These runs had different images or ground truth').waitFor();
  await page.getByText('Shared queries: 23').waitFor();
  await expectAccessible(page);
});

test('the form sweeps an option, and a deleted run comes back', async () => {
  const page = await dashboard.open('/collection/runs/new/?c=loop', { width: 400 });
  await page.getByText('Options of rgb').click();
  await getButton(page, 'cityblock').click();
  await page.getByText(/^4 measures, about/).waitFor();
  expect(await page.getByLabel('Measure 1', { exact: true }).getByRole('option').allTextContents()).toContain(
    'tuned',
  );
  await expectAccessible(page);
  await getButton(page, 'Start').click();
  await page.getByRole('rowheader', { name: 'rgb:metric=cityblock' }).waitFor();
  // Deleting a run cancels it, so an unfinished one would come back without this row.
  await page.getByText(/has the best mAP/).waitFor();

  await getButton(page, /^Actions for run/).click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await page.getByRole('list', { name: 'Runs', exact: true }).waitFor();
  await getLink(page, /cityblock/).waitFor({ state: 'detached' });
  await getButton(page, 'Undo').click();
  await page.getByRole('rowheader', { name: 'rgb:metric=cityblock' }).waitFor();
});
