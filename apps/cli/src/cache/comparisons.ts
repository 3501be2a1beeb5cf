import type { ComparisonStore } from '@kolmo/analysis';
import { COMPARISON_VERSION, type PairComparison } from '@kolmo/distance';
import { DECODER_VERSION } from '@kolmo/imaging';
import { type CacheDirectory, cacheName } from './directory.js';

const VERSION = `${COMPARISON_VERSION} ${DECODER_VERSION}`;

interface CacheFile {
  readonly version: string;
  readonly results: Map<string, PairComparison>;
}

/** Runs `work` with the comparisons that the last run with this `scope` used, and saves those that it uses. */
export async function withComparisonCache<Result>(
  directory: CacheDirectory,
  scope: readonly string[],
  work: (store: ComparisonStore) => Promise<Result>,
): Promise<Result> {
  const name = `comparisons-${cacheName(scope)}`;
  const file = directory.readValue<CacheFile>(name);
  const stored = file?.version === VERSION ? file.results : undefined;
  const results = new Map<string, PairComparison>();
  let hasNewResults = false;
  const result = await work({
    readComparisons: (pairs) =>
      Promise.resolve(
        pairs.map((pair) => {
          const comparison = stored?.get(pair.join());
          if (comparison) results.set(pair.join(), comparison);
          return comparison;
        }),
      ),
    writeComparisons(entries) {
      for (const [pair, comparison] of entries) results.set(pair.join(), comparison);
      hasNewResults = true;
      return Promise.resolve();
    },
  });
  if (hasNewResults) directory.writeValue(name, { version: VERSION, results } satisfies CacheFile);
  return result;
}
