import type { TaskInput, TaskOutput } from '@kolmo/core';
import type { ScoredList } from '@kolmo/core/math';
import type { WorkerPool } from '@kolmo/core/workers';
import { countRows } from './row-set.js';
import type { ScanRequest } from './scan.js';
import type { StoreMemories } from './store.js';
import { indexTasks } from './task-table.js';
import { selectTopK } from './top-k.js';

/** With the prefilter the minimum is larger, since each thread reads most sketches until its threshold has risen. */
const MIN_ROWS_PER_THREAD = { exact: 120_000, prefiltered: 1_000_000 };

/** The cost of reading a sketch at a random address, relative to a sequential read. */
const RANDOM_READ_COST = 3;

type Tasks = typeof indexTasks.tasks;

/** Runs the scans of one store on worker threads. */
export class ScanPool {
  constructor(
    private readonly workerPool: WorkerPool,
    private readonly memories: StoreMemories,
  ) {}

  /**
   * V8 counts each WebAssembly memory that a thread receives as newly allocated, and a large one costs a full garbage
   * collection. So the memories are sent only to a thread that lacks them.
   */
  async run<Name extends 'scanRows' | 'findNearest'>(
    name: Name,
    input: TaskInput<Tasks[Name]>,
    background?: boolean,
  ): Promise<NonNullable<TaskOutput<Tasks[Name]>>> {
    const { workerPool, memories } = this;
    const result = await workerPool.run(indexTasks, name, input, background);
    return result ?? (await workerPool.run(indexTasks, name, { ...input, memories }, background))!;
  }

  chooseThreadCount({
    store: { rows },
    candidateRows,
    usePrefilter,
  }: Omit<ScanRequest, 'weights' | 'count'>): number {
    const usefulCount = usePrefilter
      ? rows / MIN_ROWS_PER_THREAD.prefiltered
      : Math.min(rows, RANDOM_READ_COST * countRows(candidateRows)) / MIN_ROWS_PER_THREAD.exact;
    return Math.max(1, Math.min(this.workerPool.threads, Math.floor(usefulCount)));
  }

  /** Returns what `StoreScanner.findBestRows` does, from threads that each scan one range of rows. */
  async scanInParallel(scan: ScanRequest, threadCount: number): Promise<ScoredList> {
    const { store, candidateRows, count } = scan;
    const wordCount = Math.ceil(candidateRows.length / threadCount);
    const results = await Promise.all(
      Array.from({ length: threadCount }, (_, thread) =>
        this.run('scanRows', {
          ...scan,
          candidateRows: candidateRows.slice(thread * wordCount, (thread + 1) * wordCount),
          firstRow: 32 * thread * wordCount,
        }),
      ),
    );
    const items = new Uint32Array(results.flatMap(({ items }) => [...items]));
    const values = new Float64Array(results.flatMap(({ values }) => [...values]));
    return selectTopK({ items, values }, store.keys, count);
  }
}
