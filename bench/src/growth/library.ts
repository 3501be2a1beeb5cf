import assert from 'node:assert/strict';
import { findClusters, suggestLabels, evaluateTuning } from '@kolmo/analysis';
import { WorkerPool } from '@kolmo/core/workers';
import { matchLabels, readLabelFile, writeLabels } from '@kolmo/tables';
import { SearchIndex } from '@kolmo/search';
import { analysedPhotos, type AnalysedPhoto } from '../scale/photos.js';
import { labelledHalf } from './labels.js';
import type { Stopwatch } from './stopwatch.js';

export async function libraryGrowth(watch: Stopwatch): Promise<void> {
  const pictures: AnalysedPhoto[] = [];
  for await (const some of analysedPhotos(watch.size)) pictures.push(...some);
  const keys = pictures.map(({ key }) => key);
  const labelled = labelledHalf(keys);

  const file = await watch.all('writeLabels, half of the images', () => writeLabels(labelled, 'csv'));
  const read = await watch.all('readLabelFile and matchLabels', async () =>
    matchLabels(await readLabelFile(file), keys),
  );
  assert.equal(read.images.length, labelled.length);

  const ids = new Map(keys.map((key, at) => [key, at + 1]));
  const classes = [...new Set(labelled.map(({ labels }) => labels[0]))].map((label) =>
    labelled.filter(({ labels }) => labels[0] === label).map(({ key }) => ids.get(key)!),
  );
  const workerPool = new WorkerPool();
  try {
    const index = await SearchIndex.open({
      workerPool,
      entries: pictures.map(({ hash }, at) => ({ id: at + 1, hash })),
      load: (_, some) => Promise.resolve(some.map((id) => pictures[id - 1].features[0])),
    });
    const { suggestions } = await watch.all('suggestLabels', () => suggestLabels(index, classes));
    assert.equal(suggestions.length, watch.size - labelled.length);
    await watch.all('cluster', () => findClusters(index));
    await watch.all('tune', () => evaluateTuning(index, classes));
  } finally {
    await workerPool.close();
  }
}
