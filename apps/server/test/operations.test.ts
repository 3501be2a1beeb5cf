import { setTimeout as sleep } from 'node:timers/promises';
import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { createRedactor } from '../src/platform/common/redact.js';
import { base64 } from './support/pictures.js';
import { TestServer } from './support/server.js';

const ADMIN_KEY = 'correct "horse" battery';
let server: TestServer;

beforeAll(async () => {
  server = TestServer.on(await TestServer.newStore());
  await server.start({ adminKey: ADMIN_KEY }, { KOLMO_LOG_LEVEL: 'debug', KOLMO_RATE_LIMIT: '5' });
  await server.putImages(await server.createCollection('c'), [{ key: 'a', base64: base64(1) }]);
});
afterAll(() => server.dispose());

/** The lines of a request, once it has been logged as answered. */
async function linesOf(response: Response): Promise<any[]> {
  await response.arrayBuffer();
  for (; ; await sleep(10)) {
    const all = server.log
      .split('\n')
      .slice(0, -1)
      .map((line) => JSON.parse(line));
    const lines = all.filter(({ reqId }) => reqId === response.headers.get('x-request-id'));
    if (lines.some(({ status }) => status)) return lines;
  }
}

test("a request's lines carry its id, which may be the proxy's", async () => {
  await server.sql('ALTER TABLE "Source" RENAME TO hidden');
  const response = await server.post('{ collections { sources { path } } }');
  await server.sql('ALTER TABLE hidden RENAME TO "Source"');
  expect(await linesOf(response)).toMatchObject([
    { level: 'error', err: { message: expect.stringContaining('Source') } },
    { level: 'info', path: '/graphql', field: 'collections', key: 'admin', code: 'INTERNAL_SERVER_ERROR' },
  ]);
  const idFor = async (id: string) =>
    (await fetch(`${server.url}/livez`, { headers: { 'x-request-id': id } })).headers.get('x-request-id');
  expect(await idFor('edge-17')).toBe('edge-17');
  expect(await idFor('"}{ forged')).toMatch(/^[\da-f-]{36}$/);
});

test('no key, cookie or signature reaches the log', async () => {
  const key = (await server.createKey('app', 'reader')).authorization.split(' ')[1];
  const signedIn = await server.post(`mutation { signIn(key: "${key}") { name } }`, {}, {});
  const [cookie] = signedIn.headers.get('set-cookie')!.split(';');
  const { image } = await server.ask(
    '{ collection(name: "c") { image(key: "a") { thumbnailUrl } } }',
    {},
    { cookie, 'x-kolmo-csrf': '1' },
  );
  for (const path of [image.thumbnailUrl, `/${key}`, `/graphql?key=${key}`])
    await linesOf(await fetch(server.url + path));
  const misplaced = await server
    .ask(`{ similar(collection: "${key}", to: { key: "a" }) { exact } }`)
    .catch(String);
  for (const secret of [key, 'horse', cookie.split('=')[1], image.thumbnailUrl.split('signature=')[1]])
    expect(server.log + misplaced).not.toContain(secret);
});

test("the admin key and the database's password are hidden in any line", () => {
  const databaseUrl = 'postgres://kolmo:p%40ss%20word1@db/kolmo';
  const line = JSON.stringify({
    msg: `${ADMIN_KEY}, ${databaseUrl}, p@ss word1, postgres://a:b@db?password=c`,
  });
  expect(JSON.parse(createRedactor({ adminKey: ADMIN_KEY, databaseUrl })(line)).msg).toBe(
    '[hidden], postgres://kolmo:[hidden]@db/kolmo, [hidden], postgres://a:[hidden]@db?password=[hidden]',
  );
});

test('a key past its rate is told when to come back, while pictures, other keys and the admin go on', async () => {
  const [eager, calm] = [await server.createKey('eager', 'reader'), await server.createKey('calm', 'reader')];
  const query = '{ collection(name: "c") { image(key: "a") { thumbnailUrl } } }';
  const responses = await Promise.all(Array.from({ length: 6 }, () => server.post(query, {}, eager)));
  const [refusal, ...others] = responses.sort((a, b) => b.status - a.status);
  expect(responses.map(({ status }) => status)).toEqual([429, 200, 200, 200, 200, 200]);
  expect(Number(refusal.headers.get('retry-after'))).toBeGreaterThan(0);
  expect(await refusal.text()).toMatch(/5 requests a minute.*RATE_LIMITED/);

  const { data }: any = await others[0].json();
  expect((await fetch(server.url + data.collection.image.thumbnailUrl)).status).toBe(200);
  await server.ask(query, {}, calm);
  for (let request = 0; request < 6; request++) await server.ask(query);
});

test('metrics need a key, and count requests, errors and images', async () => {
  expect((await fetch(`${server.url}/metrics`)).status).toBe(401);
  await linesOf(await server.post('{ similar(collection: "c", to: { key: "none" }) { exact } }'));
  const response = await fetch(`${server.url}/metrics`, {
    headers: await server.createKey('prometheus', 'reader'),
  });
  expect(response.headers.get('content-type')).toContain('version=0.0.4');
  expect((await response.text()).split('\n')).toEqual(
    expect.arrayContaining([
      'kolmo_images 1',
      'kolmo_database_up 1',
      'kolmo_errors_total{code="UNKNOWN_IMAGE"} 1',
      'kolmo_request_duration_seconds_count{route="/graphql",field="putImages",status="200"} 1',
      expect.stringMatching(/^process_resident_memory_bytes \d+/),
    ]),
  );
});

test('liveness asks nothing of the database, and readiness does', async () => {
  const probe = async (path: string) =>
    (await server.cost(async () => expect((await fetch(server.url + path)).status).toBe(200))).statements;
  expect(await probe('/livez')).not.toContain('SELECT 1');
  expect(await probe('/healthz')).toContain('SELECT 1');
});
