import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import {
  chooseFiles,
  dropFiles,
  waitUntil,
  expectAccessible,
  readTileKeys,
  createImage,
  useDashboard,
  writeImages,
} from './harness/index.js';

const dashboard = useDashboard();

const readNames = async () =>
  (await dashboard.server.api('{ collections { name } }')).collections.map(({ name }: any) => name);
const readImages = async (name: string) =>
  (
    await dashboard.server.api(
      'query ($name: String!) { collection(name: $name) { images { nodes { key labels hash } } } }',
      { name },
    )
  ).collection.images.nodes;

test('without a key there is only the sign-in page; a key signs in until sign-out', async () => {
  dashboard.allowErrors(/status of 401/);
  const page = await dashboard.open('/jobs/', { signedIn: false });
  await page.getByLabel('Key').fill('not the key');
  await page.keyboard.press('Enter');
  await page.getByRole('main').getByRole('alert').waitFor();
  await expectAccessible(page);
  await page.getByLabel('Key').fill(dashboard.server.key);
  await page.keyboard.press('Enter');
  await page.getByRole('heading', { name: 'No jobs yet' }).waitFor();
  await page.getByRole('button', { name: 'Sign out' }).click();
  await page.getByLabel('Key').waitFor();
  await page.reload();
  await page.getByLabel('Key').waitFor();
});

test('the sign-in link leaves its key nowhere that a script can read', async () => {
  const page = await dashboard.open(`/#key=${dashboard.server.key}`, { signedIn: false });
  await page.getByRole('heading', { name: 'Start with your own images' }).waitFor();
  const readable = await page.evaluate(
    'JSON.stringify([location.href, history.state, document.cookie, localStorage, sessionStorage])',
  );
  expect(readable).not.toContain(dashboard.server.key);
  const cookies = await page.context().cookies();
  expect(cookies.sort((a, b) => a.path.localeCompare(b.path))).toMatchObject(
    ['/files', '/graphql'].map((path) => ({ path, httpOnly: true, sameSite: 'Strict' })),
  );
  await expectAccessible(page);
});

