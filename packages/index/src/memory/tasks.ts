/** The worker tasks of `MemoryIndex`. */
import type { ScoredList } from '@kolmo/core/math';
import { getOrCreate, isCached } from '@kolmo/core/thread-cache';
import { KEY_WORDS, selectKeys, type ImageKeys } from '../model/keys.js';
import { sortByHash, takeDistinct } from './hash-order.js';
import * as nearest from './nearest.js';
import { listRows, type RowSet } from './row-set.js';
import { StoreScanner, type ScanRequest } from './scan.js';
import type { StoreHandle, StoreMemories } from './store.js';

/** The task returns undefined if its input has no `memories` and the thread has not cached them. */
function withScanner<Input extends { store: StoreHandle }, Result>(
  task: (scanner: StoreScanner, input: Input) => Result,
): (input: Input & { memories?: StoreMemories }) => Result | undefined {
  return (input) => {
    const { store, memories } = input;
    if (!memories && !isCached(store.cacheKey)) return undefined;
    const scanner = getOrCreate(store.cacheKey, () => new StoreScanner(memories!));
    return task(scanner, input);
  };
}

export const scanRows = withScanner((scanner, scan: ScanRequest): ScoredList => scanner.findBestRows(scan));
export const findNearest = withScanner(nearest.findNearest);

export function sortRows({ keys, rows }: { keys: ImageKeys; rows: RowSet }): Uint32Array {
  return sortByHash(keys, listRows(rows));
}

export function sampleKeys({ keys, count }: { keys: ImageKeys; count: number }): ImageKeys {
  const positions = new Uint32Array(keys.length / KEY_WORDS).map((_, position) => position);
  return selectKeys(keys, takeDistinct(keys, sortByHash(keys, positions), count));
}
