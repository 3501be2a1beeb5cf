import { jest } from '@jest/globals';
import { WorkerPool } from '@kolmo/core/workers';
import { parseMeasure } from '@kolmo/distance';
import { EvaluationRanker, pairsPerQuery } from '@kolmo/search';
import * as fc from 'fast-check';
import { compareScores, estimateSeconds, evaluate, prepareEvaluation } from '../src/index.js';
import { clusters, figures, line, loaderOf, run, sha } from './helpers.js';

const workerPool = new WorkerPool({ threads: 2 });
afterAll(() => workerPool.close());

const scoresOf = ({ images, scores }, metric) =>
  Object.fromEntries(scores[0].queries.map((query, i) => [images[query].name, scores[0].metrics[metric][i]]));
const topOf = ({ images, scores }, name) =>
  scores[0].top[scores[0].queries.findIndex((query) => images[query].name === name)].map(
    (at) => images[at].name,
  );

test('the figures equal those of a plain loop', async () => {
  const images = clusters();
  const { summary } = await run(workerPool, images, { cutoffs: [5] });
  const rankings = images.map((query) => {
    const distance = ({ vector }) => Math.hypot(...vector.map((value, i) => value - query.vector[i]));
    return images.filter((image) => image !== query).sort((a, b) => distance(a) - distance(b));
  });
  const hits = rankings.map((ranking, q) =>
    ranking.flatMap(({ labels }, i) => (labels[0] === images[q].labels[0] ? [i + 1] : [])),
  );
  const mean = (values) => values.reduce((a, b) => a + b) / values.length;
  const precision = (some, k) => mean(some.map((ranks) => ranks.filter((rank) => rank <= k).length / k));
  const [measure] = summary.measures;

  expect(summary).toMatchObject({ images: 40, classes: 4, queries: 40, gallery: 40, comparisons: [] });
  expect(summary.chance['P@5']).toBeCloseTo(9 / 39, 12);
  expect(measure.precision[5]).toBeCloseTo(precision(hits, 5), 12);
  expect(measure.precisionCurve[16]).toBeCloseTo(precision(hits, 17), 12);
  expect(measure.map).toBeCloseTo(
    mean(hits.map((ranks) => mean(ranks.map((rank, i) => (i + 1) / rank)))),
    12,
  );
  expect(measure.rankTest.meanRank).toBeCloseTo(mean(hits.map(mean)), 9);
  const second = hits.map((ranks) => ranks[1]);
  expect(measure.relevantRanks[1]).toEqual({
    mean: mean(second),
    least: Math.min(...second),
    greatest: Math.max(...second),
    queries: 40,
  });
  expect(measure.byClass[1].metrics['P@5']).toBeCloseTo(precision(hits.slice(10, 20), 5), 12);
  const taken = rankings
    .slice(10, 20)
    .flatMap((ranking) => ranking.slice(0, 5))
    .filter(({ labels }) => labels[0] === 'class 0');
  expect(measure.confusion.cells).toContainEqual({ query: 1, result: 0, share: taken.length / 50 });
  expect(measure).toMatchObject({ exact: true, tieShare: 0, unanswered: 0 });
});

test('scores rankings that no search engine made', async () => {
  const images = line([0, 'a'], [1, 'a'], [2, 'b'], [3, 'b']);
  // Each query gets the other class first, so its only relevant image has rank 3.
  const openRankings = async ({ imageIds, gallery, queries }) => {
    const getLabel = (id) => images[imageIds[id - 1] - 1].labels[0];
    return async function* (_, first, end) {
      for (const query of queries.slice(first, end)) {
        const isRelevant = (id) => Number(getLabel(id) === getLabel(query.id));
        const ids = gallery.map(({ id }) => id).filter((id) => id !== query.id);
        yield { ids: Uint32Array.from(ids.sort((a, b) => isRelevant(a) - isRelevant(b))), ties: 0 };
      }
    };
  };
  const ranker = { openRankings, countPairs: () => 3, isExact: () => true };
  const { summary } = await evaluate({ ranker, images, measures: [parseMeasure('vector')], cutoffs: [2] });
  expect(summary.measures[0]).toMatchObject({ precision: { 2: 0 }, map: expect.closeTo(1 / 3) });
});

