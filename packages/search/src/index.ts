export type { Entry, IdSubset } from '@kolmo/index';
export { SAMPLE_SIZE, type AblatedPart } from './encoder/sketch-space.js';
export { EvaluationRanker } from './evaluation-ranker.js';
export { extractExample, type Example } from './features/example.js';
export * from './features/loader.js';
export { signatureMeasure, usesSignature } from './features/signature.js';
export { keypointMeasure, KeypointSpace } from './keypoints/space.js';
export { pairsPerQuery, scansExactly, shortlistSize } from './ranking/plan.js';
export type * from './ranking/query.js';
export { QueryRanker } from './ranking/ranker.js';
export { scoreByDiffusion } from './rerank/diffusion.js';
export { computeAspectShares, computePairDistance } from './rerank/pairs.js';
export type { WorkOptions } from './rerank/reranker.js';
export * from './scoring/verdict.js';
export {
  isRefitDue,
  MIN_STABLE_SAMPLE_SIZE,
  SearchIndex,
  type OpenOptions,
  type Update,
  type VectorWrite,
} from './search-index.js';
export type { Snapshot } from './snapshot/snapshot.js';
export { MAX_EXACT_VECTORS, VectorSpace } from './vectors/vector-space.js';
