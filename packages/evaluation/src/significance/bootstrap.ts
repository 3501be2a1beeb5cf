// The percentile bootstrap: draw the queries again with replacement, and keep the middle 95% of the means.
import { TimeSlicer } from '@kolmo/core';
import { seededRandom } from '@kolmo/distance';
import { mean } from '../util/collections.js';

export interface Interval {
  mean: number;
  low: number;
  high: number;
}

const RESAMPLES = 999;
/** The 25th of 999 ordered means is their 2.5th percentile. */
const TAIL = 25;

/** The mean of each column of per-query values, with its 95% interval. The columns share their resamples. */
export async function bootstrap(
  columns: readonly (readonly number[])[],
  seed: number,
  timeSlicer = new TimeSlicer(),
): Promise<Interval[]> {
  const values = await timeSlicer.map(columns, (column) => Float64Array.from(column));
  const random = seededRandom(seed);
  const draws = new Uint32Array(columns[0].length);
  const means = columns.map(() => new Float64Array(RESAMPLES));
  for (let resample = 0; resample < RESAMPLES; resample++) {
    draw(draws, random);
    await timeSlicer.forEach(
      values,
      (column, index) => (means[index][resample] = weightedMean(column, draws)),
    );
  }
  return timeSlicer.map(means, (sample, index) => {
    sample.sort();
    return { mean: mean(columns[index]), low: sample[TAIL - 1], high: sample[RESAMPLES - TAIL] };
  });
}

/** Counts how often each query is drawn. */
function draw(draws: Uint32Array, random: () => number): void {
  draws.fill(0);
  for (let i = 0; i < draws.length; i++) draws[(random() * draws.length) | 0]++;
}

function weightedMean(values: Float64Array, draws: Uint32Array): number {
  let sum = 0;
  for (let i = 0; i < values.length; i++) sum += values[i] * draws[i];
  return sum / values.length;
}
