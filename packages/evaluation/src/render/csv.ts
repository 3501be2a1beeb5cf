import type { TimeSlicer } from '@kolmo/core';
import { headlineMetrics } from '../metrics/metrics.js';
import type { Report } from '../model/report.js';
import { writeCsv, type CellValue } from '@kolmo/tables';
import { describeProtocol } from './layout.js';

/** One row a measure: every metric with its interval. */
export function measuresCsv({ summary }: Report, timeSlicer: TimeSlicer): Promise<string> {
  const names = Object.keys(summary.measures[0].metrics);
  const head = [
    'measure',
    ...names.flatMap((name) => [name, `${name} low`, `${name} high`]),
    'mean rank',
    'ties',
    'exact',
    'seconds',
    'protocol',
  ];
  const rows = summary.measures.map(({ measure, metrics, rankTest, tieShare, exact, seconds }) => [
    measure,
    ...names.flatMap((name) => [metrics[name].mean, metrics[name].low, metrics[name].high]),
    ...[rankTest.meanRank, tieShare, exact, seconds, describeProtocol(summary)],
  ]);
  return writeCsv([head, ...rows], timeSlicer);
}

export function comparisonsCsv({ summary }: Report, timeSlicer: TimeSlicer): Promise<string> {
  const head = [
    'metric',
    'measure',
    'against',
    'difference',
    'low',
    'high',
    'p',
    'p (Holm)',
    'wins',
    'ties',
    'losses',
    'McNemar z',
  ];
  const rows = summary.comparisons.map(
    ({ metric, a, b, difference: { mean, low, high }, p, adjustedP, wins, ties, losses, mcnemar }) => [
      ...[metric, a, b, mean, low, high, p, adjustedP, wins, ties, losses],
      mcnemar?.z ?? '',
    ],
  );
  return writeCsv([head, ...rows], timeSlicer);
}

export function queriesCsv({ images, scores }: Report, timeSlicer: TimeSlicer): Promise<string> {
  const names = Object.keys(scores[0].metrics);
  function* rows(): Generator<CellValue[]> {
    yield ['measure', 'query', 'relevant', ...names];
    for (const { measure, queries, relevant, metrics } of scores) {
      for (const [index, query] of queries.entries()) {
        yield [measure, images[query].name, relevant[index], ...names.map((name) => metrics[name][index])];
      }
    }
  }
  return writeCsv(rows(), timeSlicer);
}

export function classesCsv({ summary }: Report, timeSlicer: TimeSlicer): Promise<string> {
  const names = headlineMetrics(summary.cutoffs);
  const rows = summary.measures.flatMap(({ measure, byClass }) =>
    byClass.map(({ name, queries, metrics }) => [
      measure,
      name,
      queries,
      ...names.map((metric) => metrics[metric]),
    ]),
  );
  return writeCsv([['measure', 'class', 'queries', ...names], ...rows], timeSlicer);
}

export function confusionCsv({ summary }: Report, timeSlicer: TimeSlicer): Promise<string> {
  const rows = summary.measures.flatMap(({ measure, confusion: { k, classes, cells } }) =>
    cells.map(({ query, result, share }) => [
      measure,
      k,
      classes[query],
      result === null ? '' : classes[result],
      share,
    ]),
  );
  return writeCsv([['measure', 'k', 'query class', 'result class', 'share'], ...rows], timeSlicer);
}
