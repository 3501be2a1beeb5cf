import { TaskTable } from '@kolmo/core';
import type { WorkerPool } from '@kolmo/core/workers';
import type { ContentFeatures } from './tasks.js';

const editTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/edits/tasks.js', import.meta.url),
);

/** For each pair of contents, whether the second is an edit of the first. It runs in the background. */
export function detectEdits(
  workerPool: WorkerPool,
  pairs: readonly (readonly [ContentFeatures, ContentFeatures])[],
): Promise<boolean[]> {
  return workerPool.run(editTasks, 'detectEdits', pairs, true);
}
