import { workerData, type MessagePort } from 'node:worker_threads';
import { parseLabels } from './parse-labels.js';
import { parseList, parseVectors } from './parse-vectors.js';
import type { CellValue } from './write-csv.js';
import type { writeParquetTable } from './write-parquet.js';

const TASKS = {
  labels: parseLabels,
  vectors: parseVectors,
  list: (...input: Parameters<typeof parseList>) => ({ list: parseList(...input) }),
  workbook: async (rows: CellValue[][]) => {
    const { default: writeWorkbook } = await import('write-excel-file/node');
    return { bytes: await writeWorkbook(rows).toBuffer() };
  },
  parquet: async (...input: Parameters<typeof writeParquetTable>) => ({
    bytes: await (await import('./write-parquet.js')).writeParquetTable(...input),
  }),
};

export type TableTasks = typeof TASKS;

/** Lists are sent in batches before the rest of the result, since deserializing blocks the receiver for the whole of a message. */
export type WorkerMessage = { field: string; batch: unknown[] } | { result: object };

const BATCH_SIZE = 2000;

const { task, input, port } = workerData as { task: keyof TableTasks; input: unknown[]; port: MessagePort };
const result = (await (TASKS[task] as (...input: unknown[]) => Promise<Record<string, unknown>> | object)(
  ...input,
)) as Record<string, unknown>;
for (const [field, list] of Object.entries(result)) {
  if (!Array.isArray(list)) continue;
  for (let start = 0; start < list.length; start += BATCH_SIZE)
    port.postMessage({ field, batch: list.slice(start, start + BATCH_SIZE) });
  result[field] = [];
}
port.postMessage(
  { result },
  result.values instanceof Float32Array ? [result.values.buffer as ArrayBuffer] : [],
);
