/**
 * Tries every field, subscription and file route with no key, with each role, and with a key for another
 * collection. The cases come from the schema and the list of routes, so a new one cannot be forgotten.
 */
import { beforeAll, describe, expect, test } from '@jest/globals';
import {
  getNamedType,
  isAbstractType,
  isObjectType,
  OperationTypeNode,
  type GraphQLNamedType,
} from 'graphql';
import { FILE_ROUTES, schema } from '../dist/app/schema.js';
import { call, isPlain, takesId, type Field } from './support/operations.js';
import { base64 } from './support/pictures.js';
import { getRequiredRole } from './support/roles.js';
import { sharedServer } from './support/server.js';
import { follow } from './support/socket.js';
import { until } from './support/until.js';

const server = sharedServer();
const ROLES = ['reader', 'curator', 'admin'];
/** Each is the name of a collection, of one of its images and of one of its labels. The rows with id 1 are theirs. */
const [THEIRS, MINE] = ['confidential', 'mine'];
const keys: Record<string, { authorization: string }> = {};

/** Root fields that name no collection and are not for the admin of all. Each must show nothing of theirs. */
const UNAIMED = ['viewer', 'measures', 'vectorEncoders', 'collections', 'deletedCollections'];
/** Root fields that call their collection `name`. */
const BY_NAME = ['collection', 'renameCollection', 'deleteCollection'];

const roots = Object.values(OperationTypeNode)
  .flatMap((operation) =>
    Object.values(schema.getRootType(operation)!.getFields()).map((field: Field) => ({
      title: `${operation} ${field.name}`,
      operation,
      field,
      role: getRequiredRole(field),
    })),
  )
  .filter(({ title }) => !['mutation signIn', 'mutation signOut'].includes(title));
type Root = (typeof roots)[number];

const destroys = ({ field }: Root) =>
  /^(delete|undo|merge|cancel|revoke|remove|clear|forget)/.test(field.name);
const last = (root: Root) => Number(destroys(root)) + Number(root.field.name === 'deleteCollection');

interface Answer {
  value?: unknown;
  code?: string;
  text: string;
}

function answerOf({ data, errors }: any): Answer {
  const [value] = Object.values(data ?? {});
  return { value, code: errors?.[0].extensions.code, text: JSON.stringify({ data, errors }) };
}

async function send(query: string, headers: { authorization?: string }): Promise<Answer> {
  if (!query.startsWith('subscription'))
    return answerOf(await (await server.post(query, {}, headers)).json());
  return follow(server.url, query, { key: headers.authorization?.split(' ')[1], most: 1 }).then(
    ([first]) => answerOf(first ?? {}),
    (thrown) => (thrown.code === 4403 ? { code: 'UNAUTHENTICATED', text: '' } : answerOf({ errors: thrown })),
  );
}

const attempt = ({ operation, field }: Root, word: string, headers: object) =>
  send(`${operation} { ${call(field, word)} }`, headers);

async function fetchFile(
  { name, method }: (typeof FILE_ROUTES)[number],
  query: object,
  headers: any,
): Promise<Answer> {
  const url = `${server.url}/files/${name}?${new URLSearchParams({ ...query })}`;
  const response = await fetch(url, {
    method,
    headers,
    body: method === 'POST' ? 'file,label\n' : undefined,
  });
  const text = await response.text();
  return response.ok ? { text } : answerOf(JSON.parse(text));
}

const IDS = { id: '1', job: '1', run: '1' };

async function idle(): Promise<void> {
  await until(
    async () => (await server.ask('{ jobs(states: [QUEUED, RUNNING]) { nodes { id } } }')).nodes.length === 0,
  );
}

/** All that is stored, but for what a read may derive. */
async function stored(): Promise<unknown[]> {
  return server.sql(`
    SELECT tablename, md5(query_to_xml(format('SELECT to_jsonb(t) - %L::text[] FROM %I t ORDER BY 1',
      '{revision,savedRevision,savedDigest}', tablename), false, false, '')::text)
    FROM pg_tables WHERE schemaname = 'public' AND tablename NOT IN ('Feature', 'IndexPart', 'Revision') ORDER BY 1`);
}

/** Gives a collection a row of every kind that its mutations make. */
async function populate(word: string): Promise<void> {
  await server.createCollection(word);
  const images = [1, 1, 2, 3, 4, 5].map((seed, at) => ({
    key: at ? `${word} ${at}` : word,
    base64: base64(seed),
    labels: [at % 2 ? `${word} too` : word],
  }));
  await server.putImages(word, images);
  for (const root of roots) {
    if (root.operation !== 'mutation' || root.role !== 'curator' || destroys(root) || takesId(root.field))
      continue;
    await attempt(root, word, keys.admin);
    // A later mutation may need a job's result, as a duplicate decision needs the scan's groups.
    await idle();
  }
}

beforeAll(async () => {
  for (const role of ROLES) keys[role] = await server.createKey(`the ${role}`, role);
  await populate(THEIRS);
  await populate(MINE);
  keys.outsider = await server.createKey('outsider', 'admin', [MINE]);
});

