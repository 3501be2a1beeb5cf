/** How often `keypoints` finds the source of an edited photo, and how often an unrelated photo gets a match. */
import { dirname } from 'node:path';
import { WorkerPool } from '@kolmo/core/workers';
import { Analyser } from '@kolmo/imaging';
import { extractExample, keypointMeasure, type Example, type SearchIndex } from '@kolmo/search';
import { onAllCores } from '../common/harness.js';
import { checkFloor, markdownTable } from '../common/table.js';
import { listPhotos, listQueries, loadFeatures, openCollection, SOURCE_COUNT } from './collection.js';
import { QUERY_EDITS } from './queries.js';

const SIZES = [SOURCE_COUNT, 100_000];
const FLOORS = { recall: 0.9, maxLoss: 0.03, rejection: 0.99 };

export function describeExample(analyser: Analyser, path: string): Promise<Example> {
  return extractExample(keypointMeasure, (measures) => analyser.analyse({ path }, measures));
}

export async function findTopIds(index: SearchIndex, example: Example): Promise<number[]> {
  return (await index.search({ like: [example], measure: keypointMeasure, first: 3 })).matches.map(
    ({ id }) => id,
  );
}

function computeShare(outcomes: readonly boolean[]): number {
  return outcomes.filter(Boolean).length / outcomes.length;
}

export function formatPercent(share: number): string {
  return `${(100 * share).toFixed(1)}%`;
}

export async function buildRecallTable(): Promise<string> {
  const photos = await listPhotos();
  const [queries, features] = [await listQueries(photos), await loadFeatures(photos)];
  const analyser = new Analyser();
  const paths = [...queries.map(({ path }) => path), ...photos.unrelated];
  const examples = await onAllCores(paths, (path) => describeExample(analyser, path)).finally(() =>
    analyser.close(),
  );
  const kinds = Object.keys(QUERY_EDITS);
  const recalls: number[][] = [];
  let falseShare = 0;
  const workerPool = new WorkerPool();
  for (const size of SIZES) {
    const index = await openCollection(workerPool, photos, features.slice(0, size));
    const found = await onAllCores(queries, async ({ sourceId }, position) =>
      (await findTopIds(index, examples[position])).includes(sourceId),
    );
    recalls.push(
      kinds.map((kind) => computeShare(found.filter((_, position) => queries[position].kind === kind))),
    );
    // The larger collection has copies of the unrelated photos.
    if (size !== SOURCE_COUNT) continue;
    const outcomes = await onAllCores(photos.unrelated, async (path, position) => {
      // One class of a public set often has several shots of one scene.
      const matches = (await findTopIds(index, examples[queries.length + position]))
        .map((id) => photos.stored[id - 1])
        .filter((match) => dirname(match) !== dirname(path));
      if (matches.length > 0) console.error(`${path} matches ${matches.join(' and ')}.`);
      return matches.length > 0;
    });
    falseShare = computeShare(outcomes);
  }
  await workerPool.close();
  checkFloor('the share of unrelated photos without a match', 1 - falseShare, FLOORS.rejection);
  const rows = kinds.map((kind, row) => {
    const [small, large] = recalls.map((shares) => shares[row]);
    checkFloor(`the recall of "${kind}"`, small, FLOORS.recall);
    checkFloor(`the recall of "${kind}" in the large collection`, large, small - FLOORS.maxLoss);
    return [kind, formatPercent(small), formatPercent(large)];
  });
  const head = ['query', ...SIZES.map((size) => `among ${size.toLocaleString('en')}`)];
  return markdownTable(head, [...rows, ['an unrelated photo gets a match', formatPercent(falseShare), '']]);
}
