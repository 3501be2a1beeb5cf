import * as fc from 'fast-check';
import { strToU8, zipSync } from 'fflate';
import writeWorkbook from 'write-excel-file/node';
import {
  matchLabels,
  matchNames,
  readLabelFile,
  writeGroups,
  writeJudgements,
  writeLabels,
} from '../src/index.js';
import { parseLabels } from '../src/parse-labels.js';
import { encodeText } from './helpers.js';

const keys = ['a/1.jpg', 'b/1.jpg', 'b/café.jpg'];
const clean = [
  { key: 'a/1.jpg', labels: ['007', 'twill, blue'] },
  { key: 'b/café.jpg', labels: ['écru'] },
];
const csv = 'file,label\na/1.jpg,007\na/1.jpg,"twill, blue"\nb/café.jpg,écru\n';
const preview = async (content, known = keys) =>
  matchLabels(await parseLabels(typeof content === 'string' ? encodeText(content) : content), known);

test.each(
  Object.entries({
    plain: csv,
    semicolons: 'file;label\r\na/1.jpg;007\r\na/1.jpg;twill, blue\r\nb/café.jpg;écru',
    tabs: 'Label\tFile Name\n007\ta/1.jpg\ntwill, blue\ta/1.jpg\nécru\tb/café.jpg\n',
    'a byte-order mark': `\ufeff${csv}`,
    'UTF-16': Buffer.from(`\ufeff${csv}`, 'utf16le'),
    'big-endian UTF-16': Buffer.from(`\ufeff${csv}`, 'utf16le').swap16(),
    'Windows-1252': Buffer.from(csv, 'latin1'),
    'decomposed accents': csv.normalize('NFD'),
    'title and empty rows': `Labels, by hand\nSpring,\n\n${csv.replaceAll('\n', '\n,\n')}`,
    "Excel's separator line": `sep=,\n${csv}`,
    'mixed line ends': csv.replace('\n', '\r\n').replace('007\n', '007\r'),
    'spaces after commas': 'FILE, LABEL\na/1.jpg, 007\na/1.jpg, "twill, blue"\nb/café.jpg , écru ',
    'no header': csv.replace('file,label\n', ''),
    'a repeated header': csv.replace('b/', 'file,label\nb/'),
    'other columns': ',id,path,note,class\n0,7,a/1.jpg,x,"007;twill, blue"\n1,8,b/café.jpg,y,écru\n',
    'several labels in a cell': 'image,tags\na/1.jpg,"007 | twill, blue"\nb/café.jpg,écru\n',
    'a column for each label': 'image,label 1,label 2\na/1.jpg,007,"twill, blue"\nb/café.jpg,écru,\n',
    'lists from pandas': `file,labels\na/1.jpg,"['007', 'twill, blue']"\nb/café.jpg,['écru']\n`,
    'Windows paths and bare names':
      'file,label\nC:\\Photos\\a\\1.jpg,007\nC:\\photos\\a\\1.JPG,"twill, blue"\ncafé.jpg,écru\n',
    'JSON records':
      '[{"File":"a/1.jpg","labels":["007","twill, blue"],"meta":{"a":1}},{"file":"b/café.jpg","labels":"écru"}]',
    'stray spaces in JSON': '{"a/1.jpg":[" 007 ","twill,\u00a0blue"],"b/café.jpg":" écru"}',
    'JSON by file': '{"a/1.jpg":["007","twill, blue"],"b/café.jpg":"écru"}',
    'JSON by label': '{"007":["a/1.jpg"],"twill, blue":["a/1.jpg"],"écru":["b/café.jpg"]}',
    'JSON in a wrapper':
      '{"version":1,"images":[{"key":"a/1.jpg","label":["007","twill, blue"]},{"key":"b/café.jpg","label":"écru"}]}',
    'JSON Lines':
      '{"file":"a/1.jpg","labels":["007","twill, blue"]}\r\n\r\n{"file":"b/café.jpg","labels":["écru"]}\r\n',
  }),
)('a file with %s gives the labels of a clean one', async (_, content) => {
  expect(await preview(content)).toMatchObject({ images: clean, unknown: [], ambiguous: [] });
});

