import { formatCount } from '@kolmo/core';
import { MAX_FOR_ALL_PAIRS } from './compare.js';
import type { PlanSummary } from '../plan/plan.js';
import type { MeasureSummary } from '../model/report.js';

/** A share of ties that is worth a note. */
const MANY_TIES = 0.1;

/** Says what was left out, and names each known way in which these figures may mislead. */
export function writeNotes(
  outline: PlanSummary,
  measures: readonly MeasureSummary[],
  distractors: boolean,
): string[] {
  const { leftOut, duplicates, groundTruth, protocol } = outline;
  const notes: string[] = [];
  if (leftOut.unlabelled > 0) {
    notes.push(
      `${distractors ? 'Ranked as not relevant' : 'Left out'}: ${formatCount(leftOut.unlabelled, 'image')} with no label.`,
    );
  }
  if (leftOut.nothingRelevant > 0) {
    notes.push(
      `Left out: ${formatCount(leftOut.nothingRelevant, 'query', 'queries')} with nothing relevant.`,
    );
  }
  if (duplicates.copies > 0) {
    const effect = protocol.excludeCopies
      ? 'No query is matched with its own copy.'
      : 'A query finds its own copy easily.';
    notes.push(`Duplicates: ${formatCount(duplicates.copies, 'exact copy', 'exact copies')}. ${effect}`);
  }
  if (duplicates.copySets)
    notes.push(
      `The split keeps each set of copies, exact or edited, on one side: ${formatCount(duplicates.copySets, 'set')}.`,
    );
  if (duplicates.conflicting > 0)
    notes.push(`Labels differ within ${formatCount(duplicates.conflicting, 'set')} of equal files.`);
  if (groundTruth.origins.suggested > 0) {
    notes.push(
      `A measure suggested ${formatCount(groundTruth.origins.suggested, 'label')}, so the ground truth favours measures like it.`,
    );
  }
  for (const { measure, unanswered, tieShare } of measures) {
    if (measure === 'tuned')
      notes.push(
        'tuned: cross-validated. Each query is ranked by a tuning on the labels of four other fifths of the gallery.',
      );
    if (unanswered > 0)
      notes.push(
        `${measure}: ${formatCount(unanswered, 'query', 'queries')} got no results and scored zero.`,
      );
    if (tieShare >= MANY_TIES)
      notes.push(
        `${measure}: ${Math.round(100 * tieShare)}% of neighbours tie, and content hashes order them.`,
      );
  }
  const names = new Set(measures.map(({ measure }) => measure.split(':')[0]));
  if (names.size < measures.length && !protocol.half) {
    notes.push(
      'Options chosen on these queries score too well on them. Choose on the tuning half, and report the test half.',
    );
  }
  if (measures.length > MAX_FOR_ALL_PAIRS)
    notes.push('Only the measure with the best mAP is tested against the others.');
  return notes;
}
