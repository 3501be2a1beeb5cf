export { KolmoError } from '@kolmo/core/errors';
export { compressionDistance, compressionOptions, type Codec } from './compression/distance.js';
export { getBatchSize } from './features/batch-size.js';
export { floatsFeature, packFloats, unpackFloats } from './features/floats.js';
export { checkVector, DEFAULT_VECTOR_SET, NO_VECTOR_SET } from './features/imported.js';
export { toDirection } from './metrics/cosine.js';
export type { EncoderModel, VectorEncoder } from './user-encoder.js';
export { applySetMetric, createVectorMeasure, getVectorSetName } from './vector-sets.js';
export { instantiate, Kernel } from './base/kernel.js';
export * from './base/measure.js';
export { metricOptions, vectorDistance } from './metrics/metric.js';
export {
  choice,
  describeValues,
  IDENTIFIER,
  numeric,
  type NumberRange,
  type Option,
  type Options,
} from './base/options.js';
export { pairDistance } from './base/pair.js';
export { seededRandom } from './base/random.js';
export * from './base/raster.js';
export { measures } from './registry.js';
export { DEFAULT_MEASURE, MAX_SWEEP, parseMeasure, parseSweep } from './spec.js';
export { codeLength, excessShares } from './signature/code-length.js';
export {
  PREFIX_SIGNATURE_KEYS,
  readSignedSpan,
  signatureValues,
  unpackSignature,
} from './signature/signature.js';
export { mapInvariantAppearance, mapInvariantShape, type SparseMap } from './signature/symmetry.js';
export {
  APPEARANCE,
  DETAIL_ORIENTATION,
  DETAIL_STRUCTURE,
  EDGE_LAYOUT,
  LUMA_GRID,
  LUMA_GRID_SIDE,
  ORIENTATION,
  SHAPE,
  SIGNATURE_CELLS,
  SIGNATURE_LENGTH,
  STREAMS,
  STRUCTURE,
  type Aspect,
  type Span,
  type Stream,
} from './signature/streams.js';
export { COPY_DISTANCE, copyDistance } from './copy/distance.js';
export { ORIENTATIONS } from './copy/geometry.js';
export { type Hypothesis, testHypothesis } from './copy/hypothesis.js';
export {
  ANCHOR_ROW_COUNT,
  computeAnchorOutlines,
  computeProbeOutlines,
  OUTLINE_BYTES,
  PERFECT_MATCH,
} from './copy/outline.js';
export { LEAF_ROWS, MAX_LEAF_COUNT, OutlineTable } from './copy/outline-table.js';
export {
  CONTENT_PROBE,
  FIRST_CENTRE_ROW,
  FIRST_INTERIOR_PROBE,
  FIRST_INTERIOR_ROW,
  FIRST_TILT_PROBE,
  PROBE_COUNT,
} from './copy/probes.js';
export { compareCopies, COMPARISON_VERSION, MAX_DISTANCES, type PairComparison } from './changes/compare.js';
export { detailMeasure } from './changes/detail.js';
export { FINGERPRINT_BYTES } from './copy/fingerprint.js';
export { computeMiniatureDistance, miniature } from './copy/miniature.js';
export { compareFidelity, type CopyEvidence, type FileEncoding } from './fidelity/compare.js';
export { fidelityMeasure } from './fidelity/profile.js';