function expectRefused({ code, value, text }: Answer): void {
  if (code) expect(`${code} ${text}`).toMatch(/^(FORBIDDEN|UNKNOWN_)/);
  else expect(value).toBeNull();
}

describe('an admin key for another collection', () => {
  let before: unknown[];
  beforeAll(async () => void (before = await stored()));

  test.each(roots)('gets nothing from $title', async (root) => {
    const { field, role } = root;
    const answer = await attempt(root, THEIRS, keys.outsider);
    const named = BY_NAME.includes(field.name) || field.args.some(({ name }) => name === 'collection');
    if (UNAIMED.includes(field.name)) {
      expect(answer.code).toBeUndefined();
      expect(answer.text).not.toContain(THEIRS);
    } else if (named || takesId(field)) {
      expectRefused(answer);
    } else {
      // A new field fails here until it takes `collection` or an ID, is for the admin, or is listed above.
      expect([role, answer.code]).toEqual(['admin', 'FORBIDDEN']);
    }
    if (takesId(field)) expectRefused(await attempt(root, MINE, keys.outsider));
  });

  test.each([...FILE_ROUTES])('gets nothing from $method /files/$name', async (route) => {
    const answer = await fetchFile(route, { collection: THEIRS, ...IDS }, keys.outsider);
    expect(answer.code).toBe(route.scope === 'server' ? 'FORBIDDEN' : 'UNKNOWN_COLLECTION');
    if (route.method === 'POST') return;
    const crossed = await fetchFile(route, { collection: MINE, ...IDS }, keys.outsider);
    expect(crossed.text).not.toContain(THEIRS);
    // If it answers, it must be one that reads no id.
    if (!crossed.code)
      expect((await fetchFile(route, { collection: MINE }, keys.outsider)).code).toBeUndefined();
  });

  test('has changed nothing', async () => {
    expect(await stored()).toEqual(before);
  });

  test('finds nothing of theirs in any field below its own collection, whatever id it passes', async () => {
    const own = { jobs: (inside: string) => `{ jobs { ${inside} } }` };
    const paths = new Map<GraphQLNamedType, (inside: string) => string>([
      [schema.getQueryType()!, (inside) => `{ ${inside} }`],
      [schema.getType('JobPage')!, own.jobs],
    ]);
    let answered = 0;
    for (const [type, within] of paths) {
      if (isAbstractType(type)) {
        for (const member of schema.getPossibleTypes(type))
          if (!paths.has(member))
            paths.set(member, (inside) => within(`... on ${member.name} { ${inside} }`));
      }
      if (!isObjectType(type)) continue;
      for (const field of Object.values(type.getFields()) as Field[]) {
        if (isPlain(field) && type.name !== 'JobPage') continue;
        const { code, text } = await send(within(call(field, MINE)), keys.outsider);
        expect(`${type.name}.${field.name} ${text}`).not.toMatch(new RegExp(`${THEIRS}|GRAPHQL_|INTERNAL_`));
        if (takesId(field) && !code) expect(text).not.toContain(`"${field.name}":{`);
        answered += Number(!code);
        const below = getNamedType(field.type);
        if (!takesId(field) && !paths.has(below))
          paths.set(below, (inside) => within(call(field, MINE, inside)));
      }
    }
    expect([...paths.keys()].map(({ name }) => name)).toEqual(
      expect.arrayContaining(['Collection', 'Image', 'Job']),
    );
    expect(answered).toBeGreaterThan(30);
  });

  test('reads no metrics', async () => {
    expect((await fetch(`${server.url}/metrics`, { headers: keys.outsider })).status).toBe(403);
  });
});

describe('without a key, and with each role', () => {
  async function expectLeastRole(role: string, act: (headers: object) => Promise<Answer>): Promise<void> {
    expect(ROLES).toContain(role);
    for (const headers of [{}, { authorization: 'Bearer wrong' }])
      expect((await act(headers)).code).toBe('UNAUTHENTICATED');
    for (const held of ROLES) {
      const { code, text } = await act(keys[held]);
      if (ROLES.indexOf(held) < ROLES.indexOf(role)) expect(code).toBe('FORBIDDEN');
      else expect(text).not.toMatch(/This needs a key|"code":"(UNAUTHENTICATED|GRAPHQL_|INTERNAL_)/);
    }
  }

  test.each([...FILE_ROUTES])('$method /files/$name needs the role $role', async (route) => {
    if (route.method === 'POST' && route.name !== 'similar') expect(route.role).not.toBe('reader');
    await expectLeastRole(route.role, (headers) => fetchFile(route, { collection: THEIRS, ...IDS }, headers));
  });

  test.each(roots.toSorted((a, b) => last(a) - last(b)))('$title needs the role $role', async (root) => {
    if (root.operation === 'mutation') expect(root.role).not.toBe('reader');
    if (destroys(root)) await idle();
    await expectLeastRole(root.role, (headers) => attempt(root, THEIRS, headers));
  });
});
