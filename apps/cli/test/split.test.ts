import sharp from 'sharp';
import { drawShapes } from '../../../packages/distance/test/support/shapes.js';
import { families, createTestDirectory, kolmo, kolmoJson } from './kolmo.js';

test('split keeps a copy with its original, and --check finds one across folders', async () => {
  const photos = await Promise.all(Array.from({ length: 7 }, (_, seed) => drawShapes(seed, 160, 120)));
  const dir = createTestDirectory({
    ...Object.fromEntries(photos.map((file, seed) => [`${seed < 4 ? 'a' : 'b'}/${seed}.png`, file])),
    'b/copy.jpg': await sharp(photos[0]).resize(120).jpeg().toBuffer(),
  });
  const { splits } = await kolmoJson(['split', dir, '--ratios', '0.5,0.5']);
  expect(splits.map((paths: string[]) => paths.map((path) => path[0]).join(''))).toEqual(['aabb', 'aabb']);
  expect(splits.find((paths: string[]) => paths.includes('a/0.png'))).toContain('b/copy.jpg');
  const { status, stdout } = await kolmo(['split', dir, '--check', '--json']);
  expect([status, JSON.parse(stdout)]).toEqual([1, { leaks: [['a/0.png', 'b/copy.jpg']] }]);
});

test('pick takes one image of each kind first, and eval --min gates on a score', async () => {
  const dir = createTestDirectory(families(3, 6));
  const { paths } = await kolmoJson(['pick', dir, '-n', '3']);
  expect(new Set(paths.map((path: string) => path.split('/')[0])).size).toBe(3);
  const evaluate = (minimum: string) =>
    kolmo(['eval', dir, '--measure', 'auto', '--measure', 'random', '--min', minimum]);
  expect((await evaluate('mAP=0.1')).status).toBe(0);
  const { status, stderr } = await evaluate('map=0.8');
  expect([status, stderr]).toEqual([
    1,
    expect.stringMatching(/^random has \w+ 0\.\d+, below the minimum of 0\.8/m),
  ]);
  expect((await evaluate('accuracyy=0.8')).status).toBe(2);
});
