// What the terminal, Markdown and LaTeX reports say, apart from how each one writes it.
import { formatCount } from '@kolmo/core';
import { SIGNIFICANCE_LEVEL } from '../scoring/compare.js';
import { headlineMetrics } from '../metrics/metrics.js';
import type { PlanSummary } from '../plan/plan.js';
import type { MeasureComparison, Summary } from '../model/report.js';
import { describeView } from '../model/view.js';

export interface Figure {
  readonly text: string;
  /** Half the width of the interval. */
  readonly margin?: string;
  readonly best?: boolean;
  /** The letters of the measures that this one beats significantly. */
  readonly beats?: string;
}

/** Words are set flush left and figures flush right. */
export type Cell = string | Figure;

export interface Grid {
  readonly title: string;
  readonly head: readonly string[];
  readonly rows: readonly (readonly Cell[])[];
}

/** Tables by class list up to this many classes. The CSV has them all. */
const MAX_CLASSES = 40;

function figure(value: number, digits = 3): Figure {
  return { text: value.toFixed(digits).replace(/^-(?=[0.]+$)/, '') };
}

export function formatP(p: number): string {
  return p < 0.001 ? '<0.001' : p.toFixed(3);
}

/** Control characters, which would break a line or drive a terminal, become spaces. */
export function oneLine(text: string): string {
  return text.replace(/[\p{Cc}\p{Cs}\u2028\u2029\ufffe\uffff]/gu, ' ');
}

export function isFigureColumn({ rows }: Grid, column: number): boolean {
  return rows.some((row) => typeof row[column] === 'object');
}

function letter(index: number): string {
  return (index < 26 ? '' : letter(Math.floor(index / 26) - 1)) + String.fromCharCode(97 + (index % 26));
}

/** The protocol in one sentence, which goes with every table. */
export function describeProtocol({
  images,
  classes,
  queries,
  gallery,
  groundTruth,
  protocol,
  view,
}: PlanSummary): string {
  const relevance = {
    label: 'a label in common',
    class: 'the same class',
    groups: 'the same query group',
    judgements:
      groundTruth.minGrade === undefined ? 'a grade above 0' : `a grade of ${groundTruth.minGrade} or more`,
  }[groundTruth.relevance];
  const origins = Object.entries(groundTruth.origins).map(
    ([origin, count]) => `${count.toLocaleString('en')} ${origin}`,
  );
  const sampled =
    queries < protocol.eligibleQueries
      ? ` sampled from ${protocol.eligibleQueries.toLocaleString('en')}`
      : '';
  const parts = [
    formatCount(images, 'image') + (classes > 0 ? ` in ${formatCount(classes, 'class', 'classes')}` : ''),
    formatCount(queries, 'query', 'queries') + sampled + (protocol.half ? ` (${protocol.half} half)` : ''),
    protocol.split
      ? `a separate gallery of ${gallery.toLocaleString('en')}`
      : `query ${protocol.includeQuery ? 'included' : 'excluded'}`,
    protocol.excludeGroup && 'its group excluded',
    protocol.excludeCopies && 'its copies excluded',
    `relevant: ${relevance}`,
    origins.length > 0 && `ground truth: ${origins.join(', ')}`,
    view && `view: ${describeView(view)}`,
    `seed ${protocol.seed}`,
  ];
  return `${parts.filter(Boolean).join('; ')}.`;
}

export function describeMarks({ comparisons }: Summary): string {
  const interval = '± is half the width of the 95% bootstrap interval.';
  if (comparisons.length === 0) return interval;
  return `${interval} Letters name the measures that a figure beats (paired randomisation test, Holm's correction, level ${SIGNIFICANCE_LEVEL}).`;
}

/** The measures that `measure` beats significantly. */
export function beatenBy(
  measure: string,
  metric: string,
  comparisons: readonly MeasureComparison[],
): string[] {
  return comparisons
    .filter(
      (pair) =>
        pair.metric === metric &&
        pair.significant &&
        (pair.difference.mean > 0 ? pair.a : pair.b) === measure,
    )
    .map(({ a, b }) => (a === measure ? b : a));
}

