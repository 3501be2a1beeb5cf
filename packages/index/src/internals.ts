// The in-memory store and its scan, for benchmarks only.
export { addRow, createRowSet, type RowSet } from './memory/row-set.js';
export { ScanPool } from './memory/scan-pool.js';
export { StoreScanner, type ScanRequest } from './memory/scan.js';
export { SketchStore } from './memory/store.js';
export {
  buildScanWeights,
  EMBEDDING_FIELD,
  getSketch,
  readField,
  SKETCH_BYTES,
  writeField,
  type ScanWeights,
} from './model/sketch.js';
