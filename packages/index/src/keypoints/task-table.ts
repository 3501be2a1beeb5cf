import { TaskTable } from '@kolmo/core';

export const keypointIndexTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/keypoints/tasks.js', import.meta.url),
);
