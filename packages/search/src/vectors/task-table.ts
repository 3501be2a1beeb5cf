import { TaskTable } from '@kolmo/core';

export const vectorTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/vectors/tasks.js', import.meta.url),
);
