import { join } from 'node:path';
import sharp from 'sharp';
import { drawShapes } from '../../../packages/distance/test/support/shapes.js';
import { createTestDirectory, kolmoJson } from './kolmo.js';

test('search prints the alignment, and eval scores the verified matches', async () => {
  const files: Record<string, Buffer> = {};
  for (const seed of [1, 2, 3]) {
    files[`${seed}/whole.png`] = await drawShapes(seed);
    files[`${seed}/part.png`] = await sharp(files[`${seed}/whole.png`])
      .extract({ left: 160, top: 0, width: 160, height: 120 })
      .toBuffer();
  }
  const dir = createTestDirectory(files);
  const { results } = await kolmoJson(['search', join(dir, '2/part.png'), dir, '--measure', 'keypoints']);
  expect(results.map(({ path }: any) => path)).toEqual(['2/whole.png']);
  expect(Math.min(...results[0].alignment.polygon.map(({ x }: any) => x))).toBeCloseTo(0.5);
  expect((await kolmoJson(['eval', dir, '--measure', 'keypoints'])).measures[0].map).toBe(1);
});
