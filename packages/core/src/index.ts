// The worker pool has its own entry point, `@kolmo/core/workers`, so that worker threads and decoder processes do not load Piscina.
export { splitIntoBatches, splitIntoSubarrays } from './batches.js';
export { getTableItem, packByteTable, unpackByteTable, type ByteTable } from './byte-table.js';
export { KolmoError } from './errors.js';
export { formatCount } from './format-count.js';
export type { RankerInput } from './ranker-input.js';
export { TaskTable, type TaskInput, type TaskOutput } from './task-table.js';
export { TimeSlicer } from './time-slicer.js';
