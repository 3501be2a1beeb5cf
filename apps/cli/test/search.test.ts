import { execFileSync } from 'node:child_process';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { measures } from '@kolmo/distance';
import { BIN, families, createTestDirectory, kolmo, kolmoJson, picture } from './kolmo.js';

const dir = createTestDirectory({
  ...families(3, 5),
  'cut.ppm': picture(0, 0).subarray(0, 99),
  'README.txt': 'Stripes',
});
const outside = createTestDirectory({ 'copy.ppm': picture(1, 0), 'text.jpg': 'text' });
const [query, copy] = [join(dir, 'f1/0.ppm'), join(outside, 'copy.ppm')];
const paths = ({ results }) => results.map(({ path }) => path);

test('a query inside the folder finds its family, and not itself', async () => {
  const before = readdirSync(dir, { recursive: true });
  const answer = await kolmoJson(['search', query, dir, '-k', '4']);
  expect(paths(answer).sort()).toEqual(['f1/1.ppm', 'f1/2.ppm', 'f1/3.ppm', 'f1/4.ppm']);
  expect(answer.skipped).toEqual([{ path: 'cut.ppm', reason: expect.stringMatching(/cut short/) }]);
  expect(readdirSync(dir, { recursive: true })).toEqual(before);
});

test.each(['context', 'gzip:size=24'])(
  'under %s, search and distance agree, and a copy comes first',
  async (measure) => {
    const answer = await kolmoJson(['search', copy, dir, '--measure', measure, '--exact']);
    expect(answer).toMatchObject({ exact: true, results: { length: 15, 0: { path: 'f1/0.ppm' } } });
    const { path, distance } = answer.results[6];
    expect((await kolmoJson(['distance', copy, join(dir, path), '--measure', measure])).distance).toBe(
      distance,
    );
    const near = await kolmoJson([
      'search',
      copy,
      dir,
      '--measure',
      measure,
      '--max-distance',
      String(distance),
    ]);
    expect(near.results).toEqual(answer.results.slice(0, 7));
  },
);

test('view options reach both commands, and have a cache of their own', async () => {
  const view = ['--working-size', '32', '--patches', '--window', '-5:100'];
  const { results, decoded } = await kolmoJson(['search', query, dir, ...view]);
  const pair = ['distance', query, join(dir, results[0].path)];
  expect(decoded).toBe(16);
  expect((await kolmoJson([...pair, ...view])).distance).toBe(results[0].distance);
  expect((await kolmoJson(pair)).distance).not.toBe(results[0].distance);
});

test('a table goes to standard output, with control characters spelt out; the rest to standard error', async () => {
  const odd = createTestDirectory({ 'a\x1b[2J\n.ppm': picture(1, 0), 'empty.png': '' });
  expect(await kolmo(['search', copy, odd])).toEqual({
    status: 0,
    stdout: '#  score  verdict  distance  path\n1   1.00  copy       0.0000  a\\x1b[2J\\x0a.ppm\n',
    stderr: expect.stringMatching(/^Skipped 1 file:\n {2}empty.png: The file is empty.*\n$/),
  });
});

test('if every match is weak, the keypoints measure is suggested', async () => {
  const unrelated = join(createTestDirectory({ 'unrelated.ppm': picture(9, 0) }), 'unrelated.ppm');
  const { stderr } = await kolmo(['search', unrelated, dir]);
  expect(stderr).toMatch(/Every match is weak\.\n.*--measure keypoints/);
});

test('an empty folder has no results', async () => {
  expect(await kolmoJson(['search', copy, createTestDirectory()])).toMatchObject({
    results: [],
    skipped: [],
  });
});

test('each of several named sets has its own table, and an unknown set is a usage error', async () => {
  const images = createTestDirectory(families(1, 3));
  const tables = createTestDirectory({
    'a.csv': 'file,x\nf0/0.ppm,0\nf0/1.ppm,1\nf0/2.ppm,2\n',
    'b.csv': 'file,x,y\nf0/0.ppm,0,0\nf0/1.ppm,0,9\nf0/2.ppm,0,1\n',
  });
  const command = ['search', join(images, 'f0/0.ppm'), images];
  const sets = ['--vectors', `a=${join(tables, 'a.csv')}`, '--vectors', `b=${join(tables, 'b.csv')}`];
  expect(paths(await kolmoJson([...command, ...sets]))).toEqual(['f0/1.ppm', 'f0/2.ppm']);
  expect(paths(await kolmoJson([...command, ...sets, '--measure', 'vector:set=b']))).toEqual([
    'f0/2.ppm',
    'f0/1.ppm',
  ]);
  expect(await kolmo([...command, ...sets, '--measure', 'auto:with=c'])).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--vectors c=FILE'),
  });
});

