export { buildSegment, mergeSegments } from './segment.js';
export { findCandidates } from './vote.js';
