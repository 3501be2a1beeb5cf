import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { families, createTestDirectory, kolmo, kolmoJson, picture } from './kolmo.js';

const pictures = families(3, 4);
const names = Object.keys(pictures);
const directory = createTestDirectory({ ...pictures, 'f0/broken.jpg': 'no image' });
const file = (content, name = 'table.csv') => join(createTestDirectory({ [name]: content }), name);
const lines = (rows) => file(rows.join('\n'));
const figures = ({ measures }) => measures.map(({ measure, metrics }) => ({ measure, metrics }));

function npy(rows: number[][]) {
  const header =
    `{'descr': '<f4', 'fortran_order': False, 'shape': (${rows.length}, ${rows[0].length}), }`.padEnd(117);
  const start = Buffer.from(`\x93NUMPY\x01\x00\x76\x00${header}\n`, 'latin1');
  return file(Buffer.concat([start, Buffer.from(Float32Array.from(rows.flat()).buffer)]), 'vectors.npy');
}

test('a small folder works with no option, and agrees with kolmo search', async () => {
  const report = await kolmoJson(['eval', directory]);
  expect(report).toMatchObject({
    images: 12,
    classes: 3,
    queries: 12,
    skipped: [{ path: 'f0/broken.jpg', reason: expect.any(String) }],
    comparisons: [],
    measures: [
      {
        measure: 'auto',
        precision: { 4: 0.75, 8: 0.375 },
        map: 1,
        seconds: expect.any(Number),
        exact: false,
      },
    ],
  });
  const { stdout } = await kolmo([
    'eval',
    directory,
    '--format',
    'trec',
    '--query-list',
    lines(['f1/2.ppm']),
  ]);
  const { results } = await kolmoJson(['search', join(directory, 'f1/2.ppm'), directory]);
  const found = results.map(({ path }) => path).filter((path) => path !== 'f1/2.ppm');
  expect(
    stdout
      .trim()
      .split('\n')
      .map((line) => line.split(' ')[2]),
  ).toEqual(found);
});

test('renamed files with a label file give the figures of class folders', async () => {
  const flat = createTestDirectory(
    Object.fromEntries(names.map((name, i) => [`${99 - i}.ppm`, pictures[name]])),
  );
  const labels = lines([
    'Image;Class',
    ...names.map((name, i) => `${99 - i}.ppm;${name.split('/')[0]}`),
    'gone.ppm;f0',
  ]);
  const options = [
    '--measure',
    'random:seed=1|2',
    '--measure',
    'context',
    '--queries',
    '7',
    '--seed',
    '3',
    '-k',
    '3',
  ];
  const [byFolder, byFile] = await Promise.all([
    kolmoJson(['eval', directory, ...options]),
    kolmoJson(['eval', flat, '--labels', labels, ...options]),
  ]);
  expect(byFile.measures.map(({ measure }) => measure)).toEqual([
    'random:seed=1',
    'random:seed=2',
    'context',
  ]);
  expect([figures(byFile), byFile.comparisons]).toEqual([figures(byFolder), byFolder.comparisons]);
  expect(byFile.comparisons).toHaveLength(6);
  expect(byFile.unusedRows).toEqual([{ file: labels, line: 14, reason: 'no image is called "gone.ppm"' }]);
});

test("an image's tiles form a class, unless they are excluded", async () => {
  const whole = createTestDirectory({ 'a.ppm': picture(0, 0), 'b.ppm': picture(1, 0) });
  expect(await kolmoJson(['eval', whole, '--tiles', '2x2', '-k', '3'])).toMatchObject({
    images: 8,
    classes: 2,
    measures: [{ precision: { 3: 1 } }],
  });
  const apart = await kolmoJson(['eval', directory, '--tiles', '2x1', '--exclude-group', '-k', '6']);
  expect(apart).toMatchObject({ images: 24, classes: 3 });
  expect(apart.chance['P@6']).toBeCloseTo(6 / 22, 12);
});

