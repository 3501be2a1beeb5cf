export { sampleKeys } from './memory/sample.js';
export { MemoryIndex } from './memory/memory-index.js';
export { decodeCounts } from './model/decode.js';
export { getKeyIds, KEY_WORDS, packKeys, type Entry, type ImageKeys } from './model/keys.js';
export { encodeSketches, FIELDS, readNovelty, type FieldName, type Sketches } from './model/sketch.js';
export * from './model/vector-index.js';
export { listSketches, selectVectors, type VectorList } from './model/vector-list.js';
