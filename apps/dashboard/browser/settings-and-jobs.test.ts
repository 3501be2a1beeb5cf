import { join } from 'node:path';
import type { Page } from 'playwright-core';
import {
  waitUntil,
  expectAccessible,
  readTileKeys,
  createImage,
  getTiles,
  useDashboard,
  writeImages,
} from './harness/index.js';

const dashboard = useDashboard();
const getButton = (page: Page, name: string | RegExp) => page.getByRole('button', { name, exact: true });
const mutate = async (field: string) =>
  Object.values<any>(await dashboard.server.api(`mutation { ${field} }`))[0];
const listRuns = async () =>
  (await dashboard.server.api('{ collection(name: "small") { runs { nodes { id } } } }')).collection.runs
    .nodes;

async function finishRun(collection: string, args: string): Promise<string> {
  const { id, job } = await mutate(`startEvaluation(collection: "${collection}", ${args}) { id job { id } }`);
  expect(await dashboard.server.waitForJob(job.id)).toBe('SUCCEEDED');
  return id;
}

beforeAll(async () => {
  const { root, createCollection } = dashboard.server;
  await createCollection('small', await writeImages(join(root, 'small'), 6));
  await createCollection('large', await writeImages(join(root, 'large'), 55));
});

test('a default measure without vectors is refused, or replaced by auto with a notice', async () => {
  const page = await dashboard.open('/collection/settings/?c=small');
  const saveVector = async () => {
    await page.getByLabel('Measure', { exact: true }).selectOption('vector');
    await getButton(page, 'Save').click();
  };
  await saveVector();
  await page.getByRole('alert').getByText('the collection has none').waitFor();

  await mutate('putVector(collection: "small", key: "dots/00.jpg", vector: [1, 2]) { key }');
  await expect(
    mutate('putVector(collection: "small", key: "dots/01.jpg", vector: [1]) { key }'),
  ).rejects.toThrow("delete this set's vectors first");
  await page.reload();
  await saveVector();
  await page.getByText('The default measure is now vector').waitFor();
  await getButton(page, 'Delete the vectors of default').click();
  await page.getByText('searches will use auto instead').waitFor();
  await getButton(page, 'Delete').click();
  await page.getByText('Searches use "auto" instead of the default measure "vector"').waitFor();
  await expectAccessible(page);

  await page.goto('/collection/similar/?c=small&key=dots/00.jpg');
  expect((await readTileKeys(page, 'Similar images'))[0]).toMatch(/^dots/);
  await page.goto('/collection/image/?c=small&key=dots/00.jpg&other=dots/01.jpg');
  await page.getByRole('row', { name: /^tuned .*has not been tuned/ }).waitFor();
});

test('a cancelled rebuild leaves the view in force in the form, and cannot be retried once superseded', async () => {
  const page = await dashboard.open('/collection/settings/?c=large');
  await page.route('**/graphql', async (route) => {
    if (!route.request().postData()?.includes('mutation SetView')) return route.continue();
    const response = await route.fetch();
    await mutate(`cancelJob(id: ${(await response.json()).data.setView.id}) { id }`);
    await route.fulfill({ response });
  });
  const sizeField = page.getByLabel('Working size');
  const sizeInForce = await sizeField.inputValue();
  for (const size of ['256', '512']) {
    await sizeField.fill(size);
    await getButton(page, 'Save and rebuild').click();
    await waitUntil(async () => expect(await sizeField.inputValue()).toBe(sizeInForce));
  }
  await page.goto('/jobs/');
  const rebuilds = page.getByRole('listitem').filter({ hasText: 'Rebuild the signatures' });
  await rebuilds.first().getByRole('button', { name: 'Retry' }).waitFor();
  expect(await rebuilds.nth(1).textContent()).toContain('Cancelled');
  expect(await rebuilds.nth(1).getByRole('button', { name: 'Retry' }).count()).toBe(0);
});

test('only an admin can retry a cancelled directory import', async () => {
  await dashboard.server.createCollection('cancelled');
  const path = JSON.stringify(join(dashboard.server.root, 'small'));
  const { id } = await mutate(
    `importFolder(collection: "cancelled", path: ${path}, removeMissing: true) { id }`,
  );
  expect(await mutate(`cancelJob(id: ${id}) { state }`)).toEqual({ state: 'CANCELLED' });
  const page = await dashboard.open('/jobs/');
  const row = page
    .getByRole('main')
    .getByRole('listitem')
    .filter({ has: page.getByRole('link', { name: 'cancelled' }) });
  await row.getByRole('button', { name: 'Retry' }).waitFor();

  const { secret } = await mutate('createKey(name: "curator", role: CURATOR) { secret }');
  await page.request.post('/graphql', { data: { query: `mutation { signIn(key: "${secret}") { name } }` } });
  await page.reload();
  await row.waitFor();
  expect(await row.getByRole('button', { name: 'Retry' }).count()).toBe(0);
});

