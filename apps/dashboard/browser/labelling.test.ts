import { join } from 'node:path';
import type { Page } from 'playwright-core';
import { isFirefox } from './harness/browser.js';
import { useFaultyDashboard } from './harness/faulty-dashboard.js';
import { waitUntil, expectAccessible, readTileKeys, getTiles, writeImages } from './harness/index.js';

const dashboard = useFaultyDashboard();
let directory: string;

beforeAll(async () => {
  directory = await writeImages(join(dashboard.server.root, 'cloth'), 6);
});

const mutate = (collection: string, field: string, args: string) =>
  dashboard.server.api(`mutation { ${field}(collection: "${collection}", ${args}) { id } }`);
const getBar = (page: Page) => page.getByRole('region', { name: 'Labelling' });
const getFocusedKey = (page: Page) => page.evaluate('document.activeElement.title');

async function createCollection(name: string, labels: string[] = []) {
  await dashboard.server.createCollection(name, directory, { labelsFromFolders: false });
  for (const label of labels) await mutate(name, 'createLabel', `name: "${label}"`);
}

/** Opens the gallery with the cursor on its first image, and returns the page and its keys. */
async function openGallery(name: string, search = '') {
  const page = await dashboard.open(`/collection/?c=${name}${search}`);
  const keys = await readTileKeys(page, 'Images');
  await getBar(page).getByRole('button', { name: / 1$/ }).waitFor();
  await getTiles(page, 'Images').first().focus();
  return { page, keys };
}

async function typeLabel(page: Page, text: string) {
  await page.keyboard.press('t');
  await page.getByRole('combobox', { name: 'Label' }).fill(text);
  await page.keyboard.press('Enter');
  await page.getByRole('dialog').waitFor({ state: 'detached' });
}

test('each key labels the next unlabelled image at any pace, and undo and redo return to it', async () => {
  await createCollection('pace', ['a', 'b']);
  const { page, keys } = await openGallery('pace', '&unlabelled=1');
  await dashboard.proxy.whileHolding(() => page.keyboard.type('121212'));
  await page.keyboard.type('1212', { delay: 150 });
  const expected = Object.fromEntries(keys.slice(0, 10).map((key, index) => [key, ['ab'[index % 2]]]));
  await dashboard.expectLabels('pace', expected);
  await page.getByText('8 of 18 images').waitFor();

  await dashboard.proxy.whileHolding(async () => {
    await page.keyboard.press('Control+z');
    expect(await getFocusedKey(page)).toBe(keys[9]);
    await page.keyboard.press('1');
  });
  await dashboard.expectLabels('pace', { ...expected, [keys[9]]: ['a'] });
  await page.keyboard.press('Control+z');
  await page.getByText('Undone: Added “a” to 1 image').waitFor();
  await page.keyboard.press('Control+Shift+z');
  await page.getByText('Redone: Added “a” to 1 image').waitFor();
  await dashboard.expectLabels('pace', { ...expected, [keys[9]]: ['a'] });
});

test('a key shows its label in the next frame, a failed save is rolled back, and a repeat is no step', async () => {
  await createCollection('frame', ['first', 'second']);
  const { page, keys } = await openGallery('frame');
  const textInNextFrame = await dashboard.proxy.whileHolding(() =>
    page.evaluate(`new Promise((resolve) => {
      document.activeElement.dispatchEvent(new KeyboardEvent('keydown', { key: '1', bubbles: true }));
      requestAnimationFrame(() => resolve(document.activeElement.closest('li').textContent));
    })`),
  );
  expect(textInNextFrame).toContain('first');
  await page.getByText('Added “first” to 1 image').waitFor();
  const repeated = dashboard.proxy.waitForResponse('LabelImages');
  await page.keyboard.press('1');
  await repeated;

  await getTiles(page, 'Images')
    .nth(3)
    .click({ modifiers: ['Shift'] });
  await getTiles(page, 'Images')
    .nth(4)
    .click({ modifiers: ['Shift'] });
  await page.getByText('2 selected').waitFor();
  dashboard.proxy.failNext('LabelImages');
  await page.keyboard.press('2');
  await page.getByText('Adding “second” was not saved.').waitFor();
  await page.getByText('2 selected').waitFor();
  expect(await page.getByRole('list', { name: 'Images' }).textContent()).not.toContain('second');
  await page.keyboard.press('Control+z');
  await page.getByText('Not saved, so there is nothing to undo').waitFor();
  await dashboard.expectLabels('frame', { [keys[0]]: ['first'] });
  await page.keyboard.press('Control+z');
  await dashboard.expectLabels('frame', {});
});

