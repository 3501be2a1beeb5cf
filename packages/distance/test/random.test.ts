import { createHash } from 'node:crypto';
import { parseMeasure, type IdentityFeature } from '../src/index.js';
import { table } from './support/scenes.js';

const COUNT = 300;

function randomTable(spec: string) {
  const measure = parseMeasure(spec);
  const hashes = Array.from({ length: COUNT }, (_, image) =>
    createHash('sha256').update(`${image}`).digest('hex'),
  );
  return table(measure, hashes.map((measure.feature as IdentityFeature).extract));
}

test('random is uniform, and scores chance on images sorted by class', async () => {
  const distances = await randomTable('random');
  const classOf = (image: number) => Math.floor(image / 30);
  const hits = distances.flatMap((row, query) =>
    [...row.keys()]
      .sort((a, b) => row[a] - row[b])
      .slice(0, 20)
      .filter((image) => classOf(image) === classOf(query)),
  );
  expect(Math.abs(hits.length / (20 * COUNT) - 0.1)).toBeLessThan(0.02);
  expect(distances.flat().filter((distance) => distance < 0.25).length / COUNT ** 2).toBeCloseTo(0.25, 2);
});

test('random repeats with its seed, and changes with it', async () => {
  const [[first], [again], [other]] = await Promise.all(
    ['random', 'random:seed=0', 'random:seed=1'].map(randomTable),
  );
  expect(again).toEqual(first);
  expect(other.filter((distance) => first.includes(distance))).toEqual([]);
});