describe('the traps', () => {
  test('the ranker sees no label and no name', async () => {
    const spy = jest.spyOn(EvaluationRanker.prototype, 'openRankings');
    const images = clusters();
    const honest = await run(workerPool, images);
    const seen = JSON.stringify(spy.mock.calls);
    spy.mockRestore();
    expect(seen).toContain(images[0].hash);
    expect(seen).not.toMatch(/class \d|\.png/);
    const relabelled = await run(
      workerPool,
      images.map((image, i) => ({ ...image, labels: [`${i % 4}`] })),
    );
    expect(relabelled.scores[0].top).toEqual(honest.scores[0].top);
  });

  test.each([
    ['random', 'random', (image) => image],
    ['a constant distance', 'vector', (image) => ({ ...image, vector: [1] })],
    ['a constant distance among equal files', 'vector', (image) => ({ ...image, vector: [1], hash: sha(0) })],
  ])('%s scores chance on class-sorted files', async (_, spec, change) => {
    const { summary } = await run(workerPool, clusters({ classes: 5, size: 60 }).map(change), {
      measures: [spec],
    });
    const [{ precision, map, tieShare }] = summary.measures;
    expect(Math.abs(precision[20] - summary.chance['P@20'])).toBeLessThan(0.02);
    expect(Math.abs(map - summary.chance.mAP)).toBeLessThan(0.015);
    expect(Math.round(tieShare)).toBe(spec === 'random' ? 0 : 1);
  });

  test('ids, names, file order and threads change nothing, even where equal files have different labels', async () => {
    const single = new WorkerPool({ threads: 1 });
    const point = fc.record({ x: fc.nat(7), label: fc.constantFrom('a', 'b', 'c'), order: fc.nat() });
    const protocols = [{}, { sample: 7 }, { split: 0.4 }, { includeQuery: true }, { excludeCopies: true }];
    await fc.assert(
      fc.property(
        fc.array(point, { minLength: 25, maxLength: 40 }),
        fc.constantFrom(...protocols),
        async (points, protocol) => {
          const images = line(...points.map(({ x, label, order }) => [x, label, { order }]));
          const moved = images
            .toSorted((a, b) => a.order - b.order)
            .map((image, i) => ({ ...image, id: 1000 - 3 * i, name: sha(i) }));
          const options = { measures: ['vector', 'random'], protocol, seed: 5 };
          expect(figures(await run(single, moved, options))).toEqual(
            figures(await run(workerPool, images, options)),
          );
        },
      ),
      { seed: 2, numRuns: 12 },
    );
    await single.close();
  });

  test('the query is left out by identity, not by dropping the first result', async () => {
    const images = line([0, 'a'], [0, 'b'], [0, 'b'], [5, 'a']);
    const report = await run(workerPool, images, { cutoffs: [2] });
    expect(topOf(report, '0.png').slice(0, 2).sort()).toEqual(['1.png', '2.png']);
    for (const { name } of images) expect(topOf(report, name)).not.toContain(name);
    expect(report.summary.duplicates).toEqual({ copies: 2, conflicting: 1 });
    const included = await run(workerPool, images, { cutoffs: [1], protocol: { includeQuery: true } });
    expect(scoresOf(included, 'P@1')['3.png']).toBe(1);
    expect(included.summary.chance['P@1']).toBe(0.5);
  });

  test('a relevant image that cannot be found lowers AP, and a query with no results scores zero', async () => {
    const images = line([0, 'a'], [1, 'a'], [2, 'a', { vector: undefined }], [8, 'b'], [9, 'b']);
    const report = await run(workerPool, images);
    expect(scoresOf(report, 'mAP')).toEqual({
      '0.png': 0.5,
      '1.png': 0.5,
      '2.png': 0,
      '3.png': 1,
      '4.png': 1,
    });
    expect(report.summary.measures[0].unanswered).toBe(1);
    const split = await run(workerPool, images, { protocol: { split: [3, 4] } });
    expect(scoresOf(split, 'mAP')).toEqual({ '2.png': 0, '3.png': 1 });
  });

  test('no copy stands on both sides of a split', async () => {
    const images = clusters().flatMap((image) => [
      image,
      { ...image, id: image.id + 100, name: `copy of ${image.name}` },
    ]);
    const drawn = await run(workerPool, images, { protocol: { split: 0.3 }, depth: 100 });
    expect(drawn.summary).toMatchObject({ queries: 24, gallery: 56 });
    const hashes = new Set(drawn.scores[0].queries.map((at) => drawn.images[at].hash));
    expect(drawn.scores[0].top.flat().filter((at) => hashes.has(drawn.images[at].hash))).toEqual([]);
    const listed = await run(workerPool, images, { protocol: { split: [1] }, depth: 100 });
    expect(topOf(listed, '0.png')).toHaveLength(78);
    expect(topOf(listed, '0.png')).not.toContain('copy of 0.png');
    expect(listed.scores[0].relevant).toEqual([18]);
  });

  test('edited copies stay on one side of a split, also across classes', async () => {
    const images = clusters();
    const copySets = Array.from({ length: 13 }, (_, index) => [1, 2, 3].map((member) => 3 * index + member));
    for (const split of [0.3, 0.6, [1, 11]]) {
      const report = await run(workerPool, images, { protocol: { split, copySets }, depth: 100 });
      const getSets = (indices: number[]) =>
        new Set(indices.map((index) => Math.ceil(report.images[index].id / 3)));
      const [{ queries, top }] = report.scores;
      expect(queries.length).toBeGreaterThan(1);
      expect(getSets(queries).isDisjointFrom(getSets(top.flat()))).toBe(true);
    }
  });

  test('a sweep warns against tuning on the test queries, and the halves share none', async () => {
    const measures = ['vector', 'vector:metric=cityblock'];
    const [all, tuning, held] = await Promise.all(
      [undefined, 'tuning', 'test'].map((half, seed) =>
        run(workerPool, clusters(), { measures, protocol: { half }, seed }),
      ),
    );
    expect(all.summary.notes.join()).toMatch(/tuning half/);
    expect(held.summary.notes).toEqual([]);
    expect([...tuning.scores[0].keys, ...held.scores[0].keys].sort()).toEqual(all.scores[0].keys);
  });

  test('ground truth that a measure suggested is named', async () => {
    const { summary } = await run(workerPool, clusters(), {
      truth: { relevance: 'label', origins: { typed: 10, suggested: 30 } },
    });
    expect(summary.groundTruth.origins).toEqual({ suggested: 30, typed: 10 });
    expect(summary.notes.join()).toMatch(/suggested 30 labels/);
  });

  test("the query's own specimen can be excluded", async () => {
    const images = line(
      ...[0, 1, 20, 21].map((x) => [x, 'a', { group: `${x >> 1}` }]),
      [9, 'b', { group: 'b1' }],
      [11, 'b', { group: 'b1' }],
    );
    expect((await run(workerPool, images, { cutoffs: [1] })).summary.measures[0].precision[1]).toBe(1);
    const { summary } = await run(workerPool, images, { cutoffs: [1], protocol: { excludeGroup: true } });
    expect(summary).toMatchObject({ queries: 4, leftOut: { nothingRelevant: 2 }, chance: { 'P@1': 0.5 } });
    expect(summary.measures[0].precision[1]).toBe(0);
    const included = await run(workerPool, images, {
      cutoffs: [1],
      protocol: { excludeGroup: true, includeQuery: true },
    });
    expect(topOf(included, '0.png')).toEqual(['0.png', '4.png', '5.png', '2.png', '3.png']);
  });
});

