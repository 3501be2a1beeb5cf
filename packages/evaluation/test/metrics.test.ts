import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as fc from 'fast-check';
import { readLabelFile } from '@kolmo/tables';
import { metricsAt, RECALL_LEVELS } from '../src/index.js';
import { chanceAveragePrecision, chancePrecision } from '../src/metrics/chance.js';
import { Judge } from '../src/metrics/judged-ranking.js';
import { precisionRecall } from '../src/metrics/precision-recall.js';

function score(ranking: number[], grades: [number, number][], cutoffs: number[], minGrade?: number) {
  const positive = grades.filter(([, grade]) => grade > 0).sort((a, b) => b[1] - a[1]);
  const qrels = { ids: positive.map(([id]) => id), grades: positive.map(([, grade]) => grade) };
  const judged = new Judge(Math.max(0, ...ranking, ...qrels.ids), minGrade).judge(
    Uint32Array.from(ranking),
    qrels,
  );
  const scores = Object.fromEntries([...metricsAt(cutoffs)].map(([name, metric]) => [name, metric(judged)]));
  precisionRecall(judged).forEach(
    (value, level) => (scores[`at ${RECALL_LEVELS[level].toFixed(2)}`] = value),
  );
  return scores;
}

const relevant = (...ids): [number, number][] => ids.map((id) => [id, 1]);

test('a worked example', () => {
  const scores = score(
    [1, 2, 3, 4, 5],
    [
      [2, 2],
      [4, 1],
      [5, 0],
      [9, 1],
    ],
    [2, 10],
  );
  expect(scores).toMatchObject({
    'P@2': 0.5,
    'P@10': 0.2,
    'R@2': 1 / 3,
    'R@10': 2 / 3,
    'R-precision': 1 / 3,
    MRR: 0.5,
  });
  expect(scores.nDCG).toBeCloseTo((2 / Math.log2(3) + 1 / Math.log2(5)) / (2 + 1 / Math.log2(3) + 1 / 2), 12);
  expect([scores['at 0.00'], scores['at 0.60'], scores['at 1.00']]).toEqual([0.5, 0.5, 0]);
});

test('average precision divides by all relevant images, not by those found', () => {
  expect(score([1, 2], relevant(1, 7, 8, 9), []).mAP).toBe(0.25);
});

test('an empty ranking scores zero', () => {
  expect(new Set(Object.values(score([], relevant(1), [1, 5])))).toEqual(new Set([0]));
});

test('every metric lies in [0, 1], and none falls when a relevant result moves up', async () => {
  const ids = Array.from({ length: 30 }, (_, i) => i + 1);
  await fc.assert(
    fc.property(
      fc.shuffledSubarray(ids, { minLength: 2 }),
      fc.subarray(ids, { minLength: 1 }),
      (ranking, good) => {
        const before = score(ranking, relevant(...good), [1, 5]);
        const last = ranking.findLast((id) => good.includes(id)) ?? ranking[0];
        const after = score([last, ...ranking.filter((id) => id !== last)], relevant(...good), [1, 5]);
        for (const [name, value] of Object.entries(before)) {
          expect(value >= 0 && value <= after[name] + 1e-12 && after[name] <= 1 + 1e-12).toBe(true);
        }
      },
    ),
    { seed: 1 },
  );
});

test('chance is the mean over all orders', () => {
  const orders = (ids) =>
    ids.length === 0
      ? [[]]
      : ids.flatMap((id) => orders(ids.filter((x) => x !== id)).map((rest) => [id, ...rest]));
  const all = orders([1, 2, 3, 4, 5]).map((order) => score(order, relevant(1, 2), [3, 8]));
  const mean = (name) => all.reduce((sum, scores) => sum + scores[name], 0) / all.length;
  expect(chanceAveragePrecision(2, 5)).toBeCloseTo(mean('mAP'), 12);
  expect(chancePrecision(2, 5, 3)).toBeCloseTo(mean('P@3'), 12);
  expect(chancePrecision(2, 5, 8)).toBeCloseTo(mean('P@8'), 12);
  const harmonic = Array.from({ length: 500 }, (_, i) => 1 / (i + 1)).reduce((a, b) => a + b);
  expect(chanceAveragePrecision(1, 500)).toBeCloseTo(harmonic / 500, 10);
});

const root = process.env.KOLMO_DATASETS;

(root ? describe : describe.skip)('against the test files of trec_eval', () => {
  const path = (name) => join(root!, 'trec-eval', name);
  const fields = (name) =>
    readFileSync(path(name), 'utf8')
      .trim()
      .split('\n')
      .map((line) => line.trim().split(/\s+/));
  const cutoffs = [5, 10, 15, 20, 30, 100, 200, 500, 1000];
  const names = new Map([
    ...Object.entries({ map: 'mAP', Rprec: 'R-precision', recip_rank: 'MRR', ndcg: 'nDCG' }),
    ...cutoffs.flatMap((k) =>
      Object.entries({ [`P_${k}`]: `P@${k}`, [`recall_${k}`]: `R@${k}`, [`ndcg_cut_${k}`]: `nDCG@${k}` }),
    ),
    ...RECALL_LEVELS.map((level): [string, string] => [
      `iprec_at_recall_${level.toFixed(2)}`,
      `at ${level.toFixed(2)}`,
    ]),
  ]);

  test.each([
    ['out.test.aq', 'qrels.test', 'results.test', 1],
    ['out.test.aqc', 'qrels.test', 'results.trunc', 1],
    ['out.test.aql', 'qrels.rel_level', 'results.test', 2],
  ])('%s to four decimals', async (expected, qrels, results, minGrade) => {
    const { judgements } = await readLabelFile(readFileSync(path(qrels)));
    const ids = new Map<string, number>();
    const idOf = (name) => ids.get(name) ?? ids.set(name, ids.size + 1).size;
    const byQuery = new Map(
      [...new Set(judgements.map(({ query }) => query))].map((query) => {
        const ranking = fields(results)
          .filter((row) => row[0] === query)
          .sort((a, b) => Number(b[4]) - Number(a[4]) || (a[2] < b[2] ? 1 : -1));
        const grades = judgements
          .filter((row) => row.query === query)
          .map(({ file, grade }): [number, number] => [idOf(file), grade]);
        return [
          query,
          score(
            ranking.map((row) => idOf(row[2])),
            grades,
            cutoffs,
            minGrade,
          ),
        ];
      }),
    );
    const rows = fields(expected).filter(([name]) => names.has(name));
    expect(rows.length).toBeGreaterThanOrEqual(3 * names.size);
    const wrong = rows.filter(([name, query, value]) => {
      const scores = query === 'all' ? [...byQuery.values()] : [byQuery.get(query)!];
      const ours = scores.reduce((sum, one) => sum + one[names.get(name)!], 0) / scores.length;
      return !(Math.abs(ours - Number(value)) <= 0.00005 + 1e-12);
    });
    expect(wrong).toEqual([]);
  });
});
