import { KolmoError } from '@kolmo/core';
import type { ListedVectors } from '@kolmo/index';
import type { TrainingExample } from './classifier.js';

/** For each label, the ids of the images that carry it. */
export type Classes = readonly (readonly number[])[];

export const MAX_LEARNED_LABELS = 2000;

/** More labelled images than this add little to a fit, so they are sampled. */
const MAX_TRAINING_EXAMPLES = 30_000;

/** The input of a learning task. Ids of `classes` that are not in `ids` are ignored. */
export interface LabelledVectors extends ListedVectors {
  readonly classes: Classes;
}

/** Its labels are indices into `classIndices`, which lists the classes that have an image. */
export interface TrainingSet {
  readonly classIndices: number[];
  readonly classSizes: number[];
  /** They alternate between the labels, so that a prefix misses no rare label. */
  readonly examples: TrainingExample[];
  /** The labelled images that exceed `MAX_TRAINING_EXAMPLES`. */
  readonly omittedExamples: TrainingExample[];
  readonly unlabelledPositions: number[];
}

export function requireTwoLabels(labelCount: number): void {
  if (labelCount >= 2) return;
  throw new KolmoError(
    'TOO_FEW_LABELS',
    'Learning needs images under two labels or more. Label a few of each kind first.',
  );
}

export function checkLabelCount(labelCount: number): void {
  requireTwoLabels(labelCount);
  if (labelCount <= MAX_LEARNED_LABELS) return;
  throw new KolmoError(
    'LIMIT_EXCEEDED',
    `At most ${MAX_LEARNED_LABELS} labels can be learned, but there are ${labelCount}. Merge some.`,
  );
}

/** Maps each member of a class to the indices of its classes. */
export function invertClasses(classes: Classes): Map<number, number[]> {
  const labels = new Map<number, number[]>();
  classes.forEach((members, label) =>
    members.forEach((member) => labels.getOrInsert(member, []).push(label)),
  );
  return labels;
}

export function buildTrainingSet({ ids, classes }: LabelledVectors): TrainingSet {
  const classesById = invertClasses(classes);
  const classPositions = classes.map((): number[] => []);
  const unlabelledPositions: number[] = [];
  ids.forEach((id, position) => {
    if (!classesById.has(id)) unlabelledPositions.push(position);
    else for (const classIndex of classesById.get(id)!) classPositions[classIndex].push(position);
  });
  const classIndices = [...classes.keys()].filter((classIndex) => classPositions[classIndex].length > 0);
  checkLabelCount(classIndices.length);
  const members = classIndices.map((classIndex) => classPositions[classIndex]);
  const labels = invertClasses(members);
  // Positions are in hash order. An image's rank is its lowest index in any of its classes.
  const ranks = new Map<number, number>();
  for (const positions of members)
    positions.forEach((position, rank) => ranks.set(position, Math.min(rank, ranks.get(position) ?? rank)));
  const ordered = [...ranks]
    .sort(([a, rankA], [b, rankB]) => rankA - rankB || a - b)
    .map(([position]) => ({ position, labels: labels.get(position)! }));
  return {
    classIndices,
    classSizes: members.map(({ length }) => length),
    examples: ordered.slice(0, MAX_TRAINING_EXAMPLES),
    omittedExamples: ordered.slice(MAX_TRAINING_EXAMPLES),
    unlabelledPositions,
  };
}