describe('relevance', () => {
  const images = line([0, 'ab'], [1, 'bc'], [3, 'ab'], [7, 'c'], [15, 'd'], [-0.5, '']);

  test('a label in common, or the same labels', async () => {
    const shared = await run(workerPool, images, { cutoffs: [1] });
    expect(scoresOf(shared, 'P@1')).toEqual({ '0.png': 1, '1.png': 1, '2.png': 1, '3.png': 0 });
    expect(shared.scores[0].relevant.toSorted()).toEqual([1, 2, 2, 3]);
    expect(shared.summary).toMatchObject({ gallery: 5, leftOut: { unlabelled: 1, nothingRelevant: 1 } });
    expect(scoresOf(await run(workerPool, images, { truth: { relevance: 'class' } }), 'MRR')).toEqual({
      '0.png': 0.5,
      '2.png': 0.5,
    });
  });

  test('unlabelled images are ranked only as distractors', async () => {
    expect(topOf(await run(workerPool, images), '0.png')[0]).toBe('1.png');
    expect(topOf(await run(workerPool, images, { protocol: { distractors: true } }), '0.png')[0]).toBe(
      '5.png',
    );
  });

  test('query groups', async () => {
    const groups = [
      { name: 'x', members: [1, 3], queries: [1] },
      { name: 'y', members: [3, 4] },
    ];
    const report = await run(workerPool, images, { truth: { relevance: 'groups', groups } });
    expect(scoresOf(report, 'MRR')).toEqual({ '0.png': 1 / 3, '2.png': 1 / 4, '3.png': 1 });
  });

  test('graded judgements', async () => {
    const judgements = [
      [6, 0],
      [2, 1],
      [3, 2],
    ].map(([image, grade]) => ({ query: 1, image, grade }));
    const [any, strict] = await Promise.all(
      [undefined, 2].map((minGrade) =>
        run(workerPool, images, { truth: { relevance: 'judgements', judgements, minGrade } }),
      ),
    );
    expect([scoresOf(any, 'MRR'), scoresOf(strict, 'MRR')]).toEqual([{ '0.png': 1 / 2 }, { '0.png': 1 / 3 }]);
    expect(any.summary.measures[0].metrics.nDCG.mean).toBeCloseTo(
      (1 / Math.log2(3) + 1) / (2 + 1 / Math.log2(3)),
      12,
    );
  });
});