test('number keys keep their labels when a colleague renames or merges one', async () => {
  await createCollection('colleague', ['a', 'b', 'c', 'd']);
  const { page, keys } = await openGallery('colleague', '&unlabelled=1');
  await mutate('colleague', 'mergeLabels', 'names: ["a"], into: "d"');
  await mutate('colleague', 'renameLabel', 'name: "b", to: "renamed"');
  await page.keyboard.press('2');
  await getBar(page).getByRole('button', { name: 'renamed 2' }).waitFor();
  await page.keyboard.type('13');
  await dashboard.expectLabels('colleague', { [keys[0]]: ['renamed'], [keys[1]]: ['c'] });
});

test('a typed label is taken exactly, whatever its letter case, and an empty import is no step', async () => {
  await createCollection('typed', ['person 10', 'crazing']);
  const { page, keys } = await openGallery('typed', '&unlabelled=1');
  await dashboard.proxy.whileHolding(async () => {
    for (const text of ['person 1', 'Crazing', 'Person 1']) await typeLabel(page, text);
  });
  await dashboard.expectLabels('typed', {
    [keys[0]]: ['person 1'],
    [keys[1]]: ['crazing'],
    [keys[2]]: ['person 1'],
  });

  const { importLabels } = await dashboard.server.api(
    `mutation ($base64: String!) { importLabels(collection: "typed", file: { name: "a.csv", base64: $base64 }) { edit { id } } }`,
    { base64: btoa(`file,label\n${keys[1]},crazing\n`) },
  );
  expect(importLabels.edit.id).toBeNull();
});

test('undo survives a rename, passes a refused step, restores deleted images and returns to their page', async () => {
  await createCollection('before', ['a', 'spare']);
  const { page, keys } = await openGallery('before');
  await page.keyboard.press('1');
  await page.keyboard.press('ArrowRight');
  await page.keyboard.press('Delete');
  await page.getByRole('dialog').getByRole('button', { name: 'Delete' }).click();
  await page.getByText('Deleted 1 image').waitFor();
  await page.keyboard.type('gl');
  await page.getByRole('button', { name: 'Actions for spare' }).click();
  await page.getByRole('menuitem', { name: 'Delete' }).click();
  await page.getByText('Deleted “spare”').waitFor();
  await mutate('before', 'createLabel', 'name: "spare"');
  await dashboard.server.api('mutation { renameCollection(name: "before", to: "after") { id } }');

  await page.goto('/collection/labels/?c=after');
  await page.getByRole('heading', { name: '2 labels' }).waitFor();
  await page.keyboard.press('Control+z');
  await page.getByText('Could not undo: Deleted “spare”').waitFor();
  await page.keyboard.press('Control+z');
  await page.getByText('Undone: Deleted 1 image').waitFor();
  await waitUntil(async () => expect(await getFocusedKey(page)).toBe(keys[1]));
  await page.keyboard.press('Control+z');
  await dashboard.expectLabels('after', {});

  await page.keyboard.type('gh');
  await page.getByRole('button', { name: 'Redo: Added “a” to 1 image' }).click();
  await dashboard.expectLabels('after', { [keys[0]]: ['a'] });
});

