import { TaskTable } from '@kolmo/core';

export const learningTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/learning/tasks.js', import.meta.url),
);
