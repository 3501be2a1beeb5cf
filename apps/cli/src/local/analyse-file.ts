import { KolmoError } from '@kolmo/core';
import type { Measure } from '@kolmo/distance';
import type { Analyser, Analysis, Region, View } from '@kolmo/imaging';

/** Analyses a file that the user named, and names it in a refusal. */
export async function analyseFile(
  analyser: Analyser,
  path: string,
  measures: readonly Measure[],
  view: View,
  region?: Region,
): Promise<Analysis> {
  const [result] = await analyser.analyseAll([{ path, region }], measures, view);
  if ('reason' in result) throw new KolmoError(result.code, `${path}: ${result.reason}`);
  return result;
}
