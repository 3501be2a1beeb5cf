/**
 * A module whose exported functions run on worker threads. Each takes one argument, which is structured-cloned.
 * Declare one with the module's type: `new TaskTable<typeof import('./tasks.js')>(url)`.
 */
export class TaskTable<Tasks> {
  /** Carries the type only. */
  declare readonly tasks: Tasks;

  /** `moduleUrl` must name the compiled file, since worker threads load no TypeScript. */
  constructor(readonly moduleUrl: URL) {}
}

export type TaskInput<Task> = Task extends (input: infer Input) => unknown ? Input : never;
export type TaskOutput<Task> = Task extends (input: never) => infer Output ? Awaited<Output> : never;
