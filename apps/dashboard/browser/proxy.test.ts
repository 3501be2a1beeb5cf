import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { findFreePorts } from '../../../packages/core/test/ports.js';
import { createTestZip } from '../../server/test/support/zip.js';
import {
  chooseFiles,
  waitUntil,
  readTileKeys,
  getTiles,
  useDashboard,
  writeImages,
} from './harness/index.js';
import { NGINX_PATH, startNginx } from './harness/nginx.js';

(NGINX_PATH ? describe : describe.skip)('behind nginx, on another port and under /kolmo/', () => {
  let port: number;
  let origin: string;
  let directUrl: string;
  let stopNginx: () => Promise<void>;
  beforeAll(async () => {
    [port] = await findFreePorts(1);
    origin = `http://127.0.0.1:${port}`;
    process.env.KOLMO_PUBLIC_URL = `${origin}/kolmo/`;
  });
  const dashboard = useDashboard();
  beforeAll(async () => {
    delete process.env.KOLMO_PUBLIC_URL;
    directUrl = dashboard.server.url;
    stopNginx = await startNginx(port, directUrl);
    // nginx answers 404 outside the prefix, and the harness fails on that or on a request to another origin.
    dashboard.server.url = origin;
  });
  afterAll(() => stopNginx?.());

  test('the sign-in link, pages, images, files, the WebSocket and GraphiQL work', async () => {
    const { server } = dashboard;
    await server.createCollection('wool', await writeImages(join(server.root, 'wool'), 2));
    const page = await dashboard.open(`/kolmo/#key=${server.key}`, { signedIn: false });
    await page.waitForURL(`${origin}/kolmo/collection/?c=wool`);
    const cookiePaths = (await page.context().cookies()).map(({ path }) => path);
    expect(cookiePaths.sort()).toEqual(['/kolmo/files', '/kolmo/graphql']);
    const thumbnail = getTiles(page, 'Images').first().locator('img');
    await waitUntil(async () =>
      expect(await thumbnail.evaluate((image: any) => image.naturalWidth)).toBe(160),
    );

    await page.evaluate('window.isSameDocument = true');
    await page.getByRole('button', { name: 'Add images' }).click();
    const zip = { name: 'a.zip', mimeType: 'application/zip', buffer: await createTestZip({ 'a.ppm': 1 }) };
    await chooseFiles(page.getByRole('menuitem', { name: 'Upload images' }), zip);
    await page.getByText('Unpack a.zip: Added 1 image.').waitFor();
    await page.getByRole('link', { name: 'dots/00.jpg' }).click();
    await waitUntil(async () => expect((await readTileKeys(page, 'Similar images'))[0]).toBe('dots/01.jpg'));
    await page.getByRole('link', { name: 'Labels', exact: true }).click();
    await page.waitForURL(`${origin}/kolmo/collection/labels/?c=wool`);
    expect(await page.evaluate('window.isSameDocument')).toBe(true);

    await page.goto('/kolmo/collection/labels?c=wool');
    expect(page.url()).toBe(`${origin}/kolmo/collection/labels/?c=wool`);
    await page.getByRole('button', { name: 'Export' }).click();
    const download = page.waitForEvent('download');
    await page.getByRole('link', { name: 'Download' }).click();
    expect(await readFile(await (await download).path(), 'utf8')).toContain('dots/00.jpg,dots');

    const sweep = 'gzip:size=256,join=h|v|hi|vi|seq|bytes,scan=h|v,formula=max|ncd|sum';
    const hasEvent = new Promise<void>((resolve) =>
      page.on('websocket', (socket) =>
        socket.on('framereceived', ({ payload }) => String(payload).includes('"type":"next"') && resolve()),
      ),
    );
    const { startEvaluation } = await server.api(
      `mutation { startEvaluation(collection: "wool", measures: ["${sweep}"]) { job { id } } }`,
    );
    await page.getByRole('link', { name: /^Jobs/ }).click();
    await hasEvent;
    await server.api(`mutation { cancelJob(id: ${startEvaluation.job.id}) { id } }`);

    await page.getByRole('link', { name: 'Keys' }).click();
    await page.getByRole('button', { name: 'Create a key' }).click();
    await page.getByLabel('Name').fill('Ada');
    await page.getByRole('button', { name: 'Create', exact: true }).click();
    const link = await page.getByRole('textbox', { name: 'Sign-in link' }).inputValue();
    expect(link).toContain(`${origin}/kolmo/#key=`);
    await page.getByRole('button', { name: 'Done' }).click();

    await page.goto((await page.getByRole('link', { name: 'API' }).getAttribute('href'))!);
    await page.getByText('imageCount').first().waitFor();
    await page.getByRole('button', { name: /^(Run|Execute)/ }).click();
    await page.getByText('"wool"').waitFor();
  });

  test('an unknown page is rendered, and probes need no prefix', async () => {
    dashboard.allowErrors(/404.*\/kolmo\/no\/page/);
    const page = await dashboard.open(`/kolmo/no/page#key=${dashboard.server.key}`, { signedIn: false });
    await page.getByRole('heading', { name: 'There is no such page' }).waitFor();
    expect((await fetch(`${directUrl}/healthz`)).status).toBe(200);
  });
});
