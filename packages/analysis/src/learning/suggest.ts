import type { IdSubset, SearchIndex, WorkOptions } from '@kolmo/search';
import type { ReviewTask } from './doubts.js';
import type { Review } from './review.js';
import { learningTasks } from './task-table.js';
import { requireTwoLabels, type Classes } from './training-set.js';

const DEFAULT_CLUSTER_COUNT = { min: 2, max: 60 };

/** A label with a confidence for each unlabelled image, and the labels that are likely wrong. */
export async function suggestLabels(
  index: SearchIndex,
  classes: Classes,
  { background, suggestedIds }: WorkOptions & Pick<ReviewTask, 'suggestedIds'> = {},
): Promise<Review> {
  // The task checks this too, but only after all vectors were listed.
  requireTwoLabels(classes.length);
  const { reader, dependencies } = index.getSnapshot();
  const task = { ...(await reader.readVectors()), classes, suggestedIds };
  const { ids, labels, confidences, unknownFlags, ...lists } = await dependencies.workerPool.run(
    learningTasks,
    'reviewLabels',
    task,
    background,
  );
  return {
    suggestions: Array.from(ids, (id, rank) => ({
      id,
      label: labels[rank],
      confidence: confidences[rank],
      isUnknown: unknownFlags[rank] === 1,
    })),
    ...lists,
  };
}

export interface ClusterOptions extends WorkOptions {
  /** By default the square root of half the number of images, from 2 to 60. */
  readonly count?: number;
  readonly within?: IdSubset;
}

/** Groups of similar images, the largest first, each starting with its most typical image. */
export async function findClusters(
  index: SearchIndex,
  { count, within, background }: ClusterOptions = {},
): Promise<{ ids: Uint32Array }[]> {
  const { reader, dependencies } = index.getSnapshot();
  const listed = await reader.readVectors({ within });
  const imageCount = listed.ids.length;
  if (imageCount === 0) return [];
  const { min, max } = DEFAULT_CLUSTER_COUNT;
  const defaultCount = Math.min(max, Math.max(min, Math.round(Math.sqrt(imageCount / 2))));
  const task = { ...listed, count: Math.min(count ?? defaultCount, imageCount) };
  const clusters = await dependencies.workerPool.run(learningTasks, 'runKMeans', task, background);
  return clusters.map((ids) => ({ ids }));
}
