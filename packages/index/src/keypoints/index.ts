export { KeypointIndex } from './keypoint-index.js';
export type { Segment } from './segment.js';
export type { Candidate } from './vote.js';
