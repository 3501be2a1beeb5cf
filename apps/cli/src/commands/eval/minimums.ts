/** `--min`: the scores below which an evaluation fails. */
import { KolmoError } from '@kolmo/core';
import type { Summary } from '@kolmo/evaluation';
import { InvalidArgumentError } from 'commander';
import { warn } from '../../terminal/output.js';

export interface Minimum {
  metric: string;
  value: number;
}

export function collectMinimums(text: string, earlier: Minimum[] = []): Minimum[] {
  const minimums = text.split(',').map((part) => {
    const [, metric, value] = /^\s*([^=\s]+)\s*=\s*(\d*\.?\d+)\s*$/.exec(part) ?? [];
    if (!metric) throw new InvalidArgumentError('Expected a metric and a number, as in map=0.8 or p@20=0.9.');
    return { metric, value: Number(value) };
  });
  return [...earlier, ...minimums];
}

/** Sets the exit code to 1 if any measure scores less than a minimum. */
export function checkMinimums(measures: Summary['measures'], minimums: readonly Minimum[]): void {
  for (const { measure, metrics } of measures) {
    for (const { metric, value } of minimums) {
      const name = Object.keys(metrics).find((known) => known.toLowerCase() === metric.toLowerCase());
      if (!name)
        throw new KolmoError(
          'INVALID_OPTION',
          `Expected one of ${Object.keys(metrics).join(', ')} for the metric of --min, but received "${metric}".`,
        );
      if (metrics[name].mean >= value) continue;
      warn(`${measure} has ${name} ${metrics[name].mean.toFixed(4)}, below the minimum of ${value}.`);
      process.exitCode = 1;
    }
  }
}
