import { once } from 'node:events';
import { readdir } from 'node:fs/promises';
import { request } from 'node:http';
import { join } from 'node:path';
import { beforeAll, expect, test } from '@jest/globals';
import { getIntrospectionQuery } from 'graphql';
import { base64, picture } from './support/pictures.js';
import { sharedServer } from './support/server.js';
import { follow } from './support/socket.js';

const server = sharedServer();
const past = (message: RegExp) => ({ code: 'LIMIT_EXCEEDED', message: expect.stringMatching(message) });
const many = (count: number, text: (at: number) => string) =>
  Array.from({ length: count }, (_, at) => text(at)).join(' ');

beforeAll(async () => {
  await server.putImages(await server.createCollection('c'), [{ key: 'a', base64: base64(1) }]);
});

test.each([
  [/100 root fields/, 100, (n: number) => `{ ${many(n, (at) => `a${at}: __typename`)} }`],
  [/200 aliases/, 200, (n: number) => `{ viewer { ${many(n, (at) => `a${at}: name`)} } }`],
  [/100 repeats/, 100, (n: number) => `{ viewer { ${'name '.repeat(n)} } }`],
  [
    /20 levels/,
    20,
    (n: number) => `{ __type(name: "Job") { ${'ofType { '.repeat(n - 2)} name ${'}'.repeat(n - 1)} }`,
  ],
  [
    /1,000 results/,
    1000,
    (n: number) => `{ similar(collection: "c", to: { key: "a" }, first: ${n}) { exact } }`,
  ],
])('a query at the limit of %s is answered, and one past it refused', async (name, most, query) => {
  await server.ask(query(most));
  await expect(server.ask(query(most + 1))).rejects.toMatchObject(past(name));
});

test.each([
  [/10,000 tokens/, `{ viewer(x: [${'1 '.repeat(10_000)}]) }`],
  [/20 levels|tokens/, `{ viewer(x: ${'['.repeat(20_000)}) }`],
  [/2,000 fields/, `{ viewer { name } } fragment Unused on Viewer { ${many(2000, (at) => `f${at}`)} }`],
  [/100 repeats/, '{ ...A } fragment A on Query { ...A }'],
])('%s is refused before validation', async (name, query) => {
  await expect(server.ask(query)).rejects.toMatchObject(past(name));
});

test('cost multiplies page sizes through nested lists, from literals, variables and their defaults', async () => {
  const query = (
    variables: string,
    first: string,
  ) => `query ${variables} { jobs(first: ${first}) { nodes { ...F } } }
    fragment F on Job { skipped(first: ${first}) { nodes { path } } }`;
  const costly = past(/cost of 250,000/);
  await expect(server.ask(query('', '600'))).rejects.toMatchObject(costly);
  await expect(server.ask(query('($n: Int)', '$n'), { n: 600 })).rejects.toMatchObject(costly);
  await expect(server.ask(query('($n: Int = 600)', '$n'))).rejects.toMatchObject(costly);
  expect(await server.ask(query('($n: Int = 600)', '$n'), { n: 400 })).toEqual({ nodes: [] });
  expect(await server.ask(getIntrospectionQuery())).toHaveProperty('types');
});

test('a subscription meets the same limits', async () => {
  const reports = many(130, (at) => `r${at}: skipped(first: $n) { nodes { path reason } }`);
  for (const [query, name] of [
    [`subscription ($n: Int) { job(id: 1) { ${reports} } }`, /cost of 250,000/],
    [`subscription { job(id: 1) { ${'id '.repeat(101)} } }`, /100 repeats/],
  ] as const) {
    await expect(
      follow(server.url, query, { key: server.adminKey, variables: { n: 1000 } }),
    ).rejects.toMatchObject([
      { message: expect.stringMatching(name), extensions: { code: 'LIMIT_EXCEEDED' } },
    ]);
  }
});

test('JSON that would swell is refused unparsed', async () => {
  const x = Array.from({ length: 200_000 }, () => []);
  await expect(server.ask('{ __typename }', { x })).rejects.toMatchObject(past(/200,000 objects and lists/));
});

test('files in a streamed request are stored and searched for, and leave no temporary file', async () => {
  const file = Buffer.concat([picture(2)], 10 * 2 ** 20).toString('base64');
  const [stored] = await server.ask(
    `mutation ($file: String!) { putImages(collection: "c", images: [{ key: "猫", base64: $file }]) { key outcome } }`,
    { file },
  );
  expect(stored).toEqual({ key: '猫', outcome: 'ADDED' });
  const to = { base64: file.slice(0, 12 * 2 ** 20) };
  const similar = await server.ask(
    'query ($to: Example!) { similar(collection: "c", to: $to, first: 1) { nodes { image { key byteSize } } } }',
    { to },
  );
  expect(similar.nodes).toEqual([{ image: { key: '猫', byteSize: 10 * 2 ** 20 } }]);
  expect(await readdir(join(server.store.dataDir, 'archives'))).toEqual([]);
  const x = Array.from({ length: 200_000 }, () => []);
  await expect(server.ask('{ __typename }', { x, file })).rejects.toMatchObject(past(/200,000 objects/));
});

function start(path: string, headers: object) {
  const all = { 'content-type': 'application/json', authorization: `Bearer ${server.adminKey}`, ...headers };
  return request(server.url + path, { method: 'POST', headers: all }).on('error', () => {});
}

test('a body that is announced as too large is refused unread', async () => {
  for (const [path, headers, status] of [
    ['/graphql', { 'content-length': 256 * 2 ** 20 + 1 }, 413],
    ['/graphql', { 'content-length': 4097, authorization: '' }, 401],
    ['/files/archive?collection=c', { 'content-length': 1e12 }, 413],
  ] as const) {
    const post = start(path, headers);
    post.write('{');
    const [response] = await once(post, 'response');
    post.destroy();
    expect(response.statusCode).toBe(status);
  }
});

test('large bodies take turns, small ones pass them, and one that breaks off gives up its turn', async () => {
  const hog = start('/graphql', { 'content-length': 256 * 2 ** 20 });
  // More than the sockets' buffers hold, so the server has read its first megabyte.
  await new Promise((resolve) => hog.write(Buffer.alloc(48 * 2 ** 20, ' '), resolve));
  let answered = false;
  const large = server.ask('{ __typename }', { x: 'x'.repeat(2 ** 21) }).finally(() => (answered = true));
  for (let round = 0; round < 20; round++) await server.ask('{ collections { name } }');
  expect(answered).toBe(false);
  hog.destroy();
  expect(await large).toBe('Query');
});
