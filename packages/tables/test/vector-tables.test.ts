import * as fc from 'fast-check';
import { matchVectorRows, readList, readVectorTable } from '../src/index.js';
import { parseVectors } from '../src/parse-vectors.js';
import { encodeText, npy } from './helpers.js';

const values = [1.5, -2, 3, 0.25, 5, 6];

test.each(
  Object.entries({
    'no header': 'A,1.5,-2,3\n007,0.25,5,6\n',
    'a header': 'label,x,y,z\r\nA,1.5,-2,3\r\n007,2.5e-1,+5,6\r\n',
    'a numbered header': 'class,0,1,2\nA,1.5,-2,3\n007,.25,5,6',
    'the index of pandas': ',0,1,2,label\n0,1.5,-2,3,A\n1,0.25,5,6,007',
    'the label last': '1.5,-2,3,A\n0.25,5,6,007\n',
    'decimal commas': 'My vectors\n\nLabel;x;y;z\nA;1,5;-2;3\n;;;\n007;0,25;5;6\n',
    'a row of totals': 'A,1.5,-2,3\n007,0.25,5,6\nTotal,1.75,3,9\n',
    'totals under an id': 'id,file,label,x,y,z\n1,a,A,1.5,-2,3\n2,b,007,0.25,5,6\nTotal,,,1.75,3,9\n',
    spaces: 'A  1.5 -2 3\n007 0.25 5 6 \n',
    'empty columns': ',A,1.5,-2,3,\n,007,0.25,5,6,\n',
    'JSON by name': '{"A":[1.5,-2,3],"007":[0.25,5,6]}',
    'JSON Lines': '{"label":"A","vector":[1.5,-2,3]}\n{"label":"007","vector":[0.25,5,6]}\n',
    'JSON with the label last': '[{"vector":[1.5,-2,3],"label":"A"},{"vector":[0.25,5,6],"label":"007"}]',
  }),
)('a table with %s', async (_, content) => {
  const table = await parseVectors(encodeText(content));
  expect({ ...table, values: [...table.values] }).toMatchObject({
    count: 2,
    dimensions: 3,
    values,
    labels: ['A', '007'],
  });
});

test('keys, labels and groups are told apart by the header, and whole numbers may be labels', async () => {
  expect(await parseVectors(encodeText('file,label,group,v\na.jpg,1,s,0.5\nb.jpg,2,t,1\n'))).toMatchObject({
    keys: ['a.jpg', 'b.jpg'],
    labels: ['1', '2'],
    groups: ['s', 't'],
    dimensions: 1,
  });
  expect(await parseVectors(encodeText('0,1,2\n1,3,4\n'))).toMatchObject({
    labels: ['0', '1'],
    dimensions: 2,
  });
  const nameless = await parseVectors(encodeText('0.5 1 2\n1.5 3 4\n'));
  expect([nameless.labels, nameless.dimensions]).toEqual([undefined, 3]);
});

test.each([
  'id,file,x1,x2\n1,a.jpg,5,6\n2,b.jpg,7,8',
  'file,x1,x2,ID\na.jpg,5,6,1\nb.jpg,7,8,2',
  'Unnamed: 0,path,sample_id,x1,x2\n0,a.jpg,31,5,6\n1,b.jpg,32,7,8',
  'index,scan,x1,x2\n0,a.jpg,5,6\n1,b.jpg,7,8',
  'file,label,classId,x1,x2\na.jpg,cat,1,5,6\nb.jpg,dog,2,7,8',
  '[{"id":1,"file":"a.jpg","vector":[5,6]},{"id":2,"file":"b.jpg","vector":[7,8]}]',
])('an identifier is not a dimension, and a note says so: %j', async (content) => {
  const table = await parseVectors(encodeText(content));
  expect([table.keys, [...table.values]]).toEqual([
    ['a.jpg', 'b.jpg'],
    [5, 6, 7, 8],
  ]);
  expect(table.notes).toEqual([expect.stringMatching(/not part of the vectors/)]);
});

test.each([
  ['"1,234.5"', '"2,000"', '"1,234,567"'],
  ['"1,234.5"', '2000', '"12,34,567"'],
  ['"1.234,5"', '2.000', '1.234.567'],
  ['"1\u202f234,5"', '2\u202f000', '1 234 567'],
  ["1'234.5", "2'000", '1’234’567'],
])('thousands separators are read in any column: %s', async (...cells) => {
  const expected = [1234.5, 2000, 1234567];
  for (const column of [0, 1, 2]) {
    const rows = cells.map((cell, row) => [`${row}.jpg`, ...['1', '1', '1'].with(column, cell)].join());
    const table = await parseVectors(encodeText(['file,x,y,z', ...rows].join('\n')));
    expect([...table.values]).toEqual(expected.flatMap((value) => [1, 1, 1].with(column, value)));
  }
});

test('an NPY list may be long, hold any character, or hold bytes', async () => {
  const names = Array.from({ length: 30_000 }, (_, index) => `${index}${index % 2 ? '🐈' : ''}.jpg`);
  const codePoints = new Uint32Array(12 * names.length);
  names.forEach((name, index) =>
    codePoints.set(
      [...name].map((character) => character.codePointAt(0)!),
      12 * index,
    ),
  );
  expect(await readList(npy('<U12', names.length, codePoints))).toEqual(names);
  expect(await readList(npy('|S3', '2', encodeText('é\0abc')))).toEqual(['é', 'abc']);
  await expect(readList(npy('<U12', '3', codePoints.slice(0, 30)))).rejects.toThrow(
    /2 values for the shape 3/,
  );
});

