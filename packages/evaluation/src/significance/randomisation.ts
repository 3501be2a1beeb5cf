// Fisher's paired randomisation test. If two measures are alike, each query's difference is as likely to have
// either sign, so p is the share of sign patterns whose sum lies as far from zero as the observed one.
// Few differences are enumerated. Otherwise p = (extreme + 1) / (patterns + 1) over seeded patterns.
import { TimeSlicer } from '@kolmo/core';
import { seededRandom } from '@kolmo/distance';

const PATTERNS = 9999;
const MAX_ENUMERATED = 13;

export async function randomisationTest(
  differences: readonly number[],
  seed: number,
  timeSlicer = new TimeSlicer(),
): Promise<number> {
  const values = differences.filter((difference) => difference !== 0);
  const enumerated = values.length <= MAX_ENUMERATED;
  const patterns = enumerated ? 2 ** values.length : PATTERNS;
  const random = seededRandom(seed);
  const sums = new Float64Array(patterns);
  const signedSums = new Float64Array(4 * 256);
  for (let start = 0; start < values.length; start += 32) {
    tabulate(values.slice(start, start + 32), signedSums);
    addPatterns(sums, signedSums, enumerated ? undefined : random);
    if (timeSlicer.isExpired) await timeSlicer.yieldToEventLoop();
  }
  // Sums that are equal but for rounding must count as equal: P@k takes few different values.
  const observed = Math.abs(values.reduce((sum, value) => sum + value, 0)) - 1e-9;
  const extreme = sums.filter((sum) => Math.abs(sum) >= observed).length;
  return enumerated ? extreme / patterns : (extreme + 1) / (patterns + 1);
}

/** The sum of each eight values under each of their 256 sign patterns, so that one random byte signs eight queries. */
function tabulate(values: readonly number[], signedSums: Float64Array): void {
  for (let byte = 0; byte < 4; byte++) {
    const table = signedSums.subarray(256 * byte);
    table[0] = 0;
    for (let bit = 0; bit < 8; bit++) {
      const value = values[8 * byte + bit] ?? 0;
      for (let pattern = 0; pattern < 1 << bit; pattern++) {
        table[pattern + (1 << bit)] = table[pattern] - value;
        table[pattern] += value;
      }
    }
  }
}

function addPatterns(sums: Float64Array, table: Float64Array, random: (() => number) | undefined): void {
  for (let pattern = 0; pattern < sums.length; pattern++) {
    const bits = random ? (random() * 2 ** 32) | 0 : pattern;
    sums[pattern] +=
      table[bits & 255] +
      table[256 + ((bits >>> 8) & 255)] +
      table[512 + ((bits >>> 16) & 255)] +
      table[768 + (bits >>> 24)];
  }
}
