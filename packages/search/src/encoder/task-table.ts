import { TaskTable } from '@kolmo/core';

export const encoderTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/encoder/tasks.js', import.meta.url),
);
