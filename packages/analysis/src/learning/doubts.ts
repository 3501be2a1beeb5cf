/**
 * Finds the labels that are likely wrong. Every label is checked by a fit that left its image out. That misses mistakes
 * that were accepted from suggestions in bulk, since they vouch for each other, so those labels are also checked by a
 * fit to the other labels alone.
 */
import { argMax } from '@kolmo/core/math';
import type { Workspace } from '@kolmo/search/algebra';
import { fitLabelModel, isCheckable, mapEvidence, type FittedLabelModel, type Trial } from './label-model.js';
import { computeLabelProbability, predictLabel } from './open-set.js';
import type { LabelledVectors } from './training-set.js';

/** A label is doubted if it is wrong with at least this probability: by the other labels, or by the trusted ones. */
const MIN_ERROR_PROBABILITY = { leftOut: 0.97, trusted: 0.5 };

export interface Doubt {
  readonly id: number;
  readonly label: number;
  /** The best of the labels that the image does not have. */
  readonly likelier: number;
  /** The probability that `label` is wrong. */
  readonly confidence: number;
}

export interface ReviewTask extends LabelledVectors {
  /** The images with a label that was accepted from a suggestion. */
  readonly suggestedIds?: readonly number[];
}

/** By position, the probability that an accepted suggestion is wrong, where the trusted labels include its label. */
function checkSuggestedLabels(
  workspace: Workspace,
  task: ReviewTask,
  trials: readonly Trial[],
  classIndices: readonly number[],
): Map<number, number> {
  const suggestedIds = new Set(task.suggestedIds);
  const suggested = trials.filter(({ position }) => suggestedIds.has(task.ids[position]));
  const listedIds = suggested.length > 0 ? new Set(task.ids) : new Set();
  const classes = task.classes.map((ids) => ids.filter((id) => listedIds.has(id) && !suggestedIds.has(id)));
  if (classes.filter(({ length }) => length > 0).length < 2) return new Map();
  const { model } = fitLabelModel(workspace, { ...task, classes });
  const trustedLabels = new Map(model.classIndices.map((classIndex, label) => [classIndex, label]));
  const checked = suggested.filter(({ labels }) =>
    labels.every((label) => trustedLabels.has(classIndices[label])),
  );
  let index = 0;
  const positions = checked.map(({ position }) => position);
  return new Map(
    mapEvidence(workspace, model, task, positions, (evidence) => {
      const { position, labels } = checked[index++];
      const ownLabels = labels.map((label) => trustedLabels.get(classIndices[label])!);
      const { label, confidence } = predictLabel(evidence, model.rule);
      const probability = ownLabels.includes(label)
        ? confidence
        : computeLabelProbability(evidence, ownLabels, model.rule);
      return [position, 1 - probability];
    }),
  );
}

/** The likeliest mistakes first. */
export function findDoubts(
  workspace: Workspace,
  task: ReviewTask,
  { model, trainingSet, trials }: FittedLabelModel,
): Doubt[] {
  const { classIndices, rule } = model;
  // The fit has seen none of the omitted examples, so their scores need no leave-one-out correction.
  const omitted = trainingSet.omittedExamples.filter((example) => isCheckable(example, trainingSet));
  const omittedEvidence = mapEvidence(
    workspace,
    model,
    task,
    omitted.map(({ position }) => position),
    (evidence) => evidence,
  );
  const allTrials = trials.concat(
    omitted.map((example, index) => ({ ...example, ...omittedEvidence[index] })),
  );
  const trustedErrors = checkSuggestedLabels(workspace, task, allTrials, classIndices);
  return allTrials
    .flatMap((trial) => {
      const { position, labels, scores } = trial;
      const leftOutError = 1 - computeLabelProbability(trial, labels, rule);
      const trustedError = trustedErrors.get(position) ?? 0;
      const isDoubted =
        leftOutError >= MIN_ERROR_PROBABILITY.leftOut || trustedError >= MIN_ERROR_PROBABILITY.trusted;
      if (!isDoubted || labels.length === scores.length) return [];
      const likelier = argMax(scores.map((score, label) => (labels.includes(label) ? -Infinity : score)));
      const confidence = Math.fround(Math.max(leftOutError, trustedError));
      return {
        id: task.ids[position],
        label: classIndices[labels[0]],
        likelier: classIndices[likelier],
        confidence,
      };
    })
    .sort((a, b) => b.confidence - a.confidence);
}