test('vectors rank by the table, for a query inside or outside the folder', async () => {
  const table = 'file,x,y\nf1/0.ppm,0,0\nf2\\1.ppm,3,4\nf0/2.ppm,6,8\ncopy.ppm,6,9\n';
  const vectors = ['--vectors', join(createTestDirectory({ 'v.csv': table }), 'v.csv')];
  expect((await kolmoJson(['search', query, dir, ...vectors])).results).toMatchObject([
    { path: 'f2/1.ppm', distance: 5 },
    { path: 'f0/2.ppm', distance: 10 },
  ]);
  expect(paths(await kolmoJson(['search', copy, dir, ...vectors]))).toEqual([
    'f0/2.ppm',
    'f2/1.ppm',
    'f1/0.ppm',
  ]);
  expect(
    (await kolmo(['distance', query, copy, ...vectors, '--measure', 'vector:metric=cityblock'])).stdout,
  ).toBe('15\n');
  for (const command of [
    ['distance', join(dir, 'f0/0.ppm'), copy],
    ['search', join(dir, 'f0/0.ppm'), dir],
  ]) {
    expect(await kolmo([...command, ...vectors])).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(/NO_VECTOR|NO_FEATURE/),
    });
  }
  const namesake = join(createTestDirectory({ 'f1/0.ppm': picture(2, 2) }), 'f1/0.ppm');
  expect((await kolmo(['search', namesake, dir, ...vectors])).stderr).toMatch(/NO_VECTOR/);
});

test.each([
  [2, /Usage/, []],
  [2, /unknown command/, ['find']],
  [2, /missing required argument/, ['search', query]],
  [2, /cannot be used with option '--exact/, ['search', query, '--collection', 'a', '--exact']],
  [2, /need '--collection/, ['search', query, dir, '--key', 'a']],
  [2, /whole number from 1/, ['search', query, dir, '-k', '0']],
  [2, /no measure "gzap".*gzip/, ['search', query, dir, '--measure', 'gzap']],
  [2, /option "size"/, ['distance', query, copy, '--measure', 'gzip:size=huge']],
  [2, /the lower first/, ['distance', query, copy, '--window', '9:1']],
  [2, /from 16 to 1024/, ['distance', query, copy, '--working-size', '2']],
  [2, /--vectors FILE/, ['search', query, dir, '--measure', 'vector']],
  [1, /absent.*no such file.*UNREADABLE_FOLDER/, ['search', query, join(dir, 'absent')]],
  [1, /absent.*no such file.*UNREADABLE_FILE/, ['search', join(dir, 'absent'), dir]],
  [1, /text.jpg.*not an image.*INVALID_IMAGE/, ['distance', query, join(outside, 'text.jpg')]],
])('exit status %i with %s', async (status, cause, args) => {
  expect(await kolmo(args)).toEqual({ status, stdout: '', stderr: expect.stringMatching(cause) });
});

test('help and the list of measures come from the registry', async () => {
  const [help, list] = [await kolmo(['search', '--help']), await kolmo(['measures'])];
  expect([help.status, list.status]).toEqual([0, 0]);
  for (const { name, options } of measures) {
    expect(help.stdout).toContain(name);
    for (const term of [name, ...Object.keys(options)])
      expect(list.stdout).toMatch(new RegExp(`^ +${term} `, 'm'));
  }
});

test('--like and --unlike steer a search, and their files stay out of it', async () => {
  const found = async (...more: string[]) => paths(await kolmoJson(['search', query, dir, ...more]));
  const family = (path: string) => path.split('/')[0];
  const liked = await found('--like', join(dir, 'f2/0.ppm'), '-k', '8');
  expect(liked.sort()).toEqual([1, 2].flatMap((kind) => [1, 2, 3, 4].map((one) => `f${kind}/${one}.ppm`)));
  const next = (await found())[4];
  const unliked = await found('--unlike', join(dir, next));
  expect(unliked).not.toContain(next);
  expect(family(unliked[4])).not.toBe(family(next));
  const refused = await kolmo(['search', query, dir, '--unlike', copy, '--measure', 'context']);
  expect(refused).toMatchObject({ status: 2, stderr: expect.stringContaining('auto') });
});

test('--region searches by a part of the query, which stays out of its own results', async () => {
  const search = (region: string) => ['search', query, dir, '--measure', 'context', '--region', region];
  const whole = await kolmoJson(['search', query, dir, '--measure', 'context']);
  expect((await kolmoJson(search('0,0,1,1'))).results).toEqual(whole.results);
  const half = await kolmoJson(search('0,0,0.5,1'));
  expect(half.results).toHaveLength(14);
  expect(half.results).not.toEqual(whole.results);
  expect(await kolmo(search('10,10,50,50'))).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('0 to 1'),
  });
});

(process.platform === 'linux' ? test : test.skip)('it searches in an address space of 16 GB', async () => {
  const args = ['search', copy, dir, '--json'];
  const env = { KOLMO_CACHE_DIR: createTestDirectory() };
  const limited = execFileSync(
    'sh',
    ['-c', 'ulimit -v 16777216; exec "$@"', 'sh', process.execPath, BIN, ...args],
    { env },
  );
  expect(JSON.parse(limited.toString()).results).toEqual((await kolmoJson(args)).results);
});