describe('a run', () => {
  const images = clusters({ spread: 0.6 });
  const measures = ['vector', 'random', 'vector:metric=cityblock'];

  test('compares each pair, and survives JSON', async () => {
    const report = await run(workerPool, images, { measures, cutoffs: [5] });
    expect(JSON.parse(JSON.stringify(report))).toEqual(report);
    const {
      comparisons,
      measures: [near, far],
    } = report.summary;
    expect(comparisons).toHaveLength(6);
    const [first] = comparisons;
    expect(first).toMatchObject({ a: 'vector', b: 'random', metric: 'P@5', significant: true, queries: 40 });
    expect(first.adjustedP).toBeCloseTo(3 * first.p, 12);
    expect(first.wins + first.ties + first.losses).toBe(40);
    expect((first.mcnemar!.n10 - first.mcnemar!.n01) / 200).toBeCloseTo(
      near.precision[5] - far.precision[5],
      12,
    );
    expect(comparisons[1].significant).toBe(false);
  });

  test('resumes from finished measures of the same setup only', async () => {
    const finished = [];
    const whole = await run(workerPool, images, {
      measures,
      onMeasure: (one) => finished.push(JSON.parse(JSON.stringify(one))),
    });
    const scored = [];
    const options = {
      measures,
      finished: finished.slice(0, 2),
      onMeasure: ({ summary }) => scored.push(summary.measure),
    };
    expect(figures(await run(workerPool, images, options))).toEqual(figures(whole));
    expect(scored).toEqual(measures.slice(2));
    await run(workerPool, images.with(0, { ...images[0], labels: ['class 1'] }), options);
    expect(scored).toHaveLength(4);
  });

  test('reports progress with the metrics so far, and stops when cancelled', async () => {
    const calls = [];
    const { summary } = await run(workerPool, images, {
      measures,
      onProgress: (...call) => calls.push(call),
    });
    const done = calls.map(([count]) => count);
    expect(done).toEqual(done.toSorted((a, b) => a - b));
    expect(calls.at(-1)).toMatchObject([120, 120, { secondsLeft: 0 }]);
    expect(calls.at(-1)[2].measures.map(({ metrics }) => metrics.mAP)).toEqual(
      summary.measures.map(({ map }) => map),
    );

    const stop = new AbortController();
    const cancelled = run(workerPool, images, {
      measures,
      signal: stop.signal,
      onMeasure: () => stop.abort(new Error('stopped')),
    });
    await expect(cancelled).rejects.toThrow('stopped');
  });

  test('is compared with another on the queries that they share', async () => {
    const a = await run(workerPool, images);
    const b = await run(workerPool, images.slice(5), { measures: ['random'] });
    const comparison = await compareScores(a.scores[0], b.scores[0], { most: 3 });
    expect(comparison).toMatchObject({ queries: 35, sameGroundTruth: false, significant: true });
    expect(comparison.mostDifferent).toHaveLength(3);
    for (const pair of comparison.mostDifferent)
      expect(a.scores[0].keys[pair.a]).toBe(b.scores[0].keys[pair.b]);
    expect(await compareScores(a.scores[0], a.scores[0])).toMatchObject({
      ties: 40,
      p: 1,
      sameGroundTruth: true,
      mostDifferent: [],
    });
    await expect(compareScores(a.scores[0], b.scores[0], { metric: 'P@7' })).rejects.toThrow(
      /no metric "P@7"/,
    );
    expect((await prepareEvaluation({ images: images.toReversed() })).outline.groundTruth.fingerprint).toBe(
      a.summary.groundTruth.fingerprint,
    );
  });

  test('samples its queries by the seed', async () => {
    const keys = async (seed) =>
      (await run(workerPool, images, { protocol: { sample: 9 }, seed })).scores[0].keys;
    expect(new Set(await keys(1)).size).toBe(9);
    expect(await keys(1)).toEqual(await keys(1));
    expect(await keys(2)).not.toEqual(await keys(1));
  });

  test("loads features by the caller's ids, in the background", async () => {
    const renumbered = images.map((image) => ({ ...image, id: image.id * 7 }));
    const load = jest.fn(loaderOf(renumbered));
    await run(workerPool, renumbered, { load });
    expect(new Set(load.mock.calls.map((call: any) => call[2]))).toEqual(new Set([true]));
  });

  test('is estimated to take longer when a slow measure scans exactly', () => {
    const size = {
      countPairs: pairsPerQuery,
      measures: [parseMeasure('gzip')],
      gallery: 100_000,
      queries: 100,
    };
    expect(estimateSeconds({ ...size, exact: true })).toBeGreaterThan(20 * estimateSeconds(size));
  });
});

