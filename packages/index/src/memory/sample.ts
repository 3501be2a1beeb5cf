import type { WorkerPool } from '@kolmo/core/workers';
import type { ImageKeys } from '../model/keys.js';
import { indexTasks } from './task-table.js';

/** As `IndexReader.sampleIds`, for images that are in no index yet. */
export function sampleKeys(
  workerPool: WorkerPool,
  keys: ImageKeys,
  count: number,
  background: boolean,
): Promise<ImageKeys> {
  return workerPool.run(indexTasks, 'sampleKeys', { keys, count }, background);
}
