import { createRequire } from 'node:module';
import { availableParallelism } from 'node:os';
import type { Piscina } from 'piscina';
import { KolmoError } from './errors.js';
import { getNiceIncrement } from './priority.js';
import type { TaskInput, TaskOutput, TaskTable } from './task-table.js';

/** Piscina is loaded with the first thread. */
function loadPiscina(): typeof Piscina {
  return (createRequire(import.meta.url)('piscina') as typeof import('piscina')).Piscina;
}

const IDLE_TIMEOUT_MS = 30_000;

export interface WorkerPoolOptions {
  threads?: number;
  /** Lowers the priority of background tasks. Without queries to favour, that only lets other programs starve them. */
  lowPriorityBackground?: boolean;
  /** Short tasks that run on the calling thread unless they are `background`, to spare a brief process a thread's start. */
  inlineTaskNames?: readonly string[];
}

/**
 * The worker threads of a process, shared by all task tables. Queries and background tasks have separate threads.
 * With `lowPriorityBackground`, a query gets a core at once even while an evaluation uses them all.
 */
export class WorkerPool {
  readonly threads: number;
  readonly #pools = new Map<boolean, Piscina>();
  readonly #niceIncrement: number;
  readonly #inlineTaskNames: readonly string[];
  #isClosed = false;

  constructor({
    threads = availableParallelism(),
    lowPriorityBackground = false,
    inlineTaskNames = [],
  }: WorkerPoolOptions = {}) {
    this.#niceIncrement = lowPriorityBackground ? getNiceIncrement(process.platform) : 0;
    this.threads = threads;
    this.#inlineTaskNames = inlineTaskNames;
  }

  async run<Tasks, Name extends keyof Tasks & string>(
    table: TaskTable<Tasks>,
    name: Name,
    input: TaskInput<Tasks[Name]>,
    background = false,
  ): Promise<TaskOutput<Tasks[Name]>> {
    if (!background && this.#inlineTaskNames.includes(name)) {
      const tasks = (await import(table.moduleUrl.href)) as Record<
        Name,
        (input: unknown) => TaskOutput<Tasks[Name]>
      >;
      return tasks[name](input);
    }
    const handler = { filename: table.moduleUrl.href, name };
    try {
      return (await this.#getPool(background, handler).run(input, handler)) as TaskOutput<Tasks[Name]>;
    } catch (error) {
      throw KolmoError.revive(error);
    }
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    // Piscina emits an error for a result that arrives after `destroy`. Without a listener it would end the process.
    await Promise.all([...this.#pools.values()].map((pool) => pool.on('error', () => {}).destroy()));
  }

  /** A new thread loads the module of `preloaded` before it accepts tasks. */
  #getPool(background: boolean, preloaded: { filename: string; name: string }): Piscina {
    if (this.#isClosed) throw new Error('The worker pool is closed.');
    return this.#pools.getOrInsertComputed(
      background,
      () =>
        new (loadPiscina())({
          ...preloaded,
          // One thread stays, so that a query never waits for a thread to start.
          minThreads: background ? 0 : 1,
          maxThreads: this.threads,
          idleTimeout: IDLE_TIMEOUT_MS,
          // A second task is queued on the thread, so that it never idles while the main thread is busy.
          concurrentTasksPerWorker: background ? 2 : 1,
          niceIncrement: background ? this.#niceIncrement : 0,
          recordTiming: false,
        }),
    );
  }
}