test('Back closes the large view and keeps the filter', async () => {
  await createCollection('back', ['a']);
  const { page } = await openGallery('back');
  await page.getByLabel('Key starts with').fill('dots/');
  await page.keyboard.press('Enter');
  await page.getByText('6 of 18 images').waitFor();
  await getTiles(page, 'Images').first().focus();
  await page.keyboard.press('Space');
  await page.getByRole('dialog', { name: 'dots/00.jpg' }).waitFor();
  await page.goBack();
  await page.getByRole('dialog').waitFor({ state: 'detached' });
  await page.getByText('6 of 18 images').waitFor();
});

describe('the review of suggestions', () => {
  const SEEDS = { 'checks/00.jpg': ['checks'], 'dots/00.jpg': ['dots'], 'stripes/00.jpg': ['stripes'] };
  const getShownKey = async (page: Page) => (await page.locator('figcaption').textContent())!;
  const getSuggestion = async (page: Page) =>
    (await page.getByRole('heading', { name: /\?$/ }).textContent())!.slice(0, -1);
  async function createSeeded(name: string) {
    await createCollection(name, ['other']);
    for (const [key, [label]] of Object.entries(SEEDS))
      await mutate(name, 'labelImages', `images: { keys: ["${key}"] }, add: ["${label}"]`);
  }

  test('a double click is one answer, Enter after a click accepts, and undo brings the image back', async () => {
    await createSeeded('review');
    const page = await dashboard.open('/collection/suggestions/?c=review');
    const expected: Record<string, string[]> = { ...SEEDS };
    expected[await getShownKey(page)] = [await getSuggestion(page)];
    await page.getByRole('button', { name: 'Accept', exact: true }).dblclick();
    expected[await getShownKey(page)] = ['other'];
    await page.getByRole('button', { name: '1 other' }).click();
    const [key, suggestion] = [await getShownKey(page), await getSuggestion(page)];
    await page.keyboard.press('Enter');
    await dashboard.expectLabels('review', { ...expected, [key]: [suggestion] });
    await page.getByText('12 unlabelled images').waitFor();

    await page.keyboard.press('Control+z');
    expect(await getShownKey(page)).toBe(key);
    await dashboard.expectLabels('review', expected);
    await page.getByText('13 unlabelled images').waitFor();
    expect(await getShownKey(page)).toBe(key);
  });

  test('two curators get different images, and the second answer to one image is a conflict', async () => {
    await createSeeded('pair');
    const open = () => dashboard.open('/collection/suggestions/?c=pair');
    const pages = await Promise.all([open(), open()]);
    const shownKeys: string[] = [];
    for (let round = 0; round < 3; round++) {
      for (const page of pages) {
        shownKeys.push(await getShownKey(page));
        await page.keyboard.press('s');
      }
    }
    expect(new Set(shownKeys).size).toBe(6);

    const key = await getShownKey(pages[0]);
    await pages[0].getByRole('button', { name: '1 other' }).waitFor();
    await dashboard.proxy.whileHolding(async () => {
      await pages[0].keyboard.press('1');
      await mutate('pair', 'labelImages', `images: { keys: ["${key}"] }, add: ["dots"]`);
    });
    await pages[0].getByText(`changed “${key}” first: it has “dots”`).waitFor();
    await dashboard.expectLabels('pair', { ...SEEDS, [key]: ['dots'] });
  });
});

