import { afterAll, expect, test } from '@jest/globals';
import { WorkerPool } from '@kolmo/core/workers';
import { parseMeasure, type Measure } from '@kolmo/distance';
import { SearchIndex } from '../src/index.js';
import { Collection, featureOf, range } from './collection.js';

const workerPool = new WorkerPool({ threads: 1 });
afterAll(() => workerPool.close());

const measure = parseMeasure('gzip:size=1024');

/** An index of small images, whose first `paddedCount` loads under `measure` return features of 3 MiB. */
async function openIndex(imageCount: number, paddedCount: number) {
  const batchSizes: number[] = [];
  const padded = new Uint8Array(3 * 2 ** 20);
  const load = async (requested: Measure, ids: readonly number[]) => {
    if (requested !== measure) return ids.map((id) => featureOf(requested, id));
    return batchSizes.push(ids.length) <= paddedCount
      ? ids.map(() => padded)
      : ids.map((id) => featureOf(measure, id));
  };
  const entries = range(1, imageCount).map((id) => new Collection().entry(id));
  return { index: await SearchIndex.open({ workerPool, load, entries }), batchSizes };
}

test('large features are loaded in small batches, and stay in memory only within a limit', async () => {
  const search = async ({ index }: Awaited<ReturnType<typeof openIndex>>) => {
    const [ranking] = await Array.fromAsync(
      index.rankAll({ measure, queries: [{ example: { id: 1 } }], exact: true }),
    );
    return ranking.ids;
  };
  const resident = await openIndex(200, 0);
  const expectedIds = await search(resident);
  expect(resident.batchSizes).toEqual(Array(20).fill(10));
  expect(await resident.index.getSnapshot().getFeatureTable(measure)).toBeDefined();

  // The first two batches predict 600 MiB.
  const streamed = await openIndex(200, 2);
  expect(await search(streamed)).toEqual(expectedIds);
  expect(await streamed.index.getSnapshot().getFeatureTable(measure)).toBeUndefined();
  expect(streamed.batchSizes).toEqual([10, 10, ...Array(200).fill(1)]);
});
