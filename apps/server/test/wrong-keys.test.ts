import { afterAll, beforeAll, expect, test } from '@jest/globals';
import { WrongKeyLimit } from '../src/platform/auth/wrong-key-limit.js';
import { LIMITS } from '../src/platform/common/limits.js';
import { TestServer } from './support/server.js';
import { follow } from './support/socket.js';

const ADMIN_KEY = 'sixteen-letters!';
const VIEWER = '{ viewer { name } }';
const SIGN_IN = 'mutation ($key: String!) { signIn(key: $key) { name } }';

let server: TestServer;
beforeAll(async () => void (server = TestServer.on(await TestServer.newStore())));
afterAll(() => server.dispose());

const getCode = (request: Promise<unknown>) =>
  request.then(
    () => 'OK',
    (error) => (error.reason === 'Forbidden' ? 'UNAUTHENTICATED' : (error.reason ?? error.code)),
  );

/** Each way to present a key, as a client that a proxy names in `headers`. */
const ENTRY_POINTS = {
  header: (key, headers) => server.ask(VIEWER, {}, { ...headers, authorization: `Bearer ${key}` }),
  signIn: (key, headers) => server.ask(SIGN_IN, { key }, headers),
  socket: (key, headers) =>
    follow(server.url, 'subscription { job(id: 1) { id } }', { key, headers, most: 1 }),
  async download(key, headers) {
    const response = await fetch(`${server.url}/files/backup`, {
      headers: { ...headers, authorization: `Bearer ${key}` },
    });
    throw ((await response.json()) as any).errors[0].extensions;
  },
};

test('a short admin key is refused', async () => {
  await expect(server.start({ adminKey: ADMIN_KEY.slice(1) })).rejects.toThrow(
    'KOLMO_ADMIN_KEY needs at least 16 characters, but has 15',
  );
  await server.start({ adminKey: ADMIN_KEY });
});

test.each(Object.keys(ENTRY_POINTS))('wrong keys by %s are limited, for that client alone', async (name) => {
  const send = (key: string) => getCode(ENTRY_POINTS[name](key, { 'x-forwarded-for': name }));
  const codes = await Promise.all(Array.from({ length: 30 }, (_, index) => send(`wrong ${index}`)));
  expect(codes.sort()).toEqual([...Array(10).fill('RATE_LIMITED'), ...Array(20).fill('UNAUTHENTICATED')]);
  expect(await send(ADMIN_KEY)).toBe('RATE_LIMITED');
  expect(await getCode(ENTRY_POINTS.header(ADMIN_KEY, { 'x-forwarded-for': 'other' }))).toBe('OK');
});

test('sessions and generated keys pass from an address that is limited', async () => {
  const reader = await server.createKey('Ada', 'reader');
  const [cookie] = (await server.post(SIGN_IN, { key: ADMIN_KEY }, {})).headers.getSetCookie();
  for (const wrongKey of [`kolmo_${'x'.repeat(43)}`, 'short']) {
    expect(await getCode(server.ask(VIEWER))).toBe('OK');
    const send = (_?: unknown, index = -1) =>
      server.post(VIEWER, {}, { authorization: `Bearer ${wrongKey}${index}` });
    await Promise.all(Array.from({ length: LIMITS.wrongKeysPerClient }, send));
    const { status, headers } = await send();
    expect([status, headers.has('retry-after')]).toEqual([429, true]);
  }
  expect(await server.ask(VIEWER, {}, reader)).toEqual({ name: 'Ada' });
  expect(await getCode(server.ask(VIEWER, {}, { cookie: cookie.split(';')[0], 'x-kolmo-csrf': '1' }))).toBe(
    'OK',
  );
});

test.each([
  ['forged headers', (index) => ({ peer: 'a', forwardedFor: `${index}` }), LIMITS.wrongKeysPerPeer],
  ['many addresses', (index) => ({ peer: `${index}`, forwardedFor: '' }), LIMITS.wrongKeysPerProcess],
])('%s gain a bounded number of attempts', (_, getAddress, attemptCount) => {
  const limit = new WrongKeyLimit();
  for (let index = 0; index < attemptCount; index++) {
    limit.requireAllowance(getAddress(index));
    limit.countFailure(getAddress(index), `${index}`);
  }
  expect(() => limit.requireAllowance(getAddress(attemptCount))).toThrow('Too many wrong keys');
});
