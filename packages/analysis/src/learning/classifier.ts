/**
 * Scores for labels from sketches: ridge regression on the similarities to a sample of labelled images
 * (a radial basis network). Each labelled image's score under a fit that leaves it out has a closed form,
 * which calibrates the confidences and shows the labels that the others contradict.
 */
import { splitIntoBatches } from '@kolmo/core';
import { addScaled, dot, computeMean, getRow, getRows, createMatrix, type Matrix } from '@kolmo/core/math';
import { selectVectors, type VectorList } from '@kolmo/index';
import type { FixedPointMatrix, Workspace } from '@kolmo/search/algebra';

const LANDMARKS = 1024;
const RIDGE = 0.1;
export const BATCH_SIZE = 1024;

/** The factors from scores to log odds that calibration chooses from, and the one for when it cannot. */
const SHARPNESS = { tried: [4, 6, 8, 11, 15, 20, 28], unknown: 8 };

/** A labelled image: its position in a `VectorList`, and the indices of its labels. */
export interface TrainingExample {
  readonly position: number;
  readonly labels: readonly number[];
}

export interface Classifier<Values = Matrix> {
  readonly landmarks: Values;
  /** One row a label. */
  readonly weights: Values;
}

/** exp(2 (s − 1)) less its value for unrelated images, with (1 + s/4)⁸ for exp(2s). */
function computeSimilarities(
  workspace: Workspace,
  vectors: Matrix,
  landmarks: Matrix | FixedPointMatrix,
): Matrix {
  const products = workspace.dots(vectors, landmarks);
  const { values } = products;
  for (let index = 0; index < values.length; index++) {
    let power = 1 + values[index] / 4;
    power *= power;
    power *= power;
    values[index] = (power * power - 1) / 4.96;
  }
  return products;
}

/** A score for each label and row of `vectors`: about 1 where the label fits, and summing to about 0. */
export function scoreLabels(
  workspace: Workspace,
  { landmarks, weights }: Classifier<Matrix | FixedPointMatrix>,
  vectors: Matrix,
): Matrix {
  return workspace.dots(computeSimilarities(workspace, vectors, landmarks), weights);
}

export class Training {
  readonly classifier: Classifier;
  readonly #workspace: Workspace;
  readonly #vectors: VectorList;
  readonly #examples: readonly TrainingExample[];
  readonly #labelCount: number;
  readonly #whitening: Matrix;

  /** The first examples become the landmarks, so their order should be pseudo-random. */
  constructor(
    workspace: Workspace,
    vectors: VectorList,
    examples: readonly TrainingExample[],
    labelCount: number,
  ) {
    this.#workspace = workspace;
    this.#vectors = vectors;
    this.#examples = examples;
    this.#labelCount = labelCount;
    const landmarks = selectVectors(
      vectors,
      examples.slice(0, LANDMARKS).map(({ position }) => position),
    );
    const scatter = createMatrix(landmarks.rows, landmarks.rows);
    const moments = createMatrix(labelCount, landmarks.rows);
    for (const batch of splitIntoBatches(examples, BATCH_SIZE)) {
      const features = this.#computeFeatures(batch, landmarks);
      addScaled(scatter.values, workspace.scatter(features).values, 1);
      batch.forEach(({ labels }, row) => {
        for (const label of labels)
          addScaled(getRow(moments, label), getRow(features, row), 1 / labels.length);
      });
    }
    const mean = computeMean(getRows(moments), moments.columns);
    for (const row of getRows(moments)) addScaled(row, mean, -1);
    this.#whitening = workspace.whiten(scatter, RIDGE);
    const weights = workspace.multiply(workspace.dots(moments, this.#whitening), this.#whitening);
    this.classifier = { landmarks, weights };
  }

  /** Each example's scores as if it had been left out: (score − h × target) / (1 − h), with h its leverage. */
  computeLeaveOneOutScores(): Float32Array[] {
    return [...splitIntoBatches(this.#examples, BATCH_SIZE)].flatMap((batch) => {
      const features = this.#computeFeatures(batch, this.classifier.landmarks);
      const whitened = getRows(this.#workspace.dots(features, this.#whitening));
      return getRows(this.#workspace.dots(features, this.classifier.weights)).map((scores, row) => {
        const leverage = Math.min(0.99, dot(whitened[row], whitened[row]));
        const { labels } = batch[row];
        for (const label of labels) scores[label] -= leverage / labels.length;
        return scores.map((score) => (score + leverage / this.#labelCount) / (1 - leverage));
      });
    });
  }

  #computeFeatures(examples: readonly TrainingExample[], landmarks: Matrix): Matrix {
    return computeSimilarities(
      this.#workspace,
      selectVectors(
        this.#vectors,
        examples.map(({ position }) => position),
      ),
      landmarks,
    );
  }
}

export function computeSoftmax(scores: Float32Array, sharpness: number): Float32Array {
  const best = scores.reduce((max, score) => Math.max(max, score));
  const odds = scores.map((score) => Math.exp(sharpness * (score - best)));
  const total = odds.reduce((sum, odd) => sum + odd, 0);
  return odds.map((odd) => odd / total);
}

/** The sharpness under which left-out scores give the true labels the most probability. */
export function calibrate(trials: readonly { scores: Float32Array; labels: readonly number[] }[]): number {
  if (trials.length < 10) return SHARPNESS.unknown;
  const likelihoods = SHARPNESS.tried.map((sharpness) =>
    trials.reduce((sum, { scores, labels }) => {
      const chances = computeSoftmax(scores, sharpness);
      // The floor keeps a few wrong labels from flattening every confidence.
      return sum + Math.log(0.002 + labels.reduce((chance, label) => chance + chances[label], 0));
    }, 0),
  );
  return SHARPNESS.tried[likelihoods.indexOf(Math.max(...likelihoods))];
}
