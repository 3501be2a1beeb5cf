import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { families, createTestDirectory, kolmo, kolmoJson, picture, serve } from './kolmo.js';

const files = { ...families(6, 20), 'empty.jpg': '' };
const [allowed, elsewhere] = [createTestDirectory(files), createTestDirectory(files)];
const home = createTestDirectory(
  Object.fromEntries(Object.entries(families(1, 2)).map(([key, bytes]) => [`photos/${key}`, bytes])),
);
const dataDir = join(home, 'data');
let server, key;

beforeAll(async () => {
  const underNpm = { npm_lifecycle_event: 'start', npm_package_name: 'kolmo', INIT_CWD: home };
  server = await serve(['--data-dir', 'data', '--allow-import', allowed, '--import', 'photos'], underNpm);
  key = readFileSync(join(dataDir, 'admin-key'), 'utf8').trim();
});
afterAll(() => server?.stop('SIGKILL'));

async function graphql(query) {
  const headers = { authorization: `Bearer ${key}`, 'content-type': 'application/json' };
  const response = await fetch(`${server.url}/graphql`, {
    method: 'POST',
    headers,
    body: JSON.stringify({ query }),
  });
  const { data, errors } = await response.json();
  expect(errors).toBeUndefined();
  return data;
}

const importing = (dir, name) => ['import', dir, '--collection', name, '--url', server.url];

test('serve prints a sign-in link, and reads paths from where npm start was typed', async () => {
  expect(server.output).toMatch(new RegExp(`Sign in: ${server.url}.*${key}`));
  expect((await graphql('{ collections { name } }')).collections).toEqual([{ name: 'photos' }]);
});

test('a folder that the server may read is indexed in place, and ranks as kolmo search does', async () => {
  expect(await kolmoJson([...importing(allowed, 'in place'), '--data-dir', dataDir])).toMatchObject({
    images: 120,
    uploaded: false,
    counts: { added: 120, unchanged: 0, skipped: 1 },
    skipped: [{ path: 'empty.jpg', reason: expect.stringMatching(/empty/) }],
  });
  for (const measure of ['auto', 'context']) {
    const { similar } = await graphql(
      `{ similar(collection: "in place", to: { key: "f2/3.ppm" }, first: 60, measure: "${measure}") { nodes { distance image { key } } } }`,
    );
    const { results } = await kolmoJson([
      'search',
      join(allowed, 'f2/3.ppm'),
      allowed,
      '-k',
      '60',
      '--measure',
      measure,
    ]);
    expect(results).toMatchObject(
      similar.nodes.map(({ distance, image }) => ({ path: image.key, distance })),
    );
  }
});

test("search and classify ask a server's collection, and answer as they do for its directory", async () => {
  const outside = createTestDirectory({
    'a.ppm': picture(1, 5.5),
    'b.ppm': picture(4, 7.5),
    'text.jpg': 'text',
  });
  const [first, second, text] = ['a.ppm', 'b.ppm', 'text.jpg'].map((name) => join(outside, name));
  const remote = ['--collection', 'in place', '--data-dir', dataDir];
  const sheetPath = join(outside, 'sheet.html');
  const { queries } = await kolmoJson(['search', first, second, ...remote, '-k', '3', '--html', sheetPath]);
  expect(queries).toEqual((await kolmoJson(['search', first, second, allowed, '-k', '3'])).queries);
  expect(readFileSync(sheetPath, 'utf8').match(/<img /g)).toHaveLength(8);
  expect(await kolmo(['classify', first, text, second, ...remote])).toEqual({
    status: 1,
    stdout: expect.stringMatching(/\nf1 .*a\.ppm\nf4 .*b\.ppm\n$/),
    stderr: expect.stringContaining('text.jpg: This is not an image'),
  });
  expect((await kolmo(['search', first, '--like', text, ...remote])).stderr).toContain(
    'text.jpg: This is not',
  );
});

