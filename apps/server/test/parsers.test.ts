import { isUtf8 } from 'node:buffer';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { expect, test } from '@jest/globals';
import * as fc from 'fast-check';
import { buildSchema, executeSync, getOperationAST } from 'graphql';
import { getRemainingSeconds } from '../src/modules/images/rendition-url.js';
import { FORMAT_VERSION, MANIFEST, packEntries, readBackup } from '../src/modules/backup/format.js';
import { estimateCost } from '../src/platform/graphql/cost.js';
import { parseCursor, toPage } from '../src/platform/graphql/paging.js';
import { parseQuery } from '../src/platform/graphql/size.js';
import { checkJsonSize } from '../src/platform/http/json-size.js';
import { parseJsonStream } from '../src/platform/http/json-stream.js';
import { parseExactJson } from '../src/platform/common/exact-json.js';
import { createRedactor } from '../src/platform/common/redact.js';
import { parseId, parseKey, parseName } from '../src/platform/common/text.js';

const seeded = (runs: number) => ({ seed: 6, numRuns: runs * Number(process.env.KOLMO_FUZZ ?? 1) });
const anyText = fc.string({ unit: 'binary' });

/** What `work` gives, or undefined if it throws an error that is meant for the caller. */
function attempt<Value>(work: () => Value): Value | undefined {
  try {
    return work();
  } catch (error: any) {
    if (!['KolmoError', 'GraphQLError'].includes(error.name)) throw error;
  }
}

test('any run of tokens is a query or an error, with cycles of fragments too', async () => {
  const words = [
    '} fragment B on T {',
    '... on T {',
    'a {',
    ...'a b: ...A ...B { } ( x: ) $ [ ] " 1 @'.split(' '),
  ];
  await fc.assert(
    fc.property(fc.array(fc.constantFrom(...words), { maxLength: 30 }), (parts) => {
      const document = attempt(() => parseQuery(`{ ...A } fragment A on T { ${parts.join(' ')} }`));
      expect(document?.kind ?? 'Document').toBe('Document');
    }),
    seeded(1000),
  );
});

test('the cost of a query is at least the number of values in its answer', async () => {
  const schema = buildSchema(`type Query { n: Int, list(first: Int = 3): [Query], page(first: Int = 2): Page }
    type Page { nodes: [Query] }`);
  const node: any = {
    n: 1,
    list: ({ first }: any) => Array(first).fill(node),
    page: (args: any) => ({ nodes: node.list(args) }),
  };
  const size = fc.constantFrom('', '(first: 4)', '(first: $given)', '(first: $usual)', '(first: $absent)');
  const selection = fc.memo((depth): fc.Arbitrary<string> => {
    if (depth === 1) return fc.constant('n');
    const inner = selection();
    const one = fc.oneof(
      fc.tuple(size, inner).map(([first, inside]) => `@: list${first} { ${inside} }`),
      fc
        .tuple(size, inner)
        .map(([first, inside]) => `@: page${first} { ... on Page { nodes { ${inside} } } }`),
      fc.constant('...Leaves'),
    );
    return fc.array(one, { minLength: 1, maxLength: 2 }).map((fields) => fields.join(' '));
  });
  const count = (value: any): number =>
    typeof value === 'object' ? Object.values(value).reduce((sum: number, item) => sum + count(item), 0) : 1;
  await fc.assert(
    fc.property(selection(4), fc.nat(30), (text, given) => {
      let alias = 0;
      const document =
        parseQuery(`query ($given: Int, $usual: Int = 5, $absent: Int) { ${text.replaceAll('@', () => `a${alias++}`)} }
        fragment Leaves on Query { ${Array.from({ length: 3 }, (_, at) => `n${at}: n`).join(' ')} }`);
      const { data, errors } = executeSync({ schema, document, rootValue: node, variableValues: { given } });
      expect(errors).toBeUndefined();
      const cost = estimateCost(schema, {
        document,
        operation: getOperationAST(document)!,
        variables: { given },
      });
      expect(cost).toBeGreaterThanOrEqual(count(data));
    }),
    seeded(40),
  );
});

test('streamed JSON equals buffered JSON, wherever the chunks end and whichever byte is cut', async () => {
  const special = [
    '"\ufeffkey"',
    '"\\ud800 \\/"',
    '[12345678901234567891, 1e2]',
    '{"a": 1} x',
    '[1] [2]',
    '[1,]',
    ' ',
  ];
  const texts = fc.oneof(fc.json({ stringUnit: 'binary' }), fc.constantFrom(...special));
  await fc.assert(
    fc.asyncProperty(texts, fc.nat(), fc.boolean(), async (text, offset, isCut) => {
      fc.pre(!/__proto__|constructor/.test(text));
      const bytes = Buffer.from(text);
      const end = offset % bytes.length;
      const chunks = [bytes.subarray(0, end), bytes.subarray(end + Number(isCut))];
      const joined = Buffer.concat(chunks);
      fc.pre(isUtf8(joined));
      const expected = await Promise.try(() => JSON.stringify(parseExactJson(joined.toString()))).catch(
        () => 400,
      );
      const streamed = parseJsonStream(chunks, joined.length);
      expect(await streamed.then(JSON.stringify, (error) => error.statusCode)).toBe(expected);
    }),
    seeded(500),
  );
});

