import { TaskTable } from '@kolmo/core';

export const pgvectorTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/pgvector/tasks.js', import.meta.url),
);