test('Compare names different views, adopts the winner, and refuses a deleted run until it is restored', async () => {
  const runA = await finishRun('small', 'measures: ["rgb"]');
  await dashboard.server.waitForJob(
    (await mutate('setView(collection: "small", view: { size: 64, mode: PATCHES }) { id }')).id,
  );
  const runB = await finishRun('small', 'measures: ["gzip:size=8"]');
  const comparePath = `/collection/runs/compare/?c=small&runA=${runA}&runB=${runB}`;
  const page = await dashboard.open(comparePath);
  await page.getByText('These runs had different views').waitFor();
  await page.getByText(new RegExp(`Run ${runA}:.*view: whole image, working size 128`)).waitFor();
  await page.getByText(new RegExp(`Run ${runB}:.*view: patches, working size 64`)).waitFor();
  const [, leader] = /^(\S+) is/.exec((await page.getByText(/ is ahead/).textContent())!)!;
  const { compareMeasures } = await dashboard.server
    .api(`{ compareMeasures(a: { run: ${runA}, measure: "rgb" },
    b: { run: ${runB}, measure: "gzip:size=8" }) { sameProtocol test { difference { mean } } } }`);
  expect(compareMeasures.sameProtocol).toBe(false);
  expect(leader).toBe(compareMeasures.test.difference.mean > 0 ? 'rgb' : 'gzip:size=8');
  await expectAccessible(page);
  await getButton(page, 'Use this measure').click();
  await page.getByText(`The default measure is now ${leader}`).waitFor();

  await page.goto(`${comparePath}&a=lbp`);
  await page.getByText(`Run ${runA} has not scored lbp`).waitFor();
  await mutate(`deleteRun(id: ${runA})`);
  await page.goto(comparePath);
  await page.getByText('There is no such run').waitFor();
  await page.getByRole('link', { name: 'See all runs' }).click();
  await getButton(page, `Restore run ${runA}`).waitFor();
  await expectAccessible(page);
  await getButton(page, `Restore run ${runA}`).click();
  await page.getByText(`Another view than run ${runB}`).waitFor();
  await page.getByText('Deleted runs').waitFor({ state: 'detached' });
});

test('the run form names a number out of range, and starts one run while the navigation is slow', async () => {
  dashboard.allowErrors(/status of 400/);
  const page = await dashboard.open('/collection/runs/new/?c=small');
  await page.getByLabel('Seed').fill('99999999999');
  await page.getByText('The number 99999999999 is out of range for "seed".').waitFor();
  await page.getByLabel('Seed').fill('');
  const runCount = (await listRuns()).length;
  const navigation = Promise.withResolvers<void>();
  await page.route('**/collection/runs/run/**', (route) => navigation.promise.then(() => route.continue()));
  await Promise.all([page.waitForRequest('**/collection/runs/run/**'), getButton(page, 'Start').dblclick()]);
  await getButton(page, 'Start').click({ force: true });
  await page.getByLabel('Name').press('Enter');
  navigation.resolve();
  await page.getByRole('table', { name: 'Figures' }).waitFor();
  expect(await listRuns()).toHaveLength(runCount + 1);

  await page.goto(`${page.url()}&measure=rgb&offset=1e999`);
  await page.getByText('Expected a whole number for "offset"').waitFor();
  await page.goto('/collection/suggestions/?c=small&view=clusters&count=99999999999');
  await page.getByText('is out of range for "count"').waitFor();
});

test('a wide results table keeps its Use buttons in sight, and a confusion cell lists all 150 results', async () => {
  const id = await finishRun(
    'large',
    'measures: ["auto", "rgb:metric=cityblock"], cutoffs: [4, 8, 20, 150], options: { sample: 6 }',
  );
  const page = await dashboard.open(`/collection/runs/run/?c=large&run=${id}`);
  await page.getByText('view: whole image, working size 128').waitFor();
  const table = page.getByRole('group', { name: 'Figures' });
  expect(await table.evaluate((element) => element.scrollWidth > element.clientWidth)).toBe(true);
  const [outer, inner] = [
    (await table.boundingBox())!,
    (await getButton(page, 'Use rgb:metric=cityblock').boundingBox())!,
  ];
  expect(inner.x + inner.width).toBeLessThanOrEqual(outer.x + outer.width);
  await expectAccessible(page);

  await page.getByRole('table', { name: 'Confusion matrix' }).getByRole('link').first().click();
  const ranking = page.getByRole('list', { name: /^Results of/ }).first();
  await ranking.waitFor();
  expect(await ranking.getByRole('listitem').count()).toBe(150);
});