test('query groups, qrels and splits', async () => {
  const groups = lines(['file,group,query', 'f0/0.ppm,x,yes', 'f0/1.ppm,x,no', 'f0/2.ppm,x,']);
  const qrels = lines(['f0/0.ppm 0 f0/1.ppm 2', 'f0/0.ppm 0 f1/1.ppm 1']);
  const run = (...options) => kolmoJson(['eval', directory, '-k', '3', ...options]);
  expect(await run('--groups', groups)).toMatchObject({
    queries: 1,
    gallery: 12,
    measures: [{ precision: { 3: 2 / 3 } }],
  });
  expect((await run('--qrels', qrels, '--min-grade', '2')).measures[0].metrics['R@3'].mean).toBe(1);
  expect(await run('--split', '0.25')).toMatchObject({
    queries: 3,
    gallery: 9,
    measures: [{ precision: { 3: 1 } }],
  });
});

test('vectors give the same figures from a table, from NPY and beside a folder', async () => {
  const vectors = names.map((_, i) => [Math.floor(i / 4) + Math.sin(i), Math.cos(3 * i)]);
  const classes = names.map((name) => name.split('/')[0]);
  const keyed = lines(names.map((name, i) => [name, ...vectors[i]].join()).reverse());
  const reports = await Promise.all(
    [
      [lines(classes.map((label, i) => [label, ...vectors[i]].join()))],
      [keyed],
      [npy(vectors), '--labels', lines(classes)],
      [npy(vectors), '--labels', lines(['file,label', ...names.map((name, i) => `${name},${classes[i]}`)])],
      [directory, '--vectors', keyed, '--measure', 'vector'],
    ].map((input) => kolmoJson(['eval', ...input])),
  );
  const [first, ...others] = reports.map(({ measures }) => measures[0]);
  expect(first.measure).toBe('vector');
  expect(first.map).toBeLessThan(0.9);
  for (const other of others) expect(other.map).toBeCloseTo(first.map, 12);
});

test('--out writes every report, and the same LaTeX and SVG twice', async () => {
  const [first, second] = [createTestDirectory(), join(createTestDirectory(), 'new')];
  for (const out of [first, second]) {
    const { stdout } = await kolmo([
      'eval',
      directory,
      '--measure',
      'context',
      '--measure',
      'random:seed=2',
      '--out',
      out,
    ]);
    expect(stdout).toMatch(/^12 images in 3 classes; 12 queries; query excluded/);
  }
  expect(readdirSync(first)).toEqual(
    expect.arrayContaining([
      'context.run',
      'random_seed=2.run',
      'qrels.txt',
      'report.json',
      'results.csv',
      'results.md',
    ]),
  );
  for (const name of ['results.tex', 'precision-recall.svg'])
    expect(readFileSync(join(second, name))).toEqual(readFileSync(join(first, name)));
});

test.each([
  [
    'a ragged row',
    () => [lines(['a,1,2', 'a,1,2', 'b,1'])],
    1,
    /table\.csv: Line 3 has 2 columns, but line 1 has 3/,
  ],
  ['a NaN', () => [lines(['a,1,2', 'b,1,NaN'])], 1, /Line 2, column 3 holds "NaN"/],
  ['one class', () => [lines(['a,1,2', 'a,1,3'])], 1, /only one class, "a"/],
  ['a cut-off that is too large', () => [directory, '-k', '50'], 1, /cut-off 50 .* 12 images/],
  ['a folder with no classes', () => [join(directory, 'f1')], 1, /sub-folder for each class/],
  [
    'a label file for other images',
    () => [directory, '--labels', lines(['x.jpg,a'])],
    1,
    /no row matches an image/,
  ],
  ['a missing path', () => [join(directory, 'gone')], 1, /gone/],
  ['an unknown option', () => [directory, '--measure', 'gzip:jion=h'], 2, /no option "jion"/],
  ['a picture measure on a table', () => [lines(['a,1']), '--measure', 'context'], 2, /needs a folder/],
  ['a vector measure with no vectors', () => [directory, '--measure', 'vector'], 2, /--vectors/],
])('%s is named as the cause', async (_, input, status, message) => {
  expect(await kolmo(['eval', ...input()])).toEqual({
    status,
    stdout: '',
    stderr: expect.stringMatching(message),
  });
});