test('any other folder is uploaded, with its labels, and replaces nothing unasked', async () => {
  const env = { KOLMO_ADMIN_KEY: key };
  const image = async () =>
    (await graphql('{ collection(name: "sent") { image(key: "f0/0.ppm") { hash labels } } }')).collection
      .image;
  expect(await kolmoJson(importing(elsewhere, 'sent'), env)).toMatchObject({
    images: 120,
    uploaded: true,
    skipped: [{ path: 'empty.jpg' }],
  });
  const before = await image();
  expect(before.labels).toEqual(['f0']);

  const other = importing(createTestDirectory({ 'f0/0.ppm': picture(7, 7) }), 'sent');
  expect(await kolmo(other, env)).toMatchObject({
    status: 0,
    stdout: expect.stringContaining('Uploaded: 1 added, 1 of them under a numbered key.'),
    stderr: expect.stringContaining('Added as "f0/0 (2).ppm"'),
  });
  expect((await kolmo(other, env)).stdout).toContain('Uploaded: 1 already here.');
  expect((await kolmoJson([...other, '--key-prefix', 'b/'], env)).counts).toMatchObject({
    added: 1,
    renamed: 0,
  });
  expect(await image()).toEqual(before);
  expect((await kolmoJson([...other, '--replace'], env)).skipped).toEqual([]);
  expect((await image()).hash).not.toBe(before.hash);
});

test("import finds the data directory's server, and can leave folder names out", async () => {
  const dir = createTestDirectory({ 'may/a.ppm': picture(1, 1) });
  await kolmoJson(['import', dir, '--collection', 'bare', '--data-dir', dataDir, '--no-folder-labels']);
  expect((await graphql('{ collection(name: "bare") { unlabelledCount } }')).collection.unlabelledCount).toBe(
    1,
  );
});

test('a server under another name is not taken to have the same folders', async () => {
  const url = server.url.replace('127.0.0.1', '0.0.0.0');
  const far = (dir) => ['import', join(dir, 'f0'), '--collection', 'far', '--url', url, '--key', key];
  expect((await kolmoJson(far(allowed))).uploaded).toBe(true);
  expect((await kolmoJson([...far(allowed), '--in-place'])).uploaded).toBe(false);
  expect((await kolmo([...far(elsewhere), '--in-place'])).stderr).toMatch(/FORBIDDEN/);
});

test('--labels labels by a file instead of by folder, and a faulty one stops the import first', async () => {
  const dir = createTestDirectory({ 'x/a.ppm': picture(1, 1), 'x/b.ppm': picture(2, 2) });
  const tables = createTestDirectory({
    'good.csv': 'file;label\na.ppm;twill\ngone.ppm;satin\n',
    'bad.csv': 'a.ppm\n',
  });
  const run = (file) => kolmo([...importing(dir, 'by file'), '--key', key, '--labels', join(tables, file)]);
  const stored = async () =>
    (await graphql('{ collection(name: "by file") { images { nodes { labels } } } }')).collection;
  expect(await run('bad.csv')).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/bad.csv: .*one column/),
  });
  expect(await stored()).toBeNull();
  expect(await run('good.csv')).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/line 3, "gone.ppm"/),
  });
  expect((await stored()).images.nodes).toEqual([{ labels: ['twill'] }, { labels: [] }]);
});

test('a missing key, a wrong key and a missing folder each name the cause, and create nothing', async () => {
  const failure = (cause) => ({ status: 1, stdout: '', stderr: expect.stringMatching(cause) });
  expect(await kolmo(importing(allowed, 'none'))).toEqual(failure(/Set KOLMO_ADMIN_KEY/));
  expect(await kolmo([...importing(allowed, 'none'), '--key', 'wrong'])).toEqual(failure(/UNAUTHENTICATED/));
  expect(await kolmo([...importing(join(allowed, 'absent'), 'none'), '--key', key])).toEqual(
    failure(/UNREADABLE_FOLDER/),
  );
  expect((await graphql('{ collection(name: "none") { name } }')).collection).toBeNull();
});

test('SIGTERM and SIGINT close the server cleanly, and a key from the environment is not printed', async () => {
  expect(await server.stop('SIGTERM')).toBe(0);
  key = 'a-key-from-the-environment-0123456789';
  server = await serve(['--data-dir', dataDir], { KOLMO_ADMIN_KEY: key });
  expect(server.output).not.toContain(key);
  expect((await graphql('{ collection(name: "sent") { imageCount } }')).collection.imageCount).toBe(122);
  expect(await server.stop('SIGINT')).toBe(0);
});
