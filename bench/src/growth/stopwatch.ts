import { setTimeout as sleep } from 'node:timers/promises';
import { medianTime, timed } from '../common/harness.js';
import { checkFloor, markdownTable } from '../common/table.js';

export const SIZES = [1000, 10_000, 100_000];

/**
 * The most that a time may grow with ten times the images. Work on a few images should not grow at all. Work on
 * all of them grows tenfold, and a little more where it sorts or outgrows a cache.
 */
const MAX_GROWTH = { few: 3, all: 20 };
const REPEATS = 15;
const BYSTANDER_MILLISECONDS = 50;

interface Timing {
  readonly touches: keyof typeof MAX_GROWTH;
  readonly milliseconds: number;
  /** The slowest answer that the bystander got meanwhile. */
  readonly wait?: number;
}

/** The timings at one size. */
export class Stopwatch {
  readonly timings = new Map<string, Timing>();
  /** A quick request that another user keeps making during long work. */
  bystander?: () => Promise<unknown>;

  constructor(readonly size: number) {}

  /** Work whose job does not grow with the collection. It gets the number of its call. */
  async few(name: string, work: (call: number) => Promise<unknown>, repeats = REPEATS): Promise<void> {
    this.#note(name, { touches: 'few', milliseconds: await medianTime(repeats, work) });
  }

  /** Like `few`, for short work that may have to pass every image. */
  async scan(name: string, work: (call: number) => Promise<unknown>): Promise<void> {
    this.#note(name, { touches: 'all', milliseconds: await medianTime(3, work) });
  }

  /** Long work on every image, done once. */
  async all<Result>(name: string, work: () => Promise<Result>): Promise<Result> {
    const { bystander } = this;
    let [working, wait] = [true, 0];
    const ask = async (): Promise<void> => {
      for (; bystander && working; await sleep(BYSTANDER_MILLISECONDS))
        wait = Math.max(wait, await timed(bystander));
    };
    let result!: Result;
    const [milliseconds] = await Promise.all([
      timed(async () => (result = await work())).finally(() => (working = false)),
      ask(),
    ]);
    this.#note(name, { touches: 'all', milliseconds, wait: bystander && wait });
    return result;
  }

  /** A time that the caller measured, of work that should not grow. */
  record(name: string, milliseconds: number): void {
    this.#note(name, { touches: 'few', milliseconds });
  }

  #note(name: string, timing: Timing): void {
    this.timings.set(name, timing);
    const wait = timing.wait === undefined ? '' : `, others waited ${duration(timing.wait)}`;
    console.error(`${this.size}: ${name}: ${duration(timing.milliseconds)}${wait}`);
  }
}

function duration(milliseconds: number): string {
  const [value, unit] = milliseconds < 995 ? [milliseconds, 'ms'] : [milliseconds / 1000, 's'];
  return `${Number(value.toPrecision(2))} ${unit}`;
}

/** Growth is from the last size but one to the last, where fixed costs hide the least. */
export function growthTable(title: string, watches: readonly Stopwatch[]): Promise<string> {
  const largest = watches[watches.length - 1];
  const waits = [...largest.timings.values()].some(({ wait }) => wait !== undefined);
  const rows = [...largest.timings].map(([name, { touches, milliseconds, wait }]) => {
    const times = watches.map(({ timings }) => timings.get(name)!.milliseconds);
    const growth = milliseconds / times[times.length - 2];
    checkFloor(`the allowed growth over that of "${name}" in ${title}`, MAX_GROWTH[touches] / growth, 1);
    const waited = waits ? [wait === undefined ? '' : duration(wait)] : [];
    return [name, ...times.map(duration), `${growth.toFixed(1)}×`, ...waited];
  });
  const sizes = watches.map(({ size }) => size.toLocaleString('en'));
  return markdownTable([title, ...sizes, 'growth', ...(waits ? ['others wait'] : [])], rows);
}
