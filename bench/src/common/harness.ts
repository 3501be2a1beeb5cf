import { mkdtemp, rm } from 'node:fs/promises';
import { availableParallelism, tmpdir } from 'node:os';
import { join } from 'node:path';
import { KolmoError } from '@kolmo/core';

/** Of many calls, `milliseconds` is the median. */
export interface Timing {
  readonly milliseconds: number;
  readonly p99?: number;
  /** Set if `milliseconds` is the inverse of a throughput. */
  readonly isRate?: boolean;
}

/** One line of the speed table. With `against`, it is a ratio between two times from the same run. */
export interface Row extends Timing {
  readonly work: string;
  readonly maxMilliseconds?: number;
  readonly against?: Timing & {
    readonly name: string;
    /** The least that the other's time divided by ours may be. */
    readonly floor?: number;
    readonly goal?: number;
  };
}

/** A size, with the most that it may be. */
export interface SizeRow {
  readonly work: string;
  readonly bytes: number;
  readonly floor: number;
  readonly goal: number;
}

export interface Section {
  /** The word that selects this section on the command line. */
  readonly name: string;
  readonly title: string;
  rows(): AsyncIterable<Row | SizeRow>;
}

export function requireSetting(name: string, meaning: string): string {
  const value = process.env[name];
  if (!value) throw new KolmoError('MISSING_SETTING', `Set ${name} to ${meaning}.`);
  return value;
}

/** The folder of a public data set. */
export function dataset(name: string): string {
  return join(requireSetting('KOLMO_DATASETS', 'the folder that holds the data sets'), name);
}

export async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function median(values: readonly number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1];
}

export function timing(times: readonly number[]): Timing {
  const p99 = times.toSorted((a, b) => a - b)[Math.ceil(0.99 * times.length) - 1];
  return { milliseconds: median(times), p99 };
}

/** The median time of `repeats` calls, after a few that warm up. `work` gets the number of its call. */
export async function medianTime(repeats: number, work: (call: number) => unknown): Promise<number> {
  const warmUps = Math.ceil(repeats / 5);
  const times: number[] = [];
  for (let call = 0; call < warmUps + repeats; call++) times.push(await timed(() => work(call)));
  return median(times.slice(warmUps));
}

/** Maps items with enough calls under way to fill every core. */
export async function onAllCores<Item, Result>(
  items: readonly Item[],
  work: (item: Item, at: number) => Promise<Result>,
): Promise<Result[]> {
  const results = new Array<Result>(items.length);
  const queue = items.entries();
  const lane = async (): Promise<void> => {
    for (const [at, item] of queue) results[at] = await work(item, at);
  };
  await Promise.all(Array.from({ length: 2 * availableParallelism() }, lane));
  return results;
}

export function range(count: number): number[] {
  return Array.from({ length: count }, (_, at) => at);
}

/** An empty folder, and a function that deletes it. */
export async function scratchFolder(): Promise<{ path: string; remove(): Promise<void> }> {
  const path = await mkdtemp(join(tmpdir(), 'kolmo-bench-'));
  return { path, remove: () => rm(path, { recursive: true, force: true }) };
}
