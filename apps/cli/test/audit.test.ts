import sharp from 'sharp';
import { drawShapes } from '../../../packages/distance/test/support/shapes.js';
import { createTestDirectory, kolmo, kolmoJson } from './kolmo.js';

test('audit reports every image, and its table only the flagged ones', async () => {
  const frames = await Promise.all(Array.from({ length: 12 }, (_, seed) => drawShapes(seed, 160, 120)));
  const dir = createTestDirectory({
    ...Object.fromEntries(frames.slice(2).map((file, index) => [`${index}.png`, file])),
    'spoiled/blurred.png': await sharp(frames[0]).blur(2.5).toBuffer(),
    'spoiled/dark.png': await sharp(frames[1]).linear(0.2, 0).toBuffer(),
    'broken.jpg': 'no image',
  });
  const { images, skipped } = await kolmoJson(['audit', dir]);
  expect([images.length, skipped.length]).toEqual([12, 1]);
  expect(images.filter(({ issues }: any) => issues.length > 0)).toMatchObject([
    { path: 'spoiled/blurred.png', issues: ['BLURRY'], outlierScore: expect.any(Number) },
    { path: 'spoiled/dark.png', issues: ['DARK'] },
  ]);
  const { stdout } = await kolmo(['audit', dir]);
  expect(stdout).toMatch(/blurry.* spoiled\/blurred.png\ndark.* spoiled\/dark.png\n$/);
});
