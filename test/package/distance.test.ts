/** The distance package alone: its README's example is type-checked, then run in Node and in Chromium. */
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { launchBrowser } from '../../apps/dashboard/browser/harness/browser.js';
import { ROOT } from '../../scripts/dependencies.js';
import { install, INSTALL_TIMEOUT, pack, run, scratchFolder } from './install.js';

const SPECS = ['context', 'gzip', 'zstd', 'nrv', 'jpeg', 'lbp', 'rgb'];

const CONSUMER = `
import { seededRandom, type Raster } from '@kolmo/distance';
import { distance } from './example.js';

function stripes(period: number, seed: number): Raster {
  const random = seededRandom(seed);
  const data = new Uint8Array(128 * 128 * 3).map((_, at) => (at % (3 * period)) * 10 + (random() < 0.02 ? 9 : 0));
  return { width: 128, height: 128, data };
}

// @ts-expect-error The types are real: a raster has pixels.
const _: Raster = { width: 1, height: 1 };

const found: Record<string, number[]> = {};
for (const spec of ${JSON.stringify(SPECS)}) {
  found[spec] = [await distance(spec, stripes(4, 1), stripes(4, 2)), await distance(spec, stripes(4, 1), stripes(7, 3))];
}
console.log(JSON.stringify(found));
`;

const cwd = scratchFolder();
const tool = (name, ...args) => run(join(ROOT, 'node_modules/.bin', name), args, { cwd });
let inNode;

beforeAll(async () => {
  writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
  await install(cwd, (await pack(cwd, '--no-ignore-scripts', '--workspace', '@kolmo/distance')).tarball);
  const readme = readFileSync(join(cwd, 'node_modules/@kolmo/distance/README.md'), 'utf8');
  writeFileSync(join(cwd, 'example.ts'), /```ts\n(.*?)```/s.exec(readme)![1]);
  writeFileSync(join(cwd, 'main.ts'), CONSUMER);
  // There are no types of Node here, and the package's own are checked too.
  await tool('tsc', '--strict', '--module', 'nodenext', '--target', 'es2022', 'main.ts').catch(
    ({ stdout }) => {
      throw new Error(stdout);
    },
  );
  inNode = JSON.parse((await run(process.execPath, ['main.js'], { cwd })).stdout);
}, INSTALL_TIMEOUT);

test.each(SPECS)('in Node, %s puts the like picture nearer', (spec) => {
  const [like, unlike] = inNode[spec];
  expect(like).toBeLessThan(unlike);
});

test('bundled, it gives the same distances in Chromium', async () => {
  const { stdout: bundle } = await tool('esbuild', 'main.ts', '--bundle', '--format=esm', '--minify');
  const files = {
    '/': ['text/html', '<link rel="icon" href="data:,"><script type="module" src="main.js"></script>'],
    '/main.js': ['text/javascript', bundle],
    '/zstd.wasm': [
      'application/wasm',
      readFileSync(join(cwd, 'node_modules/@bokuweb/zstd-wasm/dist/web/zstd.wasm')),
    ],
  };
  const server = createServer(({ url }, response) => {
    const [type, body] = files[url!];
    response.setHeader('content-type', type).end(body);
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  const browser = await launchBrowser();
  try {
    const page = await browser.newPage();
    const printed = new Promise<string>((resolve, reject) => {
      page.on('console', (message) => resolve(message.text())).on('pageerror', reject);
    });
    await page.goto(`http://127.0.0.1:${(server.address() as any).port}`);
    const inBrowser = JSON.parse(await printed);
    expect(inBrowser).toEqual(inNode);
  } finally {
    await browser.close();
    server.close();
  }
});
