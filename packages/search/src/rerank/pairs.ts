/** Computations on features that the caller has loaded. They need no index. */
import type { WorkerPool } from '@kolmo/core/workers';
import type { Aspect, Measure } from '@kolmo/distance';
import { rerankTasks } from './task-table.js';
import type { SharesTask } from './tasks.js';

export function computePairDistance(
  workerPool: WorkerPool,
  { spec }: Measure,
  x: Uint8Array,
  y: Uint8Array,
): Promise<number> {
  return workerPool.run(rerankTasks, 'computePairDistance', { spec, x, y });
}

/** From signatures, the share of each aspect in each match's distance to its nearest example. */
export function computeAspectShares(
  workerPool: WorkerPool,
  signatures: SharesTask,
): Promise<(Record<Aspect, number> | null)[]> {
  return workerPool.run(rerankTasks, 'computeAspectShares', signatures);
}
