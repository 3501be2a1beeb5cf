import { join } from 'node:path';
import { expectAccessible, useDashboard, writeImages } from './harness/index.js';

const dashboard = useDashboard();

test('an admin makes a key for one collection, whose holder sees no more and is signed out when it is revoked', async () => {
  dashboard.allowErrors(/401/);
  await dashboard.server.createCollection('wool');
  await dashboard.server.createCollection('silk');
  const admin = await dashboard.open('/keys/');
  await admin.getByRole('button', { name: 'Create a key' }).click();
  await admin.getByLabel('Name').fill('<b>Ada</b>');
  await admin.getByLabel('All collections').uncheck();
  await admin.getByLabel('wool').check();
  await expectAccessible(admin);
  await admin.getByRole('button', { name: 'Create', exact: true }).click();
  const link = await admin.getByRole('textbox', { name: 'Sign-in link' }).inputValue();
  await admin.mouse.click(5, 5);
  await admin.keyboard.press('Escape');
  expect(await admin.getByRole('textbox', { name: 'Sign-in link' }).inputValue()).toBe(link);
  await expectAccessible(admin);
  await admin.getByRole('button', { name: 'Done' }).click();
  await admin.getByRole('list', { name: 'Keys' }).getByText('<b>Ada</b>').waitFor();
  await expectAccessible(admin);

  const ada = await dashboard.open(link, { signedIn: false });
  await ada.getByText('<b>Ada</b> · Reader').waitFor();
  await ada.goto('/');
  const navigation = ada.getByRole('navigation', { name: 'Main' });
  await navigation.getByRole('link', { name: 'wool' }).waitFor();
  expect(await navigation.getByRole('link', { name: /silk|Keys/ }).count()).toBe(0);
  expect(await ada.getByRole('button', { name: 'New collection' }).isDisabled()).toBe(true);

  await admin.getByRole('button', { name: 'Revoke <b>Ada</b>' }).click();
  await admin.getByRole('dialog').getByRole('button', { name: 'Revoke' }).click();
  await admin.getByRole('button', { name: 'Create a key' }).waitFor();
  await ada.getByRole('heading', { name: 'Sign in to Kolmo' }).waitFor();
});

test('an admin of one collection may rename it in its settings', async () => {
  await dashboard.server.createCollection('linen');
  const { createKey } = await dashboard.server.api(
    'mutation { createKey(name: "weaver", role: ADMIN, collections: ["linen"]) { secret } }',
  );
  const page = await dashboard.open(`/collection/settings/?c=linen#key=${createKey.secret}`, {
    signedIn: false,
  });
  await page.getByRole('button', { name: 'Rename…' }).click();
  await page.getByRole('dialog').getByLabel('Name').fill('flax');
  await page.keyboard.press('Enter');
  await page.waitForURL(/c=flax/);
});

test("an unknown page is the dashboard's own, and no page runs a script that was put into it", async () => {
  dashboard.allowErrors(/404|Content Security Policy/);
  const page = await dashboard.open('/no/such/page');
  await page.getByRole('navigation', { name: 'Main' }).waitFor();
  const ran = await page.evaluate(`{
    document.body.append(Object.assign(document.createElement('script'), { text: 'window.ran = true' }));
    'ran' in window;
  }`);
  expect(ran).toBe(false);
});

test('a bad sign-in link leaves a valid session as it is', async () => {
  dashboard.allowErrors(/401/);
  const page = await dashboard.open('/jobs/#key=wrong');
  await page.getByText('The sign-in link did not work. You are still signed in as admin.').waitFor();
  await page.getByRole('heading', { name: 'Jobs', exact: true }).waitFor();
});

test('a pasted path imports, a reader is not shown it, and a download that fails says why', async () => {
  dashboard.allowErrors(/401|404/);
  const { api, root, createCollection, waitForJob } = dashboard.server;
  const path = await writeImages(join(root, 'cotton'), 2);
  await createCollection('cotton');
  const admin = await dashboard.open('/collection/?c=cotton');
  await admin.getByRole('button', { name: 'Import a folder' }).click();
  await admin.getByLabel('Folder', { exact: true }).fill(`"${path}" `);
  await admin.getByRole('button', { name: 'Import', exact: true }).click();
  await admin.getByText(`Import ${path}: Added 6 images.`).waitFor();

  const { startEvaluation: run } = await api(
    'mutation { startEvaluation(collection: "cotton", measures: ["auto"]) { id job { id } } }',
  );
  await waitForJob(run.job.id);
  const { createKey } = await api('mutation { createKey(name: "guest", role: READER) { secret } }');
  const page = await dashboard.open(`/jobs/#key=${createKey.secret}`, { signedIn: false });
  await page.getByText('Import cotton', { exact: true }).waitFor();
  expect(await page.getByRole('main').textContent()).not.toContain(root);

  // Each change happens after the click, so that the page cannot have learned of it.
  let mutation = `mutation { deleteRun(id: ${run.id}) }`;
  await page.route(/\/files\//, async (route) => {
    await api(mutation);
    await route.continue();
  });
  await page.getByRole('link', { name: 'Results' }).click();
  await page.getByRole('button', { name: 'Download a report' }).click();
  await page.getByRole('menuitem', { name: 'results.tex' }).click();
  await page.getByText(/The download failed\..* run/).waitFor();

  mutation = 'mutation { revokeKey(name: "guest") }';
  await page.getByRole('link', { name: 'Labels', exact: true }).click();
  await page.getByRole('button', { name: 'Export' }).click();
  await page.getByRole('link', { name: 'Download' }).click();
  await page.getByText('The download failed. Your session has ended, or its key was revoked.').waitFor();
});
