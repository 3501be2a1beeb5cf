import { createRequire } from 'node:module';
import type { SingleBar } from 'cli-progress';
import { printable } from './output.js';

/** Work that ends sooner than this shows no bar. */
const QUIET_MILLISECONDS = 200;

/** A progress bar on standard error. It shows only in a terminal, and leaves nothing behind. */
export class Progress {
  /** One line holds one bar: work inside other work stays quiet. */
  private static showing = false;
  private readonly started = performance.now();
  private bar?: SingleBar;
  private done = 0;

  constructor(
    private readonly label: string,
    private total = 0,
  ) {}

  /** Runs `work` with a bar, and removes the bar however it ends. */
  static async during<Result>(
    label: string,
    total: number,
    work: (progress: Progress) => Promise<Result>,
  ): Promise<Result> {
    const progress = new Progress(label, total);
    try {
      return await work(progress);
    } finally {
      progress.stop();
    }
  }

  advance(count = 1): void {
    this.update(this.done + count);
  }

  update(done: number, total = this.total): void {
    [this.done, this.total] = [done, total];
    const due = performance.now() - this.started > QUIET_MILLISECONDS && done < total;
    if (due && process.stderr.isTTY && !Progress.showing) {
      Progress.showing = true;
      const format = '{label} {bar} {value}/{total}, {eta_formatted} left';
      // With `linewrap`, the library cuts the line itself and leaves the terminal's modes alone.
      const options = { format, barsize: 24, clearOnComplete: true, etaBuffer: 200, linewrap: true };
      const { Presets, SingleBar } = createRequire(import.meta.url)(
        'cli-progress',
      ) as typeof import('cli-progress');
      this.bar = new SingleBar(options, Presets.shades_classic);
      this.bar.start(total, done, { label: printable(this.label) });
    }
    this.bar?.setTotal(total);
    this.bar?.update(done);
  }

  stop(): void {
    if (!this.bar) return;
    this.bar.stop();
    this.bar = undefined;
    Progress.showing = false;
  }
}
