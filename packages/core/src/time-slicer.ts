import { setImmediate } from 'node:timers/promises';

const SLICE_MS = 3;

/** Splits long synchronous work into time slices. Between slices it runs the event loop and checks `signal`. */
export class TimeSlicer {
  readonly #signal: AbortSignal | undefined;
  #deadline = performance.now() + SLICE_MS;

  constructor(signal?: AbortSignal) {
    signal?.throwIfAborted();
    this.#signal = signal;
  }

  get isExpired(): boolean {
    return performance.now() > this.#deadline;
  }

  async yieldToEventLoop(): Promise<void> {
    await setImmediate();
    this.#signal?.throwIfAborted();
    this.#deadline = performance.now() + SLICE_MS;
  }

  async forEach<Item>(items: Iterable<Item>, visit: (item: Item, index: number) => unknown): Promise<void> {
    let index = 0;
    for (const item of items) {
      visit(item, index++);
      if (this.isExpired) await this.yieldToEventLoop();
    }
  }

  async map<Item, Result>(
    items: Iterable<Item>,
    transform: (item: Item, index: number) => Result,
  ): Promise<Result[]> {
    const results: Result[] = [];
    await this.forEach(items, (item, index) => results.push(transform(item, index)));
    return results;
  }

  async filter<Item>(items: Iterable<Item>, predicate: (item: Item) => boolean): Promise<Item[]> {
    const matches: Item[] = [];
    await this.forEach(items, (item) => predicate(item) && matches.push(item));
    return matches;
  }
}