test('default cut-offs fit a small collection', async () => {
  expect((await prepareEvaluation({ images: clusters({ classes: 2, size: 4 }) })).outline.cutoffs).toEqual([
    4,
  ]);
  expect((await prepareEvaluation({ images: clusters({ classes: 2, size: 2 }) })).outline.cutoffs).toEqual([
    1,
  ]);
});

test.each([
  [{ images: clusters({ classes: 1 }) }, 'ONE_CLASS', /only one class, "class 0"/],
  [{ cutoffs: [41] }, 'INVALID_CUTOFF', /cut-off 41 .* 40 images/],
  [{ cutoffs: [0] }, 'INVALID_OPTION', /cut-off, but received 0/],
  [{ images: [] }, 'NO_IMAGES', /no images/],
  [{ images: clusters({ size: 1 }) }, 'NO_QUERIES', /two images or more/],
  [{ protocol: { split: 1.5 } }, 'INVALID_OPTION', /share between 0 and 1/],
  [{ protocol: { queries: [99] } }, 'INVALID_GROUND_TRUTH', /image 99/],
])('a wrong setup is refused with its cause (%#)', async (setup, code, message) => {
  await expect(prepareEvaluation({ images: clusters(), ...setup })).rejects.toMatchObject({
    code,
    message: expect.stringMatching(message),
  });
});