test('a query group leads to judging its queries in turn', async () => {
  await mutate(
    'addToGroup(collection: "small", name: "pair", images: { keys: ["dots/02.jpg", "dots/04.jpg"] }) { id }',
  );
  await mutate(
    'addToGroup(collection: "small", name: "pair", images: { keys: ["dots/00.jpg"] }, asQueries: false) { id }',
  );
  const page = await dashboard.open('/collection/labels/?c=small');
  await getButton(page, 'Judge the group pair').waitFor();
  await expectAccessible(page);
  await getButton(page, 'Judge the group pair').click();
  for (const key of ['dots/02.jpg', 'dots/04.jpg', 'dots/02.jpg']) {
    await page.waitForURL((url) => url.searchParams.get('key') === key);
    await getButton(page, 'Next query').press('Enter');
  }
  await expectAccessible(page);
});

test('naming a cluster labels the images that it showed, whatever changed meanwhile', async () => {
  const { api, root, createCollection } = dashboard.server;
  await createCollection('clustered', join(root, 'small'), { labelsFromFolders: false });
  const page = await dashboard.open('/collection/suggestions/?c=clustered&view=clusters&count=3');
  await getTiles(page, 'Clusters').first().click();
  const [takenKey, ...expectedKeys] = await readTileKeys(page, 'Images of the cluster');
  const base64 = (await createImage(takenKey.split('/')[0] as 'dots', 7)).toString('base64');
  await mutate(`putImage(collection: "clustered", key: "added.jpg", base64: "${base64}") { key }`);
  await page.reload();
  expect(await readTileKeys(page, 'Images of the cluster')).toEqual([takenKey, ...expectedKeys]);

  await page.getByLabel('Label', { exact: true }).fill('named');
  await mutate(
    `labelImages(collection: "clustered", images: { keys: ["${takenKey}"] }, add: ["other"]) { id }`,
  );
  await page.keyboard.press('Enter');
  await page.getByText('Check it, and name it again').waitFor();
  await getButton(page, `Label ${expectedKeys.length} images`).click();
  await getTiles(page, 'Clusters').first().waitFor();
  const { collection } = await api(
    '{ collection(name: "clustered") { images(filter: { labels: ["named"] }) { nodes { key } } } }',
  );
  expect(collection.images.nodes.map(({ key }) => key).sort()).toEqual(expectedKeys.sort());
  await page.goBack();
  await page.getByText('This cluster is named').waitFor();
  await expectAccessible(page);
});

test('a run that is watched through a restart shows a notice, and then live figures', async () => {
  dashboard.allowErrors(/ERR_CONNECTION|ERR_EMPTY_RESPONSE|WebSocket|status of 503/);
  const sweep = 'gzip:size=256,join=h|v|hi|vi|seq|bytes,scan=h|v,formula=max|ncd|sum';
  const { id } = await mutate(`startEvaluation(collection: "small", measures: ["auto", "${sweep}"]) { id }`);
  const page = await dashboard.open(`/collection/runs/run/?c=small&run=${id}`);
  page.setDefaultTimeout(60_000);
  await page.getByRole('progressbar', { name: /^Scoring gzip/ }).waitFor();
  const notice = page.getByText('Connection lost');
  let eventCount = 0;
  await dashboard.server.restart(async () => {
    await notice.waitFor();
    page.on('websocket', (socket) =>
      socket.on('framereceived', ({ payload }) => (eventCount += Number(payload.includes('secondsLeft')))),
    );
  });
  await notice.waitFor({ state: 'detached' });
  const table = page.getByRole('table', { name: 'Metrics so far' });
  const staleFigures = await table.textContent();
  await waitUntil(async () => expect(eventCount).toBeGreaterThan(0));
  await waitUntil(async () => expect(await table.textContent()).not.toBe(staleFigures));
  await getButton(page, 'Cancel').click();
  await page.getByText(/was cancelled with/).waitFor();
});