test.each([
  ['{"a": {"__proto__": 1}}', 'not valid JSON'],
  ['{"constructor": {"prototype": 1}}', 'not valid JSON'],
  ['['.repeat(65), '64 levels'],
])('streamed JSON such as %s is refused', async (text, message) => {
  await expect(parseJsonStream([Buffer.from(text)], text.length)).rejects.toThrow(message);
});

test("JSON's size is counted exactly, whatever its strings hold", async () => {
  const tricky = fc.string({ unit: fc.constantFrom(...'"\\[]{},a') });
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof({ maxDepth: 4 }, tricky, fc.array(tie('value')), fc.dictionary(tricky, tie('value'))),
  }));
  const measure = (item: any): number[] => {
    if (typeof item === 'string') return [1, 0, 0];
    const parts = Object.values(item).map(measure);
    const sum = (at: number) => parts.reduce((total, part) => total + part[at], 0);
    return [sum(0) || 1, sum(1) + 1, Math.max(0, ...parts.map((part) => part[2])) + 1];
  };
  await fc.assert(
    fc.property(fc.array(value, { minLength: 2 }), (items) => {
      const [jsonValues, jsonContainers, jsonDepth] = measure(items);
      const [text, exact] = [JSON.stringify(items), { jsonValues, jsonContainers, jsonDepth }];
      checkJsonSize(text, exact);
      for (const [name, figure] of Object.entries(exact))
        expect(() => checkJsonSize(text, { ...exact, [name]: figure - 1 })).toThrow('at most');
    }),
    seeded(60),
  );
});

test('a cursor reads back, and any other text is a position or an error', async () => {
  await fc.assert(
    fc.property(anyText, (text) => {
      expect(attempt(() => parseCursor(text)) ?? '').not.toContain('\0');
      fc.pre(text !== '' && !text.includes('\0'));
      expect(parseCursor(toPage([text], 1, String).pageInfo.endCursor)).toBe(text);
    }),
    seeded(300),
  );
});

test('a name or a key is stable once read, and an id fits its column', async () => {
  await fc.assert(
    fc.property(fc.oneof(anyText, fc.bigInt().map(String)), (text) => {
      for (const parse of [parseKey, (name: string) => parseName(name, 'A name')]) {
        const read = attempt(() => parse(text));
        if (read !== undefined) expect(parse(read.normalize('NFD'))).toBe(read);
      }
      expect(parseId(text)).toBe(parseId(text) & 0x7fffffff);
    }),
    seeded(300),
  );
});

test('a picture URL with any character changed is refused', async () => {
  const signed = '/images/1/abc/thumbnail.webp?for=7&expires=99999999999';
  const url = `${signed}&signature=good`;
  const access: any = {
    findViewerById: async (id: number) => (id === 7 ? { digest: 'd' } : undefined),
    verify: (text: string, signature: string) => text === `d ${signed}` && signature === 'good',
  };
  expect(await getRemainingSeconds(access, url)).toBeGreaterThan(0);
  await fc.assert(
    fc.property(fc.nat(url.length - 1), fc.string({ minLength: 1, maxLength: 1 }), async (at, sign) => {
      fc.pre(sign !== url[at]);
      await expect(getRemainingSeconds(access, [...url].with(at, sign).join(''))).rejects.toMatchObject({
        code: 'FORBIDDEN',
      });
    }),
    seeded(300),
  );
});

test('a log line stays JSON when secrets are taken out of it', async () => {
  const key = `kolmo_${'k'.repeat(43)}`;
  const parts = fc.array(
    fc.oneof(anyText, fc.constantFrom(key, 'Bearer ', '?signature=', '://a:', '@', '\\', '"')),
  );
  await fc.assert(
    fc.property(parts, (pieces) => {
      expect(JSON.parse(createRedactor({})(JSON.stringify({ msg: pieces.join('') }))).msg).not.toContain(key);
    }),
    seeded(300),
  );
});

test('a spoilt backup reads as it was written or is refused', async () => {
  const rows = { name: 'tables/Image/0.jsonl.gz', bytes: Buffer.alloc(700, 'rows') };
  const manifest = { name: MANIFEST, bytes: Buffer.from(JSON.stringify({ format: FORMAT_VERSION })) };
  const whole = await buffer(packEntries(Readable.from([manifest, rows])));
  const folder = await mkdtemp(join(tmpdir(), 'kolmo-fuzz-'));
  const path = join(folder, 'backup.tar');
  const spoilt = fc.oneof(
    fc
      .tuple(fc.noBias(fc.nat(whole.length - 1)), fc.nat(255))
      .map(([at, value]) => Uint8Array.from(whole).with(at, value)),
    fc.noBias(fc.nat(whole.length)).map((length) => whole.subarray(0, length)),
  );
  await fc
    .assert(
      fc.property(spoilt, async (bytes) => {
        await writeFile(path, bytes);
        const read: unknown[] = [];
        await readBackup(path, async (entry) => void read.push(entry)).then(
          () => expect(read).toEqual([rows]),
          (error) => expect(error.code).toMatch(/^(INVALID_BACKUP|BACKUP_TOO_NEW)$/),
        );
      }),
      seeded(150),
    )
    .finally(() => rm(folder, { recursive: true }));
});
