import {
  compareFamily,
  type MeasureComparison,
  formatP,
  type QueryScores,
  type Report,
} from '@kolmo/evaluation';
import type { Study } from './study.js';

/** The papers' ranks are among this many images. */
const PUBLISHED_CANDIDATES = 999;

export const VERDICTS = ['holds', 'is not confirmed', 'does not hold'] as const;

export interface Finding {
  readonly verdict: (typeof VERDICTS)[number];
  readonly sentence: string;
}

/** A rank among the report's candidates, as the same place among the papers'. */
export function scaledRank(rank: number, { summary }: Report): number {
  return ((rank - 0.5) / (summary.gallery - 1)) * PUBLISHED_CANDIDATES + 0.5;
}

export function formatValue(value: number, { metric }: Study): string {
  return value.toFixed(metric === 'rank' ? 0 : 3);
}

/** Tests a study's claims as one family, each on the queries that its two rows share. */
export async function testClaims(study: Study, reports: ReadonlyMap<string, Report>): Promise<Finding[]> {
  const scoresOf = (name: string): QueryScores => {
    const report = reports.get(name)!;
    const [scores] = report.scores;
    // Negated, so that more is better, as under the other metrics.
    const rank = scores.metrics.MRR.map((reciprocal) => -scaledRank(1 / reciprocal, report));
    return { ...scores, measure: name, metrics: { ...scores.metrics, rank } };
  };
  const family = study.claims.map(([better, worse]) => [scoresOf(better), scoresOf(worse)] as const);
  return (await compareFamily(family, study.metric)).map((comparison) => judge(comparison, study));
}

function judge({ a, b, difference, adjustedP, significant }: MeasureComparison, study: Study): Finding {
  const verdict = !significant ? 'is not confirmed' : difference.mean > 0 ? 'holds' : 'does not hold';
  const gap = `${formatValue(Math.abs(difference.mean), study)}${study.metric === 'rank' ? ' places' : ''}`;
  const p = formatP(adjustedP);
  const evidence = `it is ${gap} ${difference.mean >= 0 ? 'ahead' : 'behind'} (p ${p.startsWith('<') ? `< ${p.slice(1)}` : `= ${p}`})`;
  return { verdict, sentence: `That ${a} beats ${b} **${verdict}**: ${evidence}.` };
}
