import { LRUCache } from 'lru-cache';

/** The latest results by key. Callers share a computation in progress, so none may abort it. Failures are not cached. */
export class PromiseCache<Value> {
  readonly #results: LRUCache<string, Promise<Value>>;

  constructor(maxCount: number) {
    this.#results = new LRUCache({ max: maxCount });
  }

  getOrCompute(key: string, compute: () => Promise<Value>): Promise<Value> {
    let result = this.#results.get(key);
    if (!result) {
      result = compute();
      result.catch(() => this.delete(key));
      this.#results.set(key, result);
    }
    return result;
  }

  deleteWhere(predicate: (key: string) => boolean): void {
    for (const key of [...this.#results.keys()]) if (predicate(key)) this.delete(key);
  }

  delete(key: string): void {
    this.#results.delete(key);
  }
}