test('a directory is picked and imported, and its unreadable file is listed with the cause', async () => {
  const directory = await writeImages(join(dashboard.server.root, 'fabric'), 4);
  await writeFile(join(directory, 'dots', 'broken.jpg'), 'not an image');
  await writeFile(join(directory, 'dots', '50% #1?.jpg'), await createImage('dots', 9));
  const page = await dashboard.open('/');
  await page.getByRole('button', { name: 'New collection' }).click();
  await page.getByLabel('Name').fill('Fabric & <b>co');
  await page.keyboard.press('Enter');
  await page.getByRole('button', { name: 'Import a folder' }).click();
  await page.getByRole('button', { name: dashboard.server.root }).click();
  await page.getByRole('button', { name: 'fabric', exact: true }).click();
  await page.getByRole('button', { name: 'stripes' }).waitFor();
  await expectAccessible(page);
  await page.getByRole('button', { name: 'Import', exact: true }).click();

  await waitUntil(async () => expect(await readTileKeys(page, 'Images')).toHaveLength(13));
  await page.getByRole('button', { name: 'See why' }).click();
  const { jobs } = await dashboard.server.api(
    '{ jobs(first: 1) { nodes { skipped { nodes { reason } } } } }',
  );
  expect(await page.getByRole('dialog').getByRole('listitem').textContent()).toBe(
    `dots/broken.jpg${jobs.nodes[0].skipped.nodes[0].reason}`,
  );
  await expectAccessible(page);

  await page.reload();
  await page.getByRole('link', { name: 'dots/50% #1?.jpg' }).click();
  await waitUntil(async () => expect((await readTileKeys(page, 'Similar images'))[0]).toMatch(/^dots\//));
  expect(await page.title()).toBe('More like this · Fabric & <b>co · Kolmo');
});

test('importing a directory again deletes the images whose files are gone only when asked', async () => {
  const directory = await writeImages(join(dashboard.server.root, 'thinned'), 1);
  await dashboard.server.createCollection('thinned', directory);
  await rm(join(directory, 'dots', '00.jpg'));
  const page = await dashboard.open('/collection/settings/?c=thinned');
  const importAgain = async () => {
    const [response] = await Promise.all([
      page.waitForResponse((response) => response.request().postData()?.includes('ImportFolder') ?? false),
      page.getByRole('button', { name: 'Import again' }).click(),
    ]);
    await dashboard.server.waitForJob((await response.json()).data.importFolder.id);
    return (await readImages('thinned')).length;
  };
  expect(await importAgain()).toBe(3);
  await page.getByLabel('Move the images whose files are gone to the trash').check();
  expect(await importAgain()).toBe(2);
});

test('a dropped directory becomes a labelled collection, and an upload never overwrites another image', async () => {
  const directory = await writeImages(join(dashboard.server.root, 'holiday'), 2);
  await mkdir(join(directory, '@eaDir'));
  await writeFile(join(directory, '@eaDir', 'thumb.jpg'), await createImage('dots', 7));
  await writeFile(join(directory, 'top.jpg'), await createImage('dots', 8));
  await writeFile(join(directory, 'empty.png'), '');
  const page = await dashboard.open('/');
  await dropFiles(page, [directory], 'Drop to start a new collection');
  expect(await page.getByLabel('Name').inputValue()).toBe('holiday');
  await page.getByRole('button', { name: 'Create', exact: true }).click();
  await page.getByText('Added 7 images. Skipped 1 file.').waitFor();
  await waitUntil(async () => expect(await readTileKeys(page, 'Images')).toHaveLength(7));
  const before = await readImages('holiday');
  expect(before[0]).toMatchObject({ key: 'checks/00.jpg', labels: ['checks'] });

  await page.getByRole('button', { name: 'Add images' }).click();
  await chooseFiles(page.getByRole('menuitem', { name: 'Upload images' }), {
    name: 'top.jpg',
    mimeType: 'image/jpeg',
    buffer: await createImage('stripes', 8),
  });
  await page.getByText('Added 1 image. 1 got a numbered key').waitFor();
  expect(await readImages('holiday')).toEqual(expect.arrayContaining(before));
});

test('an upload that is cancelled or cut off resumes, and counts each file once', async () => {
  dashboard.allowErrors(/ERR_FAILED/);
  await dashboard.server.createCollection('resumed');
  const page = await dashboard.open('/collection/?c=resumed');
  const buffer = await createImage('dots', 1);
  const files = Array.from({ length: 90 }, (_, index) => ({
    name: `${index}.jpg`,
    mimeType: 'image/jpeg',
    buffer,
  }));
  let release!: () => void;
  const gate = new Promise<void>((resolve) => (release = resolve));
  let cutOff = false;
  await page.route('/graphql', async (route) => {
    if (!route.request().postData()?.includes('UploadImages')) return route.continue();
    await gate;
    return cutOff ? route.abort() : route.continue();
  });
  await chooseFiles(page.getByRole('button', { name: 'Upload images' }), files);
  await page.getByRole('progressbar', { name: 'Uploading 90 files' }).waitFor();
  await page.getByRole('button', { name: 'Cancel' }).click();
  release();
  await page.getByText('Added 48 images. Stopped with 42 files left.').waitFor();
  cutOff = true;
  await page.getByRole('button', { name: 'Resume' }).click();
  await page.getByText(/42 files left\. The server does not answer/).waitFor();
  cutOff = false;
  await page.getByRole('button', { name: 'Resume' }).click();
  await page.getByText('Added 90 images.').waitFor();
  expect(await readImages('resumed')).toHaveLength(90);
});

test('renaming and deleting can be undone', async () => {
  await dashboard.server.createCollection('draft');
  const page = await dashboard.open('/collection/settings/?c=draft');
  await page.getByRole('button', { name: 'Rename…' }).click();
  await page.getByRole('dialog').getByLabel('Name').fill('final');
  await page.keyboard.press('Enter');
  await page.waitForURL(/c=final/);
  await page.getByRole('button', { name: 'Undo' }).click();
  await page.waitForURL(/c=draft/);

  await page.getByRole('button', { name: 'Delete the collection' }).click();
  await page.getByText('Recently deleted (1)').waitFor();
  expect(await readNames()).not.toContain('draft');
  await page.keyboard.press('Control+z');
  await page.getByRole('heading', { name: 'draft' }).waitFor();
  expect(await readNames()).toContain('draft');

  await page.goto('/collection/?c=final');
  await page.getByRole('heading', { name: 'There is no collection “final”' }).waitFor();
  await expectAccessible(page);
});

test('a new working size rebuilds the collection', async () => {
  await dashboard.server.createCollection(
    'rebuilt',
    await writeImages(join(dashboard.server.root, 'rebuilt'), 1),
  );
  const page = await dashboard.open('/collection/settings/?c=rebuilt');
  await page.getByLabel('Working size').fill('64');
  await page.getByLabel('Look at').selectOption('PATCHES');
  await page.getByRole('button', { name: 'Save and rebuild' }).click();
  await waitUntil(async () => {
    const { collection } = await dashboard.server.api(
      '{ collection(name: "rebuilt") { view { size mode window } } }',
    );
    expect(collection.view).toEqual({ size: 64, mode: 'PATCHES', window: null });
  });
});

test('GraphiQL runs a query as the signed-in user, with nothing from another host', async () => {
  await dashboard.server.createCollection('explored');
  const page = await dashboard.open('/');
  await page.goto('/graphiql/');
  await page.getByText('imageCount').first().waitFor();
  await page.getByRole('button', { name: /^(Run|Execute)/ }).click();
  await page.getByText('"explored"').waitFor();
});

test('the jobs page says why a job failed, and Retry finishes it once the cause is mended', async () => {
  const { server } = dashboard;
  await server.createCollection('retried', await writeImages(join(server.root, 'retried'), 1));
  const { startExactScan } = await server.api(
    'mutation { startExactScan(collection: "retried", to: { key: "dots/00.jpg" }, measure: "vector") { id } }',
  );
  const page = await dashboard.open('/jobs/?show=failed');
  await page.getByText(/it has no vector/).waitFor();
  await expectAccessible(page);
  await server.api(
    'mutation { putVector(collection: "retried", key: "dots/00.jpg", vector: [1, 2]) { key } }',
  );
  await page.getByRole('button', { name: 'Retry' }).click();
  await page.getByRole('heading', { name: 'Nothing has failed' }).waitFor();
  expect(await server.waitForJob(startExactScan.id)).toBe('SUCCEEDED');
});
