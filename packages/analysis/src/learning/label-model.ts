/** A classifier with its decision rule. `classify`, suggestions and doubts all use it, so they give the same answer. */
import { splitIntoBatches } from '@kolmo/core';
import { getRows, type Matrix } from '@kolmo/core/math';
import { selectVectors, type ListedVectors } from '@kolmo/index';
import type { FixedPointMatrix, Workspace } from '@kolmo/search/algebra';
import { BATCH_SIZE, scoreLabels, Training, type Classifier, type TrainingExample } from './classifier.js';
import { fitDecisionRule, type DecisionRule, type Evidence } from './open-set.js';
import { buildTrainingSet, type LabelledVectors, type TrainingSet } from './training-set.js';

/** A labelled image can be checked if its class has at least this many other images. */
const MIN_OTHER_COUNT = 3;

export interface LabelModel<Values = Matrix> {
  readonly classifier: Classifier<Values>;
  readonly rule: DecisionRule;
  /** The index in `Classes` of each label. */
  readonly classIndices: readonly number[];
}

export type Trial = TrainingExample & Evidence;

export interface FittedLabelModel {
  readonly model: LabelModel;
  readonly trainingSet: TrainingSet;
  /** The checkable examples of the fit, each with the scores of a fit without it. */
  readonly trials: Trial[];
}

export function isCheckable({ labels }: TrainingExample, { classSizes }: TrainingSet): boolean {
  return labels.some((label) => classSizes[label] > MIN_OTHER_COUNT);
}

export function fitLabelModel(workspace: Workspace, task: LabelledVectors): FittedLabelModel {
  const trainingSet = buildTrainingSet(task);
  const { classIndices, examples } = trainingSet;
  const training = new Training(workspace, task.vectors, examples, classIndices.length);
  const allTrials = training.computeLeaveOneOutScores().map((scores, index) => ({
    ...examples[index],
    scores,
    novelty: task.novelties?.[examples[index].position] ?? 0,
  }));
  const [noveltySums, exampleCounts] = [0, 1].map(() => new Float32Array(classIndices.length));
  for (const { labels, novelty } of allTrials) {
    for (const label of labels) {
      noveltySums[label] += novelty;
      exampleCounts[label]++;
    }
  }
  const trials = allTrials.filter((trial) => isCheckable(trial, trainingSet));
  const rule = fitDecisionRule(
    trials,
    noveltySums.map((sum, label) => sum / exampleCounts[label]),
  );
  return { model: { classifier: training.classifier, rule, classIndices }, trainingSet, trials };
}

/** Maps the evidence of the images at `positions` in `listed`, a batch at a time. */
export function mapEvidence<Result>(
  workspace: Workspace,
  { classifier: { landmarks, weights } }: LabelModel,
  listed: Pick<ListedVectors, 'vectors' | 'novelties'>,
  positions: readonly number[],
  map: (evidence: Evidence) => Result,
): Result[] {
  return workspace.scoped(() => {
    const loaded: Classifier<FixedPointMatrix> = {
      landmarks: workspace.loadMatrix(landmarks),
      weights: workspace.loadMatrix(weights),
    };
    return [...splitIntoBatches(positions, BATCH_SIZE)].flatMap((batch) =>
      getRows(scoreLabels(workspace, loaded, selectVectors(listed.vectors, batch))).map((scores, row) =>
        map({ scores, novelty: listed.novelties?.[batch[row]] ?? 0 }),
      ),
    );
  });
}
