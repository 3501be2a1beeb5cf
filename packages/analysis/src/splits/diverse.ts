import { TaskTable } from '@kolmo/core';
import type { IdSubset, SearchIndex } from '@kolmo/search';

const splitTasks = new TaskTable<typeof import('./tasks.js')>(
  new URL('../../dist/splits/tasks.js', import.meta.url),
);

/** The ids of `count` images that are unlike each other. Any prefix of them is such a choice too. */
export async function pickDiverseImages(
  index: SearchIndex,
  count: number,
  within?: IdSubset,
): Promise<number[]> {
  const { reader, dependencies } = index.getSnapshot();
  const listed = await reader.readVectors({ within });
  return listed.ids.length === 0
    ? []
    : dependencies.workerPool.run(splitTasks, 'traverseFarthest', { ...listed, count });
}
