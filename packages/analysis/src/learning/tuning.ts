import { packByteTable } from '@kolmo/core';
import { createScorer } from '@kolmo/index';
import type { Tuning } from '@kolmo/search';
import { learningTasks } from './task-table.js';
import type { Classes } from './training-set.js';

/**
 * A tuning extends each embedding by its scores for the collection's labels, so that images of one class come closer.
 * Its classifier belongs to one projection, so `loadClasses` is called again after a refit. Equal `cacheKey`s must
 * mean equal classes. Ids that have left the collection are ignored.
 */
export function createTuning(cacheKey: string, loadClasses: () => Classes | Promise<Classes>): Tuning {
  return {
    cacheKey,
    async fitScorer({ reader, dependencies }, background) {
      const classes = await loadClasses();
      const task = { ...(await reader.readVectors({ within: { ids: classes.flat() } })), classes };
      const classifier = await dependencies.workerPool.run(learningTasks, 'fitClassifier', task, background);
      return createScorer(
        learningTasks,
        'scoreByTunedDiffusion',
        packByteTable([classifier], crypto.randomUUID()),
      );
    },
  };
}
