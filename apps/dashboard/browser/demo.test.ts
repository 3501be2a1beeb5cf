import { waitUntil, expectAccessible, readTileKeys, useDashboard } from './harness/index.js';

const dashboard = useDashboard();

test('one click on the empty dashboard gives images to search', async () => {
  const page = await dashboard.open('/');
  const button = page.getByRole('button', { name: 'Try a demo' });
  await button.waitFor();
  await expectAccessible(page);
  await button.click();
  await page.waitForURL(/c=demo/);
  const { jobs } = await dashboard.server.api('{ jobs { nodes { id } } }');
  expect(await dashboard.server.waitForJob(jobs.nodes[0].id)).toBe('SUCCEEDED');
  await page.getByRole('link', { name: /copy-4\.jpg/ }).waitFor();

  await page.getByRole('link', { name: /brick\/02\.jpg/ }).click();
  await waitUntil(async () => {
    const nearest = (await readTileKeys(page, 'Similar images')).slice(0, 15);
    expect(nearest.filter((key) => key.startsWith('brick/'))).toHaveLength(9);
  });
});
