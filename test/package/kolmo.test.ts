/** The tarball, installed globally, and run in an empty folder. Under root, it runs as a user who cannot write to it. */
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeImages } from '../../apps/dashboard/browser/harness/images.js';
import { install, INSTALL_TIMEOUT, pack, run, scratchFolder } from './install.js';

const NOBODY = { uid: 65534, gid: 65534 };

const scratch = scratchFolder();
const [prefix, home, pictures] = ['prefix', 'home', 'pictures'].map((name) => join(scratch, name));
const KOLMO = join(prefix, 'bin/kolmo');
const asUser = {
  cwd: home,
  env: { PATH: process.env.PATH, HOME: home },
  ...(process.getuid?.() === 0 && NOBODY),
};
const kolmo = async (...args) => JSON.parse((await run(KOLMO, [...args, '--json'], asUser)).stdout);
let packed;

beforeAll(async () => {
  mkdirSync(home);
  chmodSync(home, 0o777);
  await writeImages(pictures, 4);
  packed = await pack(scratch);
  await install(scratch, '--global', '--prefix', prefix, packed.tarball);
}, INSTALL_TIMEOUT);

test('it holds notices, and no tests, benchmarks, native code or packages but those of the distances', () => {
  expect(packed.paths).toEqual(
    expect.arrayContaining(['LICENSE', 'NOTICES.md', 'node_modules/@kolmo/dashboard/out/licences.txt']),
  );
  expect(
    packed.paths.filter((path) => /(^|\/)(test|bench|scripts)\/|\.node$|tsbuildinfo/.test(path)),
  ).toEqual([]);
  expect(packed.bundled.filter((name) => !name.startsWith('@kolmo/')).sort()).toEqual([
    '@bokuweb/zstd-wasm',
    '@cornerstonejs/codec-openjpeg',
    'pako',
  ]);
});

test('a code generator finds the schema', () => {
  const schema = createRequire(join(prefix, 'lib/app.js')).resolve('kolmo/schema.graphql');
  expect(readFileSync(schema, 'utf8')).toContain('type Matches {');
});

test('kolmo --version', async () => {
  const { stdout } = await run(KOLMO, ['--version'], asUser);
  expect(basename(packed.tarball)).toBe(`kolmo-${stdout.trim()}.tgz`);
});

test('kolmo search', async () => {
  const { results } = await kolmo('search', join(pictures, 'dots/00.jpg'), pictures, '-k', '3');
  expect(results.map(({ path }) => path).sort()).toEqual(['dots/01.jpg', 'dots/02.jpg', 'dots/03.jpg']);
});

test('kolmo eval', async () => {
  const flags = ['auto', 'zstd:size=16', 'jpeg2000:size=16'].flatMap((measure) => ['--measure', measure]);
  const report = await kolmo('eval', pictures, '-k', '3', ...flags);
  expect(report).toMatchObject({ images: 12, classes: 3, measures: [{ precision: { 3: 1 } }, {}, {}] });
});

test('kolmo serve --demo', async () => {
  const server = spawn(KOLMO, ['serve', '--port', '0', '--demo'], {
    ...asUser,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  const exited = once(server, 'exit');
  try {
    let link;
    for await (const line of createInterface(server.stdout))
      if ((link = /(http\S+)\/#key=(\S+)/.exec(line))) break;
    const [, url, key] = link;
    const headers = { 'content-type': 'application/json', authorization: `Bearer ${key}` };
    const ask = async (query) =>
      (
        await (
          await fetch(`${url}/graphql`, { method: 'POST', headers, body: JSON.stringify({ query }) })
        ).json()
      ).data;
    while ((await ask('{ jobs(states: [QUEUED, RUNNING]) { nodes { id } } }')).jobs.nodes.length > 0)
      await sleep(200);

    const { similar } = await ask(
      '{ similar(collection: "demo", to: { key: "oak/01.jpg" }) { nodes { image { key thumbnailUrl } } } }',
    );
    expect(similar.nodes[0].image.key).toBe('copy-1.jpg');
    const thumbnail = await fetch(new URL(similar.nodes[0].image.thumbnailUrl, url));
    expect(thumbnail.headers.get('content-type')).toMatch(/^image\//);

    const [, script] = /<script src="([^"]+)"/.exec(await (await fetch(url)).text())!;
    for (const path of [script, '/graphiql/main.js'])
      expect((await fetch(url + path, { method: 'HEAD' })).status).toBe(200);
  } finally {
    server.kill();
  }
  expect(await exited).toEqual([0, null]);
});
