import { TaskTable } from '@kolmo/core';

export const duplicateTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/duplicates/tasks.js', import.meta.url),
);
