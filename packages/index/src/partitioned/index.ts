export { encodeVectors, fitCodebook, type Codebook } from './codebook.js';
export { PartitionedIndex, type CandidateRequest, type Candidates } from './partitioned-index.js';
export { AXIS_COUNT } from './records.js';
