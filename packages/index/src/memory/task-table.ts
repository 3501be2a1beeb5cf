import { TaskTable } from '@kolmo/core';

export const indexTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/memory/tasks.js', import.meta.url),
);