test('a workbook is read from the sheet that holds the labels', async () => {
  const data = [
    ['My labels'],
    [],
    ['File', 'Label'],
    ['a/1.jpg', '007'],
    ['a/1.jpg', 'twill, blue'],
    ['b/café.jpg', 'écru'],
    ['gone.jpg', 3],
  ];
  const workbook = await writeWorkbook([
    { sheet: 'About', data: [['Read me']] },
    { sheet: 'Data', data },
  ]).toBuffer();
  const result = await matchLabels(await readLabelFile(workbook), keys);
  expect(result).toMatchObject({ images: clean, unknown: [{ line: 7, file: 'gone.jpg' }] });
  expect(result.notes[0]).toContain('"Data"');
});

test('the preview lists unknown, ambiguous and conflicting rows by line', async () => {
  expect(
    await preview('file,label,group\n1.jpg,"x\ny",\n\nc/1.jpg,x,\na/1.jpg,x,s1\na/1.jpg,,s2\n'),
  ).toMatchObject({
    images: [{ key: 'a/1.jpg', labels: ['x'], group: 's1' }],
    ambiguous: [{ line: 2, file: '1.jpg', candidates: ['a/1.jpg', 'b/1.jpg'] }],
    unknown: [{ line: 5, file: 'c/1.jpg' }],
    conflicts: [{ line: 7 }],
  });
});

test('a stricter match wins, and two paths never share one image', async () => {
  const match = async (names, known) =>
    (
      await matchNames(
        names.map((file) => ({ line: 1, file })),
        known,
      )
    ).keys;
  expect(await match(['A.jpg', 'a.jpg', 'a.JPG', 'b'], ['A.jpg', 'a.jpg', 'x/b.png'])).toEqual([
    'A.jpg',
    'a.jpg',
    undefined,
    'x/b.png',
  ]);
  expect(await match(['train/1.jpg', 'test/1.jpg'], ['1.jpg'])).toEqual([undefined, undefined]);
});

test.each([
  'a/1.jpg 0 b/1.jpg 2\n\na/1.jpg\tQ0\tb/café.jpg\t0\n',
  'Query;Image;Relevance\na/1.jpg;b/1.jpg;2,0\na/1.jpg;b/café.jpg;0',
  'a/1.jpg,b/1.jpg,2\na/1.jpg,café.jpg,0',
])('judgements are read from %j', async (content) => {
  expect((await preview(content)).judgements).toEqual([
    { query: 'a/1.jpg', file: 'b/1.jpg', grade: 2 },
    { query: 'a/1.jpg', file: 'b/café.jpg', grade: 0 },
  ]);
});

test.each([
  ['', /is empty/],
  ['a.jpg\nb.jpg', /one column only/],
  ['file,cat,dog\na.jpg,1,0', /line 1 .* unclear which holds the labels/],
  ['Bild,Klasse,Datum\na.jpg,x,2020', /line 1 .* unclear which holds the labels/],
  ['file,label\na.jpg,x\nb.jpg,twill, blue', /Line 3 has 3 cells/],
  ['file,label\na.jpg,"x\nb.jpg,y', /Line 2 has a quotation mark/],
  ['query,file,grade\na,b,good', /Line 2 has the grade "good"/],
  ['a 0 b 1\na 0 my b 1', /Line 2 has 5 fields/],
  ['{"file":"a","label":"x"}\n{"file":', /Line 2 is not valid JSON/],
  ['[{"file":"a","label":{"name":"x"}}]', /Entry 1 holds an object/],
  ['PK\x03\x04 cut short', /damaged zip archive or XLSX/],
  ['f\0i\0l\0e\0', /UTF-16/],
])('%j is refused with its cause', async (content, message) => {
  await expect(parseLabels(encodeText(content))).rejects.toMatchObject({
    code: 'INVALID_TABLE',
    message: expect.stringMatching(message),
  });
});

test('a workbook that unpacks to an absurd size is refused from its directory', async () => {
  const zip = Buffer.from(zipSync({ 'xl/workbook.xml': strToU8('x') }, { level: 0 }));
  zip.writeUInt32LE(3e9, zip.indexOf('PK\x01\x02') + 24);
  await expect(readLabelFile(zip)).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED', name: 'KolmoError' });
});

