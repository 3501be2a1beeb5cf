import { KolmoError, TimeSlicer } from '@kolmo/core';
import { mean } from '../util/collections.js';
import type { MeasureComparison, QueryScores } from '../model/report.js';
import { DEFAULT_SEED } from '../model/setup.js';
import { bootstrap } from '../significance/bootstrap.js';
import { holm } from '../significance/holm.js';
import { mcnemar, type McNemar } from '../significance/mcnemar.js';
import { randomisationTest } from '../significance/randomisation.js';

export const SIGNIFICANCE_LEVEL = 0.05;
/** Up to this many measures, every pair is compared. Beyond it, only the one with the best mAP meets each other. */
export const MAX_FOR_ALL_PAIRS = 12;

/** One query under two measures. `a` and `b` are its positions in their lists of scores. */
export interface PairedQuery {
  a: number;
  b: number;
  difference: number;
}

/** How the first measure did on a query, against the second. */
export type ComparisonOutcome = 'win' | 'tie' | 'loss';

const SIGNS: Record<ComparisonOutcome, number> = { win: 1, tie: 0, loss: -1 };

export interface DetailedComparison extends MeasureComparison {
  /** False where the two were scored on other images or labels, so that a difference may not be the measures'. */
  sameGroundTruth: boolean;
  /** The queries that differ most, the largest difference first. With `outcome`, those that had it. */
  mostDifferent: PairedQuery[];
}

/** Compares any two measures, from one run or two, on the queries that they share. Nothing is corrected for. */
export async function compareScores(
  a: QueryScores,
  b: QueryScores,
  {
    metric = 'mAP',
    seed = DEFAULT_SEED,
    most = 20,
    outcome,
    signal,
  }: {
    metric?: string;
    seed?: number;
    most?: number;
    outcome?: ComparisonOutcome;
    signal?: AbortSignal;
  } = {},
): Promise<DetailedComparison> {
  const timeSlicer = new TimeSlicer(signal);
  const pairs = await pairUp(a, b, metric, timeSlicer);
  const shown = pairs.filter(({ difference }) =>
    outcome ? Math.sign(difference) === SIGNS[outcome] : difference !== 0,
  );
  const sizes = Float64Array.from(shown, ({ difference }) => Math.abs(difference)).sort();
  const least = sizes.at(-most) ?? 0;
  const mostDifferent = shown
    .filter(({ difference }) => Math.abs(difference) >= least)
    .sort((x, y) => Math.abs(y.difference) - Math.abs(x.difference))
    .slice(0, most);
  return {
    ...(await test(a, b, metric, pairs, seed, timeSlicer)),
    sameGroundTruth: a.groundTruth === b.groundTruth,
    mostDifferent,
  };
}

/** Tests the given pairs under one metric as one family, with Holm's correction. */
export async function compareFamily(
  family: readonly (readonly [QueryScores, QueryScores])[],
  metric: string,
  seed = DEFAULT_SEED,
  timeSlicer = new TimeSlicer(),
): Promise<MeasureComparison[]> {
  const comparisons: MeasureComparison[] = [];
  for (const [a, b] of family)
    comparisons.push(await test(a, b, metric, await pairUp(a, b, metric, timeSlicer), seed, timeSlicer));
  return holm(comparisons.map(({ p }) => p)).map((adjustedP, index) => ({
    ...comparisons[index],
    adjustedP,
    significant: adjustedP <= SIGNIFICANCE_LEVEL,
  }));
}

export function pairsToCompare(scores: readonly QueryScores[]): [QueryScores, QueryScores][] {
  const pairs = scores.flatMap((a, index) =>
    scores.slice(index + 1).map((b): [QueryScores, QueryScores] => [a, b]),
  );
  if (scores.length <= MAX_FOR_ALL_PAIRS) return pairs;
  const maps = scores.map(({ metrics }) => mean(metrics.mAP));
  const best = scores[maps.indexOf(Math.max(...maps))];
  return pairs.filter((pair) => pair.includes(best));
}

async function pairUp(
  a: QueryScores,
  b: QueryScores,
  metric: string,
  timeSlicer: TimeSlicer,
): Promise<PairedQuery[]> {
  const shared = Object.keys(a.metrics).filter((name) => Object.hasOwn(b.metrics, name));
  if (!shared.includes(metric)) {
    throw new KolmoError(
      'UNKNOWN_METRIC',
      `The two measures have no metric "${metric}" in common. Use one of: ${shared.join(', ')}.`,
    );
  }
  const inB = new Map<string, number>();
  await timeSlicer.forEach(b.keys, (key, index) => inB.set(key, index));
  const pairs: PairedQuery[] = [];
  await timeSlicer.forEach(a.keys, (key, index) => {
    const other = inB.get(key);
    if (other !== undefined)
      pairs.push({ a: index, b: other, difference: a.metrics[metric][index] - b.metrics[metric][other] });
  });
  if (pairs.length === 0) {
    throw new KolmoError(
      'NO_QUERIES',
      'The two runs have no query in common. Run both measures on the same images and seed.',
    );
  }
  return pairs;
}

async function test(
  a: QueryScores,
  b: QueryScores,
  metric: string,
  pairs: readonly PairedQuery[],
  seed: number,
  timeSlicer: TimeSlicer,
): Promise<MeasureComparison> {
  const differences = pairs.map(({ difference }) => difference);
  const p = await randomisationTest(differences, seed, timeSlicer);
  const [difference] = await bootstrap([differences], seed, timeSlicer);
  const wins = differences.filter((value) => value > 0).length;
  const losses = differences.filter((value) => value < 0).length;
  return {
    a: a.measure,
    b: b.measure,
    metric,
    queries: pairs.length,
    difference,
    p,
    adjustedP: p,
    significant: p <= SIGNIFICANCE_LEVEL,
    wins,
    ties: pairs.length - wins - losses,
    losses,
    ...(metric.startsWith('P@') && {
      mcnemar: await compareCells(a, b, pairs, Number(metric.slice(2)), timeSlicer),
    }),
  };
}

async function compareCells(
  a: QueryScores,
  b: QueryScores,
  pairs: readonly PairedQuery[],
  k: number,
  timeSlicer: TimeSlicer,
): Promise<McNemar> {
  let onlyA = 0;
  let onlyB = 0;
  await timeSlicer.forEach(pairs, (pair) => {
    const ranks = new Set(a.hits[pair.a].filter((rank) => rank <= k));
    for (const rank of b.hits[pair.b]) if (rank <= k && !ranks.delete(rank)) onlyB++;
    onlyA += ranks.size;
  });
  return mcnemar(onlyB, onlyA);
}
