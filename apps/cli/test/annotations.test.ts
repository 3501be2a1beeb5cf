import { join } from 'node:path';
import { multiPageTiff } from '../../../packages/imaging/test/containers.js';
import { scene } from '../../../packages/imaging/test/images.js';
import { createTestDirectory, kolmo, kolmoJson } from './kolmo.js';

const createStack = (seed: number) =>
  multiPageTiff(
    24,
    24,
    [0, 1].map((offset) => scene(24, 24, seed).data.map((level) => level + offset)),
    { 262: 2 },
  );
const root = createTestDirectory({
  'images/a.tif': createStack(1),
  'images/b.tif': createStack(2),
  'labels/train/a.txt': '0 0.5 0.5 1 1',
  'labels/train/b.txt': '1 0.5 0.5 1 1',
  'labels/classes.txt': 'cat\ndog\n',
  'data.yaml': 'names: [cat, dog]',
});

test.each(['data.yaml', 'labels/classes.txt', 'labels/train'])(
  'eval labels the pages of stacks from the YOLO data set at %s',
  async (path) => {
    const { status, stdout, stderr } = await kolmo([
      'eval',
      join(root, 'images'),
      '--pages',
      '--labels',
      join(root, path),
      '--min',
      'map=1',
      '--json',
    ]);
    expect([status, stderr]).toEqual([0, expect.stringContaining('Read YOLO for 2 images')]);
    expect(stdout).toMatch(/"cat"[^]*"dog"/);
  },
);

test('search takes a page as its example', async () => {
  const { results } = await kolmoJson([
    'search',
    join(root, 'images/b.tif#page=2'),
    join(root, 'images'),
    '--pages',
  ]);
  expect(results.map(({ path }) => path)).toEqual(['b.tif#page=1', expect.any(String), expect.any(String)]);
});
