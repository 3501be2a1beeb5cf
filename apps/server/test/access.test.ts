import { readFile, stat } from 'node:fs/promises';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { buildSchema, getIntrospectionQuery } from 'graphql';
import { readAdminKey } from '../src/platform/common/paths.js';
import { base64, colours, writeFiles } from './support/pictures.js';
import { sharedServer } from './support/server.js';
import { follow } from './support/socket.js';

const server = sharedServer();
const VIEWER = '{ viewer { role } }';
const refused = { code: 'UNAUTHENTICATED' };
let image: any;

beforeAll(async () => {
  [{ image }] = await server.putImages(await server.createCollection('c'), [{ key: 'a', base64: base64(1) }]);
});

async function signIn(key = server.adminKey) {
  const response = await server.post('mutation ($key: String!) { signIn(key: $key) { role } }', { key }, {});
  const header = response.headers.get('set-cookie')!;
  return { header, cookie: header.split(';')[0] };
}

function subscribe(query: string, { key, ...headers }: Record<string, string>, onFirst?: () => void) {
  return follow(server.url, query, { key, headers, onFirst });
}

test('the generated key is kept for its owner alone, and is in the sign-in link', async () => {
  expect(await readAdminKey(server.store.dataDir)).toBe(server.adminKey);
  expect((await stat(join(server.store.dataDir, 'admin-key'))).mode & 0o777).toBe(0o600);
  expect(server.signInUrl).toBe(`${server.url}/#key=${server.adminKey}`);
  expect((await fetch(`${server.url}/healthz`)).status).toBe(200);
});

test('without a valid key no root field answers, nor does introspection', async () => {
  const schema = buildSchema(await readFile(new URL('../schema.graphql', import.meta.url), 'utf8'));
  const names = (type: any) => Object.keys(type.getFields()).filter((name) => !/^sign(In|Out)$/.test(name));
  const operations = [
    ...names(schema.getQueryType()).map((name) => `{ ${name} }`),
    ...names(schema.getMutationType()).map((name) => `mutation { signOut ${name} }`),
    'mutation { ...F } fragment F on Mutation { createCollection(name: "x") { name } }',
    '{ __typename }',
    getIntrospectionQuery(),
  ];
  for (const headers of [{}, { authorization: 'Bearer wrong' }]) {
    for (const operation of operations)
      await expect(server.ask(operation, {}, headers)).rejects.toMatchObject(refused);
  }
  await expect(server.ask('mutation { signIn(key: "wrong") { role } }', {}, {})).rejects.toMatchObject(
    refused,
  );
  expect(await server.ask(getIntrospectionQuery())).toHaveProperty('types');
});

test('the cookie works only beside the CSRF header, and not after signing out', async () => {
  const { header, cookie } = await signIn();
  expect(header).toMatch(/HttpOnly.*SameSite=Strict/);
  expect(header).not.toContain(server.adminKey);
  await expect(server.ask(VIEWER, {}, { cookie })).rejects.toMatchObject(refused);
  const headers = { cookie, 'x-kolmo-csrf': '1' };
  expect(await server.ask(VIEWER, {}, headers)).toEqual({ role: 'ADMIN' });
  expect(await server.ask('mutation { signOut }', {}, headers)).toBe(true);
  await expect(server.ask(VIEWER, {}, headers)).rejects.toMatchObject(refused);
});

test('a GET runs a query under the same guards, and no mutation', async () => {
  const get = (query: string, headers: object) =>
    fetch(`${server.url}/graphql?${new URLSearchParams({ query })}`, { headers });
  const key = { authorization: `Bearer ${server.adminKey}` };
  const answered = await get(VIEWER, key);
  expect(await answered.json()).toEqual({ data: { viewer: { role: 'ADMIN' } } });
  expect(answered.headers.get('cache-control')).toBe('no-store');
  const { cookie } = await signIn();
  for (const headers of [{}, { cookie }]) expect((await get('{ __typename }', headers)).status).toBe(401);
  expect((await get('mutation { createCollection(name: "x") { name } }', key)).status).toBe(405);
  expect((await get(`mutation { signIn(key: "${server.adminKey}") { role } }`, {})).status).toBe(405);
  expect((await get(`{ ${'__typename '.repeat(101)} }`, key)).status).toBe(413);
});

