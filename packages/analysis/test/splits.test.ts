import * as fc from 'fast-check';
import { assignSplits, findLeaks } from '../src/splits/assign.js';

const createImages = (classSizes: number[]) =>
  classSizes
    .flatMap((size, label) => Array<string[]>(size).fill([`class ${label}`]))
    .map((labels, id) => ({ id, hash: `content ${id}`, labels }));

const classSizes = fc.array(fc.integer({ min: 1, max: 40 }), { minLength: 1, maxLength: 8 });
const ratioLists = fc.array(fc.integer({ min: 1, max: 8 }), { minLength: 2, maxLength: 4 });

test('each class is divided by the ratios to within one image', async () => {
  const property = fc.property(classSizes, ratioLists, fc.nat(), (sizes, ratios, seed) => {
    const total = ratios.reduce((sum, ratio) => sum + ratio);
    assignSplits(createImages(sizes), [], { ratios, seed }).forEach((members, split) =>
      sizes.forEach((size, label) => {
        const count = members.filter(({ labels }) => labels[0] === `class ${label}`).length;
        expect(Math.abs(count - (size * ratios[split]) / total)).toBeLessThanOrEqual(1.5);
      }),
    );
  });
  await fc.assert(property, { seed: 1, numRuns: 100 });
});

test('every image is in one split with its related images, whatever their order', async () => {
  const property = fc.property(
    classSizes,
    ratioLists,
    fc.array(fc.array(fc.nat(), { maxLength: 4 })),
    (sizes, ratios, groups) => {
      const images = createImages(sizes);
      const relatedIds = groups.map((ids) => ids.map((id) => id % images.length));
      const splits = assignSplits(images, relatedIds, { ratios });
      expect(splits.flat().sort((a, b) => a.id - b.id)).toEqual(images);
      for (const ids of relatedIds)
        expect(
          new Set(ids.map((id) => splits.findIndex((members) => members.includes(images[id])))).size,
        ).toBeLessThan(2);
      expect(assignSplits(images.toReversed(), relatedIds, { ratios })).toEqual(splits);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 50 });
});

test('another seed gives another split, and wrong ratios are refused', () => {
  const split = (seed: number, ratios = [1, 1]) => assignSplits(createImages([30]), [], { ratios, seed });
  expect(split(1)).not.toEqual(split(2));
  for (const ratios of [[1], [1, 0], [1, NaN]]) expect(() => split(1, ratios)).toThrow(/positive ratios/);
});

test('a leak is a set of equal or related images on several sides', () => {
  const images = ['a', 'a', 'b', 'c', 'd', 'd', 'e'].map((hash, id) => ({ id, hash }));
  const sides = ['train', 'test', 'train', 'test', 'train', 'train', undefined];
  const leaks = findLeaks(
    images,
    [
      [2, 6],
      [6, 3],
    ],
    ({ id }) => sides[id],
  );
  expect(leaks.map((members) => members.map(({ id }) => id))).toEqual([
    [0, 1],
    [2, 3],
  ]);
});