test('NPY in either order, and lists', async () => {
  expect([...(await readVectorTable(npy('<f8', '2, 3', Float64Array.from(values)))).values]).toEqual(values);
  expect([
    ...(await parseVectors(npy('<i8', '2, 2', BigInt64Array.of(1n, 3n, 2n, 4n), true))).values,
  ]).toEqual([1, 2, 3, 4]);
  expect(await readList(npy('<i4', '2', Int32Array.of(7, 8)))).toEqual(['7', '8']);
  expect(await readList(encodeText('\ufeffa b.jpg\r\n\r\n"x, ""y"""\r\n'))).toEqual(['a b.jpg', 'x, "y"']);
});

test.each([
  [encodeText('A,1,2\nB,1,2\nC,1\n'), /Line 3 has 2 columns, but line 1 has 3/],
  [encodeText('A,1,2\n\nB,1,2,3\n'), /Line 3 has 4 columns/],
  [encodeText('A,1,2\nB,1,2,3\nC,1,2,3\n'), /Line 2 has 4 columns, but line 1 has 3/],
  [encodeText('A,1,2\nB,NaN,2\n'), /Line 2, column 2 holds "NaN"/],
  [encodeText('A,1,NaN\nB,1,2\n'), /Line 1, column 3 holds "NaN"/],
  [encodeText('A,1,oops\nB,1,2\nC,1,2\n'), /Line 1, column 3 holds "oops"/],
  [encodeText('A,1,\nB,1,2\n'), /Line 1, column 3 is empty|Line 2 has 3/],
  [encodeText('A,1,2\nB,,2\n'), /Line 2, column 2 is empty/],
  [encodeText('A,1,2\nB,1e60,2\n'), /Line 2, column 2/],
  [encodeText('A;1,234;2\nB;1;2\n'), /"1,234", whose comma may mark decimals or thousands/],
  [encodeText('file,x,y\na.jpg,1,5%\nb.jpg,2,6%\n'), /Line 2, column 3 holds "5%"/],
  [encodeText('A;1,5;2\nB;1.5;2\n'), /"1,5", whose comma may mark/],
  [encodeText('file,label\na.jpg,x\n'), /no row of numbers/],
  [npy('<f4', '2, 2', Float32Array.of(1, 2, NaN, 4)), /Row 2, column 1 holds "NaN"/],
  [npy('<f4', '2, 3', Float32Array.of(1, 2)), /holds 2 values for the shape 2 × 3/],
  [npy('<f4', '2', Float32Array.of(1, 2)), /two dimensions/],
  [npy('|O', '1, 1', Float32Array.of(1)), /float32/],
])('a wrong table is refused with the place and the cause (%#)', async (content, message) => {
  await expect(parseVectors(content)).rejects.toMatchObject({
    code: 'INVALID_TABLE',
    message: expect.stringMatching(message),
  });
});

test('any finite table comes back exactly', () => {
  const number = fc.float({ noNaN: true, noDefaultInfinity: true }).map((value) => value + 0);
  const rows = fc
    .integer({ min: 1, max: 6 })
    .chain((n) => fc.array(fc.array(number, { minLength: n, maxLength: n }), { minLength: 1 }));
  return fc.assert(
    fc.property(rows, fc.constantFrom(...',;\t '), fc.boolean(), async (vectors, separator, header) => {
      const lines = [
        ...(header ? [['key', ...vectors[0].map((_, i) => `f${i}`)]] : []),
        ...vectors.map((vector, i) => [`${i}.png`, ...vector]),
      ];
      const table = await parseVectors(encodeText(lines.map((cells) => cells.join(separator)).join('\n')));
      expect([[...table.values], table.keys]).toEqual([vectors.flat(), vectors.map((_, i) => `${i}.png`)]);
    }),
    { seed: 1, numRuns: 300 },
  );
});

test('any damage gives a sound table or an error with a cause', () => {
  const sound = npy('<f4', '2, 3', Float32Array.from(values));
  const damaged = fc
    .tuple(fc.nat(sound.length - 1), fc.nat(255), fc.nat(8))
    .map(([at, value, cut]) => sound.with(at, value).slice(0, sound.length - cut));
  const pieces = fc.array(fc.constantFrom('label', 'file', 'A', 'NaN', ...'0123.,,,;\t\n\n" []-e'), {
    maxLength: 40,
  });
  return fc.assert(
    fc.property(
      fc.oneof(
        damaged,
        pieces.map((parts) => encodeText(parts.join(''))),
        fc.json().map(encodeText),
      ),
      async (content) => {
        const outcome = await parseVectors(content).then(
          ({ values, count, dimensions }) =>
            values.length > 0 && values.length === count * dimensions && values.every(Number.isFinite),
          (error) => error.name === 'KolmoError' || error,
        );
        expect(outcome).toBe(true);
      },
    ),
    { seed: 1, numRuns: 2000 },
  );
});

test('rows are matched to keys, and two rows for one key are refused', async () => {
  const table = await parseVectors(encodeText('file,x,y\nA.JPG,1,2\nb.jpg,3,4\nc.jpg,5,6\n'));
  expect(await matchVectorRows(table, table.keys!, ['a.jpg', 'x/b.jpg', 'y/b.jpg'])).toEqual({
    rowByKey: new Map([['a.jpg', 0]]),
    ambiguous: [{ line: 3, file: 'b.jpg', candidates: ['x/b.jpg', 'y/b.jpg'] }],
    unknown: [{ line: 4, file: 'c.jpg' }],
  });
  await expect(matchVectorRows(table, ['a.jpg', 'b.jpg', './a.jpg'], ['a.jpg'])).rejects.toThrow(
    'Lines 2 and 4 both give a vector for "a.jpg".',
  );
});
