import * as fc from 'fast-check';
import { pairDistance, parseMeasure, seededRandom } from '../src/index.js';
import { seeds, vectorFeatures, vectorTable } from './support/scenes.js';

const { abs, min, max, hypot, fround, floor, sqrt } = Math;

type Twin = (x: number[], y: number[], all: number[][]) => number;

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const gaps = (x: number[], y: number[]) => x.map((value, at) => abs(value - y[at]));
const norm = (values: number[], p: number) => sum(values.map((value) => value ** p)) ** (1 / p);
const powerMean = (values: number[], p: number) => norm(values, p) / values.length ** (1 / p);

function vectors(seed: number, count: number, length: number, draw = (share: number) => 8 * share - 3) {
  const random = seededRandom(seed);
  return Array.from({ length: count }, () => Array.from({ length }, () => fround(draw(random()))));
}

async function expectTwin(options: string, all: number[][], twin: Twin) {
  const distances = await vectorTable(`vector:${options}`, all);
  const errors = all.flatMap((x, query) =>
    all.map((y, row) => {
      const expected = twin(x, y, all);
      return abs(distances[query][row] - expected) / (expected || 1);
    }),
  );
  expect(max(...errors)).toBeLessThan(1e-4);
}

function forCollections(check: (seed: number, count: number, length: number) => Promise<void>) {
  const property = fc.property(seeds, fc.integer({ min: 1, max: 9 }), fc.integer({ min: 1, max: 70 }), check);
  return fc.assert(property, { seed: 6, numRuns: 12 });
}

const geometric: [string, Twin][] = [
  ['metric=euclidean', (x, y) => hypot(...gaps(x, y))],
  ['metric=cityblock', (x, y) => sum(gaps(x, y))],
  ['metric=chebyshev', (x, y) => max(...gaps(x, y))],
  ['metric=minkowski', (x, y) => norm(gaps(x, y), 3)],
  ['metric=minkowski,p=0.1', (x, y) => norm(gaps(x, y), 0.1)],
  ['metric=minkowski,p=7.5', (x, y) => norm(gaps(x, y), 7.5)],
  [
    'metric=cosine',
    (x, y) => (x === y ? 0 : 1 - sum(x.map((value, at) => value * y[at])) / (hypot(...x) * hypot(...y))),
  ],
];

describe.each(geometric)('%s', (options, twin) => {
  test('matches its textbook twin', () =>
    forCollections((seed, count, length) => expectTwin(options, vectors(seed, count, length), twin)));

  test.each([1e-25, 1e25])('and does so for values near %d', (scale) =>
    expectTwin(
      options,
      vectors(1, 4, 20, (share) => scale * share),
      twin,
    ),
  );
});

test('under cosine a vector of zeros is at right angles to all others', async () => {
  const [fromZeros] = await vectorTable('vector:metric=cosine', [
    [0, 0],
    [3, 4],
  ]);
  expect(fromZeros).toEqual([0, expect.closeTo(1, 6)]);
});

/** |Rᵢ| / N by a range search, as the paper defines it. */
function masses(x: number[], y: number[], all: number[][], sigma = 0): number[] {
  return x.map((_, at) => {
    const column = all.map((vector) => vector[at]);
    const mean = sum(column) / all.length;
    const margin = sigma && sigma * sqrt(sum(column.map((value) => (value - mean) ** 2)) / all.length);
    const [low, high] = [min(x[at], y[at]) - margin, max(x[at], y[at]) + margin];
    return column.filter((value) => value >= low && value <= high).length / all.length;
  });
}

