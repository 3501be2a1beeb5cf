/** Applies a classifier to a collection: a suggestion for each unlabelled image, and the labels that are likely wrong. */
import { argSort, getRow, type Matrix } from '@kolmo/core/math';
import { selectVectors } from '@kolmo/index';
import { Workspace } from '@kolmo/search/algebra';
import { findDoubts, type Doubt, type ReviewTask } from './doubts.js';
import { fitLabelModel, mapEvidence } from './label-model.js';
import { findNewClasses } from './new-classes.js';
import { predictLabel, type Prediction } from './open-set.js';

/** The queue starts with `count` diverse images, chosen from the `poolSize` with the lowest confidence. */
const DIVERSE = { poolSize: 500, count: 60 };

export interface Suggestion extends Prediction {
  readonly id: number;
}

export interface Review {
  /** One for each unlabelled image, the most informative first. */
  readonly suggestions: Suggestion[];
  /** The likeliest mistakes first. */
  readonly doubts: Doubt[];
  /** Groups of unknown images that look alike, as lists of ids, the largest first. */
  readonly newClasses: Uint32Array[];
}

/** Greedily selects rows with a low confidence and a low similarity to those already selected. */
function selectDiverse(workspace: Workspace, vectors: Matrix, confidences: readonly number[]): number[] {
  const products = workspace.dots(vectors, vectors);
  const novelty = new Float32Array(vectors.rows).fill(1);
  return Array.from({ length: Math.min(DIVERSE.count, vectors.rows) }, () => {
    const gains = novelty.map((value, row) => (value < 0 ? -1 : value * (1 - confidences[row])));
    const selected = gains.indexOf(Math.max(...gains));
    getRow(products, selected).forEach(
      (product, row) => (novelty[row] = Math.min(novelty[row], Math.max(0, 1 - product))),
    );
    novelty[selected] = -1;
    return selected;
  });
}

/** The suggestions as columns, which are cheap to send between threads. */
interface PackedReview extends Omit<Review, 'suggestions'> {
  readonly ids: Uint32Array;
  readonly labels: Uint32Array;
  readonly confidences: Float32Array;
  readonly unknownFlags: Uint8Array;
}

export function reviewLabels(task: ReviewTask): PackedReview {
  const { ids, vectors } = task;
  const workspace = new Workspace();
  const fitted = fitLabelModel(workspace, task);
  const { model } = fitted;
  const { classIndices, unlabelledPositions } = fitted.trainingSet;
  const predictions = mapEvidence(workspace, model, task, unlabelledPositions, (evidence) =>
    predictLabel(evidence, model.rule),
  );
  const byConfidence = Array.from(argSort(Float64Array.from(predictions, ({ confidence }) => confidence)));
  const pool = byConfidence.slice(0, DIVERSE.poolSize);
  const diverse = selectDiverse(
    workspace,
    selectVectors(
      vectors,
      pool.map((index) => unlabelledPositions[index]),
    ),
    pool.map((index) => predictions[index].confidence),
  ).map((row) => pool[row]);
  const selected = new Set(diverse);
  const order = diverse.concat(byConfidence.filter((index) => !selected.has(index)));
  return {
    ids: Uint32Array.from(order, (index) => ids[unlabelledPositions[index]]),
    labels: Uint32Array.from(order, (index) => classIndices[predictions[index].label]),
    confidences: Float32Array.from(order, (index) => predictions[index].confidence),
    unknownFlags: Uint8Array.from(order, (index) => Number(predictions[index].isUnknown)),
    doubts: findDoubts(workspace, task, fitted),
    newClasses: findNewClasses(
      task,
      unlabelledPositions.filter((_, index) => predictions[index].isUnknown),
    ),
  };
}