test('another origin may send a key, but not the CSRF header or cookies', async () => {
  const { headers } = await fetch(`${server.url}/graphql`, {
    method: 'OPTIONS',
    headers: { origin: 'https://app.example', 'access-control-request-method': 'POST' },
  });
  expect(headers.get('access-control-allow-headers')).toBe('authorization, content-type');
  expect(headers.get('access-control-allow-credentials')).toBeNull();
});

test('an image URL needs its own signature', async () => {
  const response = await fetch(server.url + image.thumbnailUrl);
  expect([response.status, response.headers.get('content-type')]).toEqual([200, 'image/webp']);
  expect(response.headers.get('cache-control')).toMatch(/max-age=\d{5,}/);
  for (const url of [
    image.thumbnailUrl.split('?')[0],
    image.thumbnailUrl.replace('thumbnail', 'preview'),
    image.thumbnailUrl.replace('expires=', 'expires=9'),
  ]) {
    expect((await fetch(server.url + url)).status).toBe(403);
  }
});

test('a subscription follows a job to its end, by key or by cookie from our own origin', async () => {
  await server.holdJobs();
  const id = await server.startImport('c', await writeFiles(join(server.store.folder, 'f'), colours(3)));
  const query = `subscription { job(id: ${id}) { state done } }`;
  const updates = await subscribe(query, { key: server.adminKey }, () => void server.releaseJobs());
  expect(updates[0].data.job.done).toBe(0);
  expect(updates.at(-1).data.job).toEqual({ state: 'SUCCEEDED', done: 3 });

  const { cookie } = await signIn();
  expect(await subscribe(query, { cookie, origin: server.url })).toHaveLength(1);
  for (const caller of [
    {},
    { key: 'wrong' },
    { cookie },
    { cookie, origin: 'http://127.0.0.1:1' },
  ] as any[]) {
    await expect(subscribe(query, caller)).rejects.toMatchObject({ code: 4403 });
  }
  const [unknown] = await subscribe('subscription { job(id: 0) { id } }', { key: server.adminKey });
  expect(unknown.errors[0].extensions.code).toBe('UNKNOWN_JOB');
});

test('an internal error is logged, and hidden from the caller', async () => {
  await server.sql('ALTER TABLE "Source" RENAME TO hidden');
  const error = await server.ask('{ collections { sources { path } } }').catch((error) => error);
  await server.sql('ALTER TABLE hidden RENAME TO "Source"');
  expect(error.code).toBe('INTERNAL_SERVER_ERROR');
  expect(error.message).not.toContain('Source');
  expect(server.log).toContain('Source');
  expect(server.log).not.toContain(server.adminKey);
  server.log = '';
});

test('a key is stored only as a hash, and follows its collection through a change of name', async () => {
  await server.createCollection('old');
  const headers = await server.createKey('Ada', 'reader', [' old ']);
  expect(JSON.stringify(await server.sql('SELECT * FROM "Key"'))).not.toContain(
    headers.authorization.slice(-30),
  );
  await server.ask(
    'mutation { renameCollection(name: "old", to: "new") { id } createCollection(name: "old") { id } }',
  );
  expect(await server.ask('{ collections { name } }', {}, headers)).toEqual([{ name: 'new' }]);
  expect(await server.ask('{ keys { name role collections } }')).toEqual([
    { name: 'Ada', role: 'READER', collections: ['new'] },
  ]);
  await server.ask('mutation { deleteCollection(name: "new") { id } }');
  expect(await server.ask('{ collections { name } }', {}, headers)).toEqual([]);

  for (const [name, collections, code] of [
    ['Ada', undefined, 'NAME_TAKEN'],
    ['Admin', undefined, 'NAME_TAKEN'],
    ['x', [], 'BAD_USER_INPUT'],
    ['x', ['typo'], 'UNKNOWN_COLLECTION'],
  ] as any[]) {
    await expect(server.createKey(name, 'reader', collections)).rejects.toMatchObject({ code });
  }
});