describe('m_p', () => {
  test.each([0.5, 1, 2, 3.3])('with a bin for each value, p=%d counts exactly, ties included', (p) =>
    forCollections((seed, count, length) =>
      expectTwin(
        `metric=mp,p=${p}`,
        vectors(seed, count, length, (share) => floor(6 * share)),
        (x, y, all) => powerMean(masses(x, y, all), p),
      ),
    ),
  );

  test('counts exactly with the most bins', async () => {
    const all = vectors(1, 255, 2);
    const [distances] = await vectorTable('vector:metric=mp,p=2,bins=255', all);
    expect(distances).toEqual(all.map((y) => expect.closeTo(powerMean(masses(all[0], y, all), 2), 10)));
  });

  test.each([0, 1])('with fewer bins than values and sigma=%d, is off by two bins at most', async (sigma) => {
    const all = vectors(1, 400, 3, (share) => share ** 6);
    const [distances] = await vectorTable(`vector:metric=mp,sigma=${sigma},bins=100`, all);
    const errors = all.map((y, row) => abs(distances[row] - powerMean(masses(all[0], y, all, sigma), 1)));
    expect(max(...errors)).toBeLessThanOrEqual(2 / 100);
  });

  test("prefers the far, sparse value in the paper's table 1", async () => {
    const column = [2, 1, 1, 0, 1, 1, 1, 1, 0, 0, 9].map((value) => [value]);
    const [mass] = await vectorTable('vector:metric=mp', column);
    const [hybrid] = await vectorTable('vector:metric=hddd', column);
    expect([mass[1], mass[10]]).toEqual([expect.closeTo(7 / 11), expect.closeTo(2 / 11)]);
    expect(hybrid[1]).toBeLessThan(hybrid[10]);
  });

  test('has statistics that do not depend on the order of the collection', () => {
    const measure = parseMeasure('vector:metric=mp,sigma=1');
    const features = vectorFeatures(measure, vectors(1, 300, 5));
    expect(measure.fit!(features.toReversed())).toEqual(measure.fit!(features));
  });

  test('has no value for two images alone', async () => {
    const measure = parseMeasure('vector:metric=mp');
    const [x, y] = vectorFeatures(measure, vectors(1, 2, 5));
    await expect(pairDistance(measure, x, y)).rejects.toMatchObject({ code: 'NEEDS_COLLECTION' });
  });
});

/** Equation 4, with the midpoints taken over the whole collection, as the paper takes them. */
function hybridTwin(weight: string, p: number): Twin {
  return (x, y, all) => {
    const [allMasses, allGaps] = [
      all.map((other) => masses(x, other, all)),
      all.map((other) => gaps(x, other)),
    ];
    const column = (rows: number[][], at: number) => rows.map((row) => row[at]);
    const midpoint = (values: number[]) => (min(...values) + max(...values)) / 2;
    const farthest = x.map((_, at) => max(...column(allGaps, at)));
    const gap = gaps(x, y);
    const weighted = masses(x, y, all).map((mass, at) => {
      if (weight === 'dimension') return (mass * 0.6 * gap[at]) / (farthest[at] || 1);
      const chosen = mass > midpoint(column(allMasses, at)) + 1e-9 && gap[at] < midpoint(column(allGaps, at));
      const scale = weight === 'scaled' ? hypot(...farthest) : 1;
      return chosen || weight === 'all' ? (mass * 0.6 * hypot(...gap)) / scale : mass;
    });
    return powerMean(weighted, p);
  };
}

describe.each(['paper', 'scaled', 'all', 'dimension'])('HDDD with weight=%s', (weight) => {
  test.each([1, 2.5])('and p=%d matches its textbook twin', (p) =>
    forCollections((seed, count, length) =>
      expectTwin(
        `metric=hddd,weight=${weight},p=${p}`,
        vectors(seed, count, 1 + (length % 20)),
        hybridTwin(weight, p),
      ),
    ),
  );
});

describe.each([
  ...['euclidean', 'cosine', 'mp', 'hddd', 'hddd,weight=paper'].map((metric) => `vector:metric=${metric}`),
  'nrv:input=vector',
])('%s', (spec) => {
  const refusal = (message: RegExp) => ({ code: 'INVALID_VECTOR', message: expect.stringMatching(message) });

  test('names the lengths of vectors that differ', async () => {
    const measure = parseMeasure(spec);
    const [three, two] = vectorFeatures(measure, [
      [1, 2, 3],
      [1, 2],
    ]);
    const lengths = refusal(/has [23] values and another has [23]\./);
    await expect(
      vectorTable(spec, [
        [1, 2, 3],
        [1, 2],
      ]),
    ).rejects.toMatchObject(lengths);
    const scanner = await measure.open([three], measure.fit?.([three]));
    expect(() => scanner.distances(two, Uint32Array.of(0))).toThrow(expect.objectContaining(lengths));
  });

  test('names a value that is no number', async () => {
    await expect(vectorTable(spec, [[1, NaN]])).rejects.toMatchObject(refusal(/Value 2 of a vector is NaN/));
    await expect(vectorTable(spec, [[1e39]])).rejects.toMatchObject(
      refusal(/Value 1 of a vector is Infinity/),
    );
    await expect(vectorTable(spec, [[]])).rejects.toMatchObject(refusal(/at least one value/));
  });
});
