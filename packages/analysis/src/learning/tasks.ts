/** The worker tasks that learn from a collection's vectors. */
import { serialize } from 'node:v8';
import type { ByteTable } from '@kolmo/core';
import { createMatrix, getRow, getRows, normalise, scale } from '@kolmo/core/math';
import { getOrDeserialize } from '@kolmo/core/thread-cache';
import { selectVectors, type ListedVectors, type Shortlist } from '@kolmo/index';
import { scoreByDiffusion } from '@kolmo/search';
import { withWorkspace, Workspace } from '@kolmo/search/algebra';
import { scoreLabels, Training, type Classifier } from './classifier.js';
import type { Classification } from './classify.js';
import { fitLabelModel, mapEvidence, type LabelModel } from './label-model.js';
import { predictLabel } from './open-set.js';
import { buildTrainingSet, type LabelledVectors } from './training-set.js';

export { runKMeans } from './k-means.js';
export { reviewLabels } from './review.js';

/** The norm of an image's label scores, relative to that of its embedding. */
const LABEL_WEIGHT = 2;

/** Returns the serialised `Classifier`. */
export function fitClassifier(task: LabelledVectors): Uint8Array {
  const { examples, classIndices } = buildTrainingSet(task);
  return serialize(new Training(new Workspace(), task.vectors, examples, classIndices.length).classifier);
}

export function serialiseLabelModel(task: LabelledVectors): Uint8Array {
  return serialize(fitLabelModel(new Workspace(), task).model);
}

export function classifyVectors(task: { model: ByteTable } & Omit<ListedVectors, 'ids'>): Classification[] {
  const model = getOrDeserialize(task.model, (fitted: LabelModel) => fitted);
  return withWorkspace((workspace) =>
    mapEvidence(workspace, model, task, [...task.vectors.offsets.keys()], (evidence) => {
      const { label, confidence, isUnknown } = predictLabel(evidence, model.rule);
      return { label: isUnknown ? undefined : model.classIndices[label], confidence };
    }),
  );
}

/** A `ShortlistScorer`: diffusion over embeddings that are extended by their label scores. */
export function scoreByTunedDiffusion(shortlist: Shortlist<ByteTable>): Float64Array {
  const vectors = selectVectors(shortlist.vectors, [...shortlist.vectors.offsets.keys()]);
  const classifier = getOrDeserialize(shortlist.options, (fitted: Classifier) => fitted);
  const scores = withWorkspace((workspace) => scoreLabels(workspace, classifier, vectors));
  const extended = createMatrix(vectors.rows, vectors.columns + scores.columns);
  getRows(extended).forEach((vector, row) => {
    vector.set(getRow(vectors, row));
    vector.set(scale(normalise(getRow(scores, row)), LABEL_WEIGHT), vectors.columns);
    normalise(vector);
  });
  return scoreByDiffusion({ ...shortlist, options: { coverage: 0.5 } }, extended);
}
