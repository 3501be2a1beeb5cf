import { describeProtocol, formatP, type Report, SIGNIFICANCE_LEVEL } from '@kolmo/evaluation';
import { type Finding, formatValue, scaledRank, VERDICTS } from './claims.js';
import { RANDOM, type Study, type StudyRow } from './study.js';

export interface Outcome {
  readonly study: Study;
  readonly reports: ReadonlyMap<string, Report>;
  readonly findings: readonly Finding[];
}

const INTRODUCTION = `# Replication

Kolmo implements the measures of three works: a paper on retrieval by the normalized information distance (the NID paper), a
thesis on ways to join two pictures for it (the thesis), and a paper on the data-dependent dissimilarities m_p and HDDD (the
HDDD paper). This page sets their published figures beside ours. One command writes all of it, verdicts included:

\`\`\`sh
KOLMO_DATASETS=/path/to/data npm run bench:replication
\`\`\`

Add \`-- --scale 4\` for four times the queries, and \`--resume DIR\` to keep finished measures between runs.

Every figure of ours comes from an exact scan; brackets hold its 95% bootstrap interval. The slow measures score a seeded sample
of the queries, on a part of the data set chosen by content hash; each table gives the sizes. Only Letter and Corel-1000 are the
papers' own data, so elsewhere compare the order of the methods and not their values.

A claim **holds** if the paired randomisation test finds the published order at the level ${SIGNIFICANCE_LEVEL}, after Holm's correction for the claims
under its table. It **does not hold** if the test finds the opposite order. Otherwise it **is not confirmed**: the difference is too
small for this many queries. Each difference is taken on the queries that both methods scored. [Evaluation](evaluation.md) describes the tests.`;

const CREDITS = `## Data

| set | by |
| --- | --- |
| \`uci-letter\` | Frey and Slate; the UCI repository |
| \`vistex-54\` | Picard, Graczyk, Mann, Wachman, Picard and Campbell; © MIT |
| \`corel-5k\` | Duygulu, Barnard, de Freitas and Forsyth; photos © Corel |
| \`holidays\` | Jégou, Douze and Schmid; © INRIA. Shrunk to 320 pixels |
| \`corel-1000\` | Wang, Li and Wiederhold; photos © Corel |
| \`caltech-sample\` | Fei-Fei, Andreetto, Ranzato and Perona |`;

export function writePage(outcomes: readonly Outcome[]): string {
  const overview = table(
    ['experiment', 'claims that hold', 'are not confirmed', 'do not hold'],
    outcomes.map(({ study, findings }) => [
      study.title,
      ...VERDICTS.map((verdict) => `${findings.filter((finding) => finding.verdict === verdict).length}`),
    ]),
  );
  return `${[INTRODUCTION, overview, ...outcomes.map(section), CREDITS].join('\n\n')}\n`;
}

function section({ study, reports, findings }: Outcome): string {
  const { metric, publishedChance } = study;
  const baseline = reports.get(RANDOM.name)!;
  const { chance, measures } = baseline.summary;
  const ranks = metric === 'rank';
  const head = [
    'method',
    'measure',
    'published',
    `our ${ranks ? 'mean rank' : metric}`,
    'queries',
    ...(ranks ? ['p against chance'] : []),
  ];
  const chanceValue = ranks ? scaledRank(measures[0].rankTest.chanceRank, baseline) : chance[metric];
  const rows = [
    ...study.rows.map((row) => cells(row, study, reports.get(row.name)!)),
    ['chance', '', `${publishedChance ?? ''}`, formatValue(chanceValue, study), '', ...(ranks ? [''] : [])],
  ];
  return [
    `## ${study.title}`,
    study.differences,
    `Protocol${study.rows.some((row) => row.protocol) ? ', unless a row differs' : ''}: ${describeProtocol(baseline.summary)}`,
    table(head, rows),
    findings.map(({ sentence }) => `- ${sentence}`).join('\n'),
  ].join('\n\n');
}

function cells({ name, measure, published }: StudyRow, study: Study, report: Report): string[] {
  const { queries, measures } = report.summary;
  const [{ metrics, rankTest }] = measures;
  const start = [name, `\`${measure}\``, `${published ?? ''}`];
  if (study.metric === 'rank') {
    return [
      ...start,
      formatValue(scaledRank(rankTest.meanRank, report), study),
      `${queries}`,
      formatP(rankTest.p),
    ];
  }
  const { mean, low, high } = metrics[study.metric];
  return [
    ...start,
    `${formatValue(mean, study)} [${formatValue(low, study)}, ${formatValue(high, study)}]`,
    queries.toLocaleString('en'),
  ];
}

function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`).join('\n');
}