/** The main table. A report that must come out the same twice leaves the times out. */
export function resultsGrid(summary: Summary, { timed }: { timed: boolean }): Grid {
  const { measures, comparisons, chance } = summary;
  const metrics = headlineMetrics(summary.cutoffs);
  const others = ['R-precision', 'nDCG', 'MRR'];
  const letters = new Map(measures.map(({ measure }, index) => [measure, letter(index)]));
  const rows = measures.map(({ measure, metrics: scores, exact, seconds }, index): Cell[] => [
    letter(index),
    measure,
    ...metrics.map((metric): Figure => {
      const { mean, low, high } = scores[metric];
      const beaten = beatenBy(measure, metric, comparisons).map((other) => letters.get(other));
      return {
        ...figure(mean),
        margin: figure((high - low) / 2).text,
        best: measures.length > 1 && measures.every((other) => other.metrics[metric].mean <= mean),
        beats: beaten.join(measures.length > 26 ? ',' : ''),
      };
    }),
    ...others.map((metric) => figure(scores[metric].mean)),
    exact ? 'exact scan' : 'query path',
    ...(timed ? [figure(seconds, 1)] : []),
  ]);
  const head = ['', 'measure', ...metrics, ...others, 'scored', ...(timed ? ['seconds'] : [])];
  const chanceRow = [
    '',
    'chance',
    ...head.slice(2).map((metric) => (metric in chance ? figure(chance[metric]) : '')),
  ];
  return { title: 'Results', head, rows: [...rows, chanceRow] };
}

export function ranksGrid({ measures }: Summary): Grid {
  return {
    title: 'Ranks of the relevant images',
    head: ['measure', 'first (least to greatest)', 'mean', 'chance', 'z', 'p', 'ties'],
    rows: measures.map(({ measure, relevantRanks, rankTest, tieShare }) => {
      const first = relevantRanks.at(0);
      return [
        measure,
        { text: first ? `${first.mean.toFixed(1)} (${first.least} to ${first.greatest})` : 'none' },
        ...[rankTest.meanRank, rankTest.chanceRank, rankTest.z].map((value) => figure(value, 1)),
        { text: formatP(rankTest.p) },
        { text: `${(100 * tieShare).toFixed(1)}%` },
      ];
    }),
  };
}

/** The tests at the largest cut-off and under mAP. */
export function comparisonsGrid({ comparisons, cutoffs }: Summary): Grid {
  const shown = headlineMetrics(cutoffs.slice(-1));
  return {
    title: 'Comparisons',
    head: ['metric', 'measure', 'against', 'difference', 'p (Holm)', 'wins/ties/losses', 'McNemar z'],
    rows: comparisons
      .filter(({ metric }) => shown.includes(metric))
      .map(({ metric, a, b, difference, adjustedP, wins, ties, losses, mcnemar }) => [
        metric,
        a,
        b,
        { ...figure(difference.mean), margin: figure((difference.high - difference.low) / 2).text },
        { text: formatP(adjustedP) },
        { text: `${wins}/${ties}/${losses}` },
        mcnemar ? figure(mcnemar.z, 2) : '',
      ]),
  };
}

export function classesGrid({ measures, cutoffs }: Summary): Grid {
  const [metric] = headlineMetrics(cutoffs.slice(-1));
  const classes = measures[0].byClass.length <= MAX_CLASSES ? measures[0].byClass : [];
  return {
    title: `${metric} by class`,
    head: ['class', 'queries', ...measures.map(({ measure }) => measure)],
    rows: classes.map(({ name, queries }, index) => [
      name,
      figure(queries, 0),
      ...measures.map(({ byClass }) => figure(byClass[index].metrics[metric])),
    ]),
  };
}
