import { setMaxListeners } from 'node:events';
import { toFailure } from '../common/errors.js';
import type { Log } from '../common/log.js';
import { detectOutage } from '../common/outage.js';
import type { Database } from '../database/database.js';
import type { TaskFunction, TaskHandler } from './job.js';
import { abortWhenStale } from './polling.js';
import type { Task, TaskQueue } from './tasks.js';

/** What `TaskHandler.open` prepared for one attempt of another process's job, such as a run's index. */
interface TaskSession {
  controller: AbortController;
  computeTask: Promise<TaskFunction<never, unknown>>;
}

/** Computes the tasks of one kind until `stop` aborts. Those in progress are then finished or handed back. */
export function runTasks(
  { db, tasks, log }: { db: Database; tasks: TaskQueue; log: Log },
  handler: TaskHandler,
  stop: AbortSignal,
): Promise<void> {
  const sessions = new Map<string, TaskSession>();
  stop.addEventListener('abort', () => sessions.forEach(({ controller }) => controller.abort()));

  function openSession({ jobId: id, attempt }: Task, key: string): TaskSession {
    const controller = new AbortController();
    const { signal } = controller;
    setMaxListeners(0, signal);
    signal.addEventListener('abort', () => sessions.delete(key));
    const where = { id, attempt, state: 'RUNNING' } as const;
    void abortWhenStale(controller, async () => (await db.prisma.job.count({ where })) > 0);
    const computeTask = db.prisma.job
      .findUniqueOrThrow({ where: { id }, select: { input: true, collection: true } })
      .then((job) => handler.open({ ...job, signal }));
    return { controller, computeTask };
  }

  return tasks.consume(handler, stop, async (task) => {
    if (stop.aborted) return undefined;
    const key = `${task.jobId}:${task.attempt}`;
    const { controller, computeTask } = sessions.getOrInsertComputed(key, () => openSession(task, key));
    try {
      return { output: await (await computeTask)(task.input as never) };
    } catch (error) {
      const isInterrupted = controller.signal.aborted || detectOutage(error)?.code === 'DATABASE_UNAVAILABLE';
      controller.abort();
      return isInterrupted ? undefined : { failure: toFailure(error, log) };
    }
  });
}
