import { readdirSync } from 'node:fs';
import { getPriority } from 'node:os';
import { expect, test } from '@jest/globals';
import { WindowsThreadPriority } from '@napi-rs/nice';
import { KolmoError } from '../src/errors.js';
import { getNiceIncrement } from '../src/priority.js';
import { TaskTable } from '../src/task-table.js';
import { WorkerPool } from '../src/worker-pool.js';

const tasks = new TaskTable<any>(new URL('tasks.js', import.meta.url));

test('a task returns its result or its KolmoError, and a closed pool rejects tasks', async () => {
  const workerPool = new WorkerPool({ threads: 1 });
  expect(await workerPool.run(tasks, 'doubleValue', 21)).toBe(42);
  const error = await workerPool.run(tasks, 'doubleValue', -1).catch((error) => error);
  await workerPool.close();
  expect([error instanceof KolmoError, error.code]).toEqual([true, 'NEGATIVE']);
  await expect(workerPool.run(tasks, 'doubleValue', 1)).rejects.toThrow('closed');
});

test('the increment is a thread priority on Windows, and 0 where it would lower the process', () => {
  expect(getNiceIncrement('win32')).toBe(WindowsThreadPriority.ThreadPriorityLowest);
  expect([getNiceIncrement('darwin'), getNiceIncrement('freebsd')]).toEqual([0, 0]);
});

const canLowerPriority = process.platform === 'linux' && getPriority() < 19;

(canLowerPriority ? test : test.skip).each([
  [undefined, false],
  [true, true],
])('with lowPriorityBackground %s, a thread is lowered: %s', async (lowPriorityBackground, expected) => {
  const earlierThreads = new Set(readdirSync('/proc/self/task'));
  const workerPool = new WorkerPool({ threads: 1, lowPriorityBackground });
  try {
    await workerPool.run(tasks, 'doubleValue', 1, true);
    const threads = readdirSync('/proc/self/task').filter((id) => !earlierThreads.has(id));
    expect(threads.some((id) => getPriority(Number(id)) > getPriority())).toBe(expected);
  } finally {
    await workerPool.close();
  }
});