describe('judging', () => {
  const getResultKey = async (page: Page) =>
    (await page.locator('figcaption').nth(1).textContent())!.replace('Result ', '');
  const expectGradeCount = (name: string, count: number) =>
    waitUntil(async () => {
      const { collection } = await dashboard.server.api(
        `{ collection(name: "${name}") { judgements(query: "dots/00.jpg") { nodes { key } } } }`,
      );
      expect(collection.judgements.nodes).toHaveLength(count);
    });
  const getPath = (name: string) => `/collection/judge/?c=${name}&key=dots/00.jpg&depth=3&pool=context`;

  test('a result whose grade failed or was removed comes back', async () => {
    await createCollection('grades');
    const page = await dashboard.open(getPath('grades'));
    const firstKey = await getResultKey(page);
    dashboard.proxy.failNext('Judge');
    await dashboard.proxy.whileHolding(() => page.keyboard.type('333'));
    await page.getByText('2 of 3 judged').waitFor();
    expect(await getResultKey(page)).toBe(firstKey);

    await page.keyboard.press('ArrowRight');
    const secondKey = await getResultKey(page);
    for (const key of ['Backspace', 'ArrowLeft', '1']) await page.keyboard.press(key);
    expect(await getResultKey(page)).toBe(secondKey);
    await expectAccessible(page);
    await page.keyboard.press('0');
    await page.getByText('Every result is judged').waitFor();
    await expectGradeCount('grades', 3);
  });

  test('a judged pool stays judged when the saved grades replace the optimistic ones', async () => {
    await createCollection('saved');
    const page = await dashboard.open(getPath('saved'));
    await page.getByText('0 of 3 judged').waitFor();
    dashboard.proxy.delayNext('Grades');
    await dashboard.proxy.whileHolding(async () => {
      await page.keyboard.type('320');
      await page.getByText('Every result is judged').waitFor();
    });
    await dashboard.proxy.waitForResponse('Grades');
    await expectAccessible(page);
    expect(await page.getByText('Every result is judged').count()).toBe(1);
  });

  test('undo takes only the grade that the page names, and returns to its query', async () => {
    await createCollection('scope', ['a']);
    const { page, keys } = await openGallery('scope');
    await page.keyboard.press('1');
    await page.getByText('Added “a” to 1 image').waitFor();
    await page.goto(getPath('scope'));
    const gradedKey = await getResultKey(page);
    await page.keyboard.press('Control+z');
    await page.getByText('Nothing to undo here').waitFor();

    await page.keyboard.press('2');
    await expectGradeCount('scope', 1);
    dashboard.proxy.failNext('Judge');
    await page.keyboard.press('3');
    await page.getByText('was not saved').waitFor();
    await page.keyboard.press('Control+z');
    await page.getByText('Not saved, so there is nothing to undo').waitFor();
    await page.getByRole('button', { name: `Undo: Graded “${gradedKey}” 2` }).waitFor();
    await expectGradeCount('scope', 1);

    await waitUntil(async () => {
      await page.keyboard.press('n');
      await page.waitForURL((url) => url.searchParams.get('key') !== 'dots/00.jpg', { timeout: 3000 });
    });
    await page.keyboard.press('Control+z');
    await expectGradeCount('scope', 0);
    await page.getByText('Query dots/00.jpg').waitFor();
    await waitUntil(async () => expect(await getResultKey(page)).toBe(gradedKey));
    await dashboard.expectLabels('scope', { [keys[0]]: ['a'] });
  });
});

test('at 390 px label names have room, the active filter shows, and touch reveals the preview button', async () => {
  await createCollection('narrow');
  await mutate('narrow', 'labelImages', 'images: { filter: {} }, add: ["inclusion"], origin: SUGGESTED');
  const page = await dashboard.open('/collection/labels/?c=narrow', { width: 390, hasTouch: !isFirefox });
  const name = page.getByText('inclusion', { exact: true });
  await page.getByText('18 suggested').waitFor({ state: 'attached' });
  expect(await name.evaluate((element) => element.scrollWidth - element.clientWidth)).toBe(0);
  await name.click();
  await page.getByText('Filter: inclusion').waitFor();
  // Firefox cannot emulate a touch screen.
  if (isFirefox) return;
  const preview = page.getByRole('button', { name: 'Preview dots/00.jpg' });
  expect(await preview.evaluate((element) => Number(getComputedStyle(element).opacity))).toBeGreaterThan(0.5);
});
