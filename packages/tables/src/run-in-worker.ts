import { once } from 'node:events';
import { MessageChannel, receiveMessageOnPort, Worker } from 'node:worker_threads';
import { KolmoError, TimeSlicer } from '@kolmo/core';
import type { WorkerMessage, TableTasks } from './worker.js';

const HEAP_MEGABYTES = 3072;

/** Runs a task on a thread of its own, with a bounded heap, so that no user's file blocks or crashes the caller. */
export async function runInWorker<Task extends keyof TableTasks>(
  task: Task,
  input: Parameters<TableTasks[Task]>,
  transferList: ArrayBuffer[] = [],
): Promise<Awaited<ReturnType<TableTasks[Task]>>> {
  const { port1: resultPort, port2: port } = new MessageChannel();
  try {
    const worker = new Worker(new URL('../dist/worker.js', import.meta.url), {
      workerData: { task, input, port },
      transferList: [port, ...transferList],
      resourceLimits: { maxOldGenerationSizeMb: HEAP_MEGABYTES },
      execArgv: [],
    });
    await once(worker, 'exit');
    const timeSlicer = new TimeSlicer();
    const lists: Record<string, unknown[]> = {};
    for (;;) {
      const message = receiveMessageOnPort(resultPort)!.message as WorkerMessage;
      if ('result' in message)
        return { ...message.result, ...lists } as Awaited<ReturnType<TableTasks[Task]>>;
      (lists[message.field] ??= []).push(...message.batch);
      if (timeSlicer.isExpired) await timeSlicer.yieldToEventLoop();
    }
  } catch (error) {
    if ((error as { code?: string }).code !== 'ERR_WORKER_OUT_OF_MEMORY') throw KolmoError.revive(error);
    throw new KolmoError('LIMIT_EXCEEDED', 'The table has too many cells. Split it into smaller ones.');
  } finally {
    resultPort.close();
  }
}
