import { seededRandom } from '@kolmo/distance';
import { bootstrap } from '../src/significance/bootstrap.js';
import { randomisationTest } from '../src/significance/randomisation.js';
import { holm } from '../src/significance/holm.js';
import { mcnemar } from '../src/significance/mcnemar.js';
import { rankSample, rankTest } from '../src/significance/rank-test.js';

test("McNemar's test gives the paper's worked value", () => {
  expect(mcnemar(2358, 4572).z).toBeCloseTo(26.58, 2);
  expect(mcnemar(0, 0)).toMatchObject({ z: 0, p: 1 });
});

test("the rank test gives the thesis's worked value", () => {
  const { p, chanceRank, z } = rankTest(Array(14).fill({ meanRank: 665.5, relevant: 1, candidates: 999 }));
  expect(chanceRank).toBe(500);
  expect(z).toBeGreaterThan(0);
  expect(p).toBeCloseTo(0.032, 3);
});

test('the rank test has unit variance with several relevant images', () => {
  const squares = [];
  for (let a = 1; a <= 7; a++)
    for (let b = a + 1; b <= 7; b++) squares.push(rankTest([rankSample([a, b], 2, 7, 7)]).z ** 2);
  expect(squares.reduce((x, y) => x + y) / squares.length).toBeCloseTo(1, 12);
  expect(rankSample([1], 2, 3, 9).meanRank).toBe((1 + 6.5) / 2);
});

test("Holm's correction steps down and keeps the order", () => {
  expect(holm([0.04, 0.01, 0.03, 0.005, 0.9]).map((p) => +p.toFixed(6))).toEqual([
    0.09, 0.04, 0.09, 0.025, 0.9,
  ]);
});

describe('the randomisation test', () => {
  test("gives Fisher's value for Darwin's maize", async () => {
    const differences = [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48];
    expect(Math.abs((await randomisationTest(differences, 1)) - 1726 / 32768)).toBeLessThan(0.007);
  });

  test('is exact on few queries, and counts sums that differ only by rounding', async () => {
    expect(await randomisationTest([0.1, 0.2, 0, 0.3, 0.7, 0.1], 1)).toBe(2 / 32);
    expect(await randomisationTest([0.15 - 0.1, 0.05, 0.9 - 0.95], 1)).toBe(1);
    expect(await randomisationTest([0, 0], 1)).toBe(1);
  });

  test('rejects a true null at about its nominal rate, and finds a real effect', async () => {
    const random = seededRandom(7);
    const rejected = async (shift, trials) => {
      let count = 0;
      for (let trial = 0; trial < trials; trial++) {
        const differences = Array.from({ length: 50 }, () => random() ** 2 - random() ** 2 + shift);
        if ((await randomisationTest(differences, trial)) <= 0.05) count++;
      }
      return count / trials;
    };
    expect(Math.abs((await rejected(0, 600)) - 0.05)).toBeLessThan(0.02);
    expect(await rejected(0.25, 30)).toBeGreaterThan(0.85);
  });
});

test('the bootstrap interval is as wide as the standard error says', async () => {
  const random = seededRandom(3);
  const [uniform, flat] = await bootstrap([Array.from({ length: 400 }, random), Array(400).fill(0.5)], 1);
  expect((uniform.high - uniform.low) / ((2 * 1.96) / Math.sqrt(12 * 400))).toBeCloseTo(1, 0.7);
  expect(uniform.low < uniform.mean && uniform.mean < uniform.high).toBe(true);
  expect(flat).toEqual({ mean: 0.5, low: 0.5, high: 0.5 });
});
