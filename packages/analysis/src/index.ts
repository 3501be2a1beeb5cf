export {
  copyMeasure,
  findCopySets,
  findDuplicates,
  type DuplicateGroup,
  type Duplicates,
  type DuplicateSearch,
} from './duplicates/find.js';
export type { FileInfo } from './duplicates/keepers.js';
export { detectEdits } from './edits/detect.js';
export type { ContentFeatures } from './edits/tasks.js';
export type { Doubt, Review, Suggestion } from './learning/review.js';
export { findClusters, suggestLabels, type ClusterOptions } from './learning/suggest.js';
export type { Classes } from './learning/training-set.js';
export { evaluateTuning, type HeldOut } from './learning/tune.js';
export { createTuning } from './learning/tuning.js';
