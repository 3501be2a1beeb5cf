import { globSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { tiff } from '../../../packages/imaging/test/images.js';
import { families, createTestDirectory, kolmoJson } from './kolmo.js';

test.each([
  ['is kept if no file decodes differently', {}, 0],
  ['is rebuilt if the directory has a TIFF', { 'a.tif': tiff(2, 1, Int16Array.of(-5, 5)) }, 4],
])('a cache from decoder version 1 %s', async (_, extraFiles, expectedCount) => {
  const [directory, cache] = [
    createTestDirectory({ ...families(1, 3), ...extraFiles }),
    createTestDirectory(),
  ];
  const countDecoded = async () =>
    (await kolmoJson(['search', join(directory, 'f0/0.ppm'), directory], { KOLMO_CACHE_DIR: cache })).decoded;
  await countDecoded();
  // Version 1 wrote no version file.
  rmSync(globSync(join(cache, '*/*/decoder-*'))[0]);
  expect(await countDecoded()).toBe(expectedCount);
  expect(await countDecoded()).toBe(0);
});
