import { TaskTable } from '@kolmo/core';

export const rerankTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/rerank/tasks.js', import.meta.url),
);