test.each([
  ['by this server', 'a', (name: string) => server.ask(`mutation { revokeKey(name: "${name}") }`)],
  ['by another process', 'b', (name: string) => server.sql('DELETE FROM "Key" WHERE name = $1', [name])],
])('a key that is revoked %s loses its sessions, subscriptions and picture URLs', async (_, name, revoke) => {
  const bearer = await server.createKey(name, 'reader');
  const key = bearer.authorization.slice('Bearer '.length);
  const session = { cookie: (await signIn(key)).cookie, 'x-kolmo-csrf': '1' };
  const { image } = await server.ask(
    '{ collection(name: "c") { image(key: "a") { thumbnailUrl } } }',
    {},
    session,
  );
  expect((await fetch(server.url + image.thumbnailUrl)).status).toBe(200);

  await server.holdJobs();
  const folder = await writeFiles(join(server.store.folder, name), colours(1, name.charCodeAt(0)));
  const id = await server.startImport('c', folder);
  const states: string[] = [];
  const watching = follow(server.url, `subscription { job(id: ${id}) { state } }`, {
    key,
    onFirst: () => void revoke(name).then(() => server.releaseJobs()),
    onEach: ({ data }) => states.push(data.job.state),
  });
  await expect(watching).rejects.toMatchObject({ code: 4403 });
  await server.job(id);
  expect(states).not.toContain('SUCCEEDED');

  for (const headers of [bearer, session])
    await expect(server.ask(VIEWER, {}, headers)).rejects.toMatchObject(refused);
  await server.createKey(name, 'reader');
  expect((await fetch(server.url + image.thumbnailUrl)).status).toBe(403);
});

test('the cookie fetches a file from our own pages only, and uploads one only beside the CSRF header', async () => {
  const name = 'a"b\r\n/../é';
  const id = (await server.importFolder(await server.createCollection(name), join(server.store.folder, 'f')))
    .id;
  const { cookie } = await signIn();
  const query = new URLSearchParams({ collection: name, job: id });
  const get = (site: string) =>
    fetch(`${server.url}/files/report.csv?${query}`, { headers: { cookie, 'sec-fetch-site': site } });
  expect((await get('same-origin')).headers.get('content-disposition')).toMatch(
    /^attachment; filename="a_b___\.\._\? report \d+\.csv"; filename\*=UTF-8''a_b___\.\._%C3%A9/,
  );
  expect((await get('same-site')).status).toBe(401);

  const post = (headers: object) =>
    fetch(`${server.url}/files/archive?${query}`, {
      method: 'POST',
      body: 'no zip',
      headers: { cookie, ...headers },
    });
  expect((await post({ 'sec-fetch-site': 'same-origin' })).status).toBe(401);
  expect(await (await post({ 'x-kolmo-csrf': '1' })).text()).toContain('INVALID_ARCHIVE');
});

test('the server fetches no URL that it is given', async () => {
  let connections = 0;
  const bait = createServer((_, response) => response.end()).on('connection', () => connections++);
  await new Promise<void>((resolve) => bait.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${(bait.address() as any).port}/a.png`;
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><image href="${url}" width="9" height="9"/></svg>`;
  const outcomes = await Promise.allSettled([
    server.similar('c', { base64: url }),
    server.similar('c', { key: url }),
    server.similar('c', { base64: btoa(svg) }),
    server.startImport('c', url),
  ]);
  bait.close();
  expect([connections, ...outcomes.map(({ status }) => status)]).toEqual([0, ...Array(4).fill('rejected')]);
});