describe('export, then import', () => {
  const awkward = [
    '=1+1',
    '007',
    'twill, blue',
    'a;b',
    "'=x",
    "'90s",
    ' x ',
    '["a"]',
    '[]',
    'a\nb',
    '"',
    '-',
    'a_b & c',
    '1e5',
    'a%20b',
    'x, "y"',
    '日本',
  ];
  const text = fc.oneof(
    fc.constantFrom(...awkward),
    fc.string({ unit: fc.constantFrom(...`ab1é \u00a0,;|\t\n"'=+-@[]{}%\\#`), minLength: 1 }),
  );
  const images = fc.uniqueArray(
    fc.record({
      key: text,
      labels: fc.uniqueArray(text, { maxLength: 3 }),
      group: fc.option(text, { nil: undefined }),
    }),
    {
      minLength: 1,
      selector: ({ key }) => key,
    },
  );

  test.each(['csv', 'tsv', 'json', 'jsonl'] as const)('changes no label in %s', (format) =>
    fc.assert(
      fc.property(images, async (some) => {
        expect(
          (
            await preview(
              await writeLabels(some, format),
              some.map(({ key }) => key),
            )
          ).images,
        ).toEqual(some);
      }),
      { seed: 1, numRuns: 300 },
    ),
  );

  test('changes no label in xlsx', async () => {
    const some = awkward.map((key) => ({ key, labels: awkward }));
    expect((await matchLabels(await readLabelFile(await writeLabels(some, 'xlsx')), awkward)).images).toEqual(
      some,
    );
  });

  test.each(['csv', 'json', 'qrels'] as const)('changes no judgement in %s', (format) =>
    fc.assert(
      fc.property(
        fc.array(
          fc.record({
            query: text,
            file: text,
            grade: fc.oneof(fc.integer({ min: -1, max: 3 }), fc.double({ min: 1e-9, max: 5, noNaN: true })),
          }),
          {
            minLength: 1,
          },
        ),
        async (judgements) => {
          expect((await parseLabels(await writeJudgements(judgements, format))).judgements).toMatchObject(
            judgements,
          );
        },
      ),
      { seed: 1, numRuns: 300 },
    ),
  );

  test('changes no query group', async () => {
    const groups = [
      { name: '=x', members: keys, queries: [keys[1]] },
      { name: 'y', members: [keys[0]], queries: [keys[0]] },
    ];
    expect((await preview(await writeGroups(groups, 'csv'))).groups).toEqual(groups);
  });

  test('writes no formula', async () => {
    expect(Buffer.from(await writeLabels([{ key: '@a', labels: ['=1+1', '007'] }], 'csv')).toString()).toBe(
      "file,label\n'@a,'=1+1\n'@a,007\n",
    );
  });
});

test('any damage gives labels or an error with a cause', async () => {
  const workbook = await writeLabels(clean, 'xlsx');
  const pieces = fc.array(
    fc.constantFrom(
      ...'file label query grade group a.jpg 0 Q0 1 null %20 %E2 __proto__'.split(' '),
      ...',;\t\n\r"\' []{}:',
    ),
    { maxLength: 40 },
  );
  const damaged = fc
    .tuple(fc.nat(workbook.length - 1), fc.nat(255))
    .map(([at, value]) => Uint8Array.from(workbook).with(at, value));
  await fc.assert(
    fc.property(
      fc.oneof(
        pieces.map((parts) => encodeText(parts.join(''))),
        fc.uint8Array(),
        fc.json().map(encodeText),
        damaged,
      ),
      async (content) => {
        const outcome = await preview(content).then(
          ({ images }) => Array.isArray(images),
          (error) => error.name === 'KolmoError' || error,
        );
        expect(outcome).toBe(true);
      },
    ),
    { seed: 1, numRuns: 1200 },
  );
});

test('labels that differ only in letter case are one, unless they are single letters, known, or kept apart', async () => {
  const file = await parseLabels(encodeText('file,label\n1,cat\n2,Cat\n3,cat\n4,a\n5,A\n'));
  const read = async (options?: object) =>
    (await matchLabels(file, [...'12345'], options)).images.flatMap(({ labels }) => labels).join(' ');
  expect(await read()).toBe('cat cat cat a A');
  expect(await read({ known: ['CAT'] })).toBe('CAT CAT CAT a A');
  expect(await read({ known: ['cat', 'Cat'] })).toBe('cat Cat cat a A');
  expect(await read({ keepCase: true })).toBe('cat Cat cat a A');
});
