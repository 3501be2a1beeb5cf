/** How well the default ranks, what each of its parts is worth, and how well the sketches preselect. */
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import type { WorkerPool } from '@kolmo/core/workers';
import { parseMeasure } from '@kolmo/distance';
import { evaluate } from '@kolmo/evaluation';
import {
  EvaluationRanker,
  SearchIndex,
  scansExactly,
  shortlistSize,
  signatureMeasure,
  type AblatedPart,
} from '@kolmo/search';
import { getVector, readList, readVectorTable } from '@kolmo/tables';
import { dataset } from '../common/harness.js';
import { publicSet, type ImageSet } from '../common/sets.js';
import { checkFloor, markdownTable } from '../common/table.js';

/**
 * `lire` is the best that LIRE's descriptors reached on the same files. `baseline` is what `auto` reached in version 0.1:
 * it may lose `MAX_LOSS` of that on any set, and must remove `MIN_ERROR_REDUCTION` of the error in mAP on average.
 */
const ROWS = [
  { set: 'corel-1000', metric: 'P@20', lire: 0.669, baseline: 0.897, contextFloor: 0.75 },
  { set: 'corel-1000', metric: 'mAP', lire: 0.504, baseline: 0.804 },
  { set: 'vistex-54', metric: 'P@16', lire: 0.712, baseline: 0.927, contextFloor: 0.84 },
  { set: 'corel-5k/images', metric: 'P@20', lire: 0.203, baseline: 0.436 },
  { set: 'caltech-sample', metric: 'mAP', lire: 0.14, baseline: 0.306 },
  { set: 'holidays', metric: 'mAP', lire: 0.621, baseline: 0.828 },
  { set: 'uc-merced', metric: 'P@20', baseline: 0.753 },
  { set: 'uc-merced', metric: 'mAP', baseline: 0.468 },
];
const MAX_LOSS = 0.01;
const MIN_ERROR_REDUCTION = 0.1;

/** The sets that have a network's vectors in `embeddings`. */
const EMBEDDED_SETS = ['corel-1000', 'caltech-sample', 'holidays', 'uc-merced'];

const ABLATION_QUERY_COUNT = 500;
const SHORTLIST_QUERIES = 1000;
const ABLATIONS: Record<string, AblatedPart[]> = {
  '`auto`': [],
  'without the metric': ['metric'],
  'without smoothing': ['smoothing'],
  'without diffusion': ['diffusion'],
  'without colour and chroma': ['colour', 'chroma'],
  'without appearance': ['appearance', 'invariant appearance'],
  'without shape and layout': ['shape', 'invariant shape', 'layout'],
  'without structure': ['structure'],
  'without orientation': ['orientation'],
};

/** The mean of each metric by name. Every image is a query, and is left out of its own results. */
export async function scoreSet(
  workerPool: WorkerPool,
  { images, load }: ImageSet,
  spec: string,
): Promise<Record<string, number>> {
  const report = await evaluate({
    ranker: new EvaluationRanker(workerPool, load),
    images,
    measures: [parseMeasure(spec)],
    cutoffs: [3, 16, 20],
    exact: true,
  });
  return Object.fromEntries(
    Object.entries(report.summary.measures[0].metrics).map(([name, { mean }]) => [name, mean]),
  );
}

/** The set `name`, with a loader that also has the network's vectors. */
async function addNetworkVectors(name: string): Promise<ImageSet> {
  const { images, load } = await publicSet(name);
  const table = await readVectorTable(await readFile(dataset(`embeddings/${name}.npy`)));
  const keys = await readList(await readFile(dataset(`embeddings/${name}.txt`)));
  const rows = new Map(keys.map((key, row) => [key, row]));
  return {
    images,
    async load(measure, ids, background) {
      const { feature } = measure;
      if (feature.input !== 'vector') return load(measure, ids, background);
      return ids.map((id) => feature.extract(getVector(table, rows.get(images[id - 1].name)!)));
    },
  };
}

export async function rankingTable(workerPool: WorkerPool): Promise<string> {
  const lines: string[][] = [];
  const errorReductions: number[] = [];
  for (const [name, rows] of Map.groupBy(ROWS, ({ set }) => set)) {
    const set = await publicSet(name);
    const [context, auto] = [
      await scoreSet(workerPool, set, 'context'),
      await scoreSet(workerPool, set, 'auto'),
    ];
    const network = EMBEDDED_SETS.includes(name)
      ? await scoreSet(workerPool, await addNetworkVectors(name), 'vector:metric=cosine')
      : undefined;
    for (const { metric, lire, baseline, contextFloor = 0 } of rows) {
      const title = `${name.split('/')[0]}, ${metric}`;
      checkFloor(`context on ${title}`, context[metric], contextFloor);
      checkFloor(`auto on ${title}`, auto[metric], baseline - MAX_LOSS);
      if (metric === 'mAP') errorReductions.push((auto[metric] - baseline) / (1 - baseline));
      const others = [lire, network?.[metric], context[metric]].map((value) => value?.toFixed(3) ?? '');
      lines.push([title, ...others, `**${auto[metric].toFixed(3)}**`]);
    }
  }
  const meanReduction = errorReductions.reduce((sum, reduction) => sum + reduction) / errorReductions.length;
  checkFloor('the mean reduction of the error in mAP', meanReduction, MIN_ERROR_REDUCTION);
  return markdownTable(['set, metric', 'LIRE', 'network', '`context`', '`auto`'], lines);
}

async function measureAblatedMap(
  workerPool: WorkerPool,
  { images, load }: ImageSet,
  ablatedParts: AblatedPart[],
): Promise<number> {
  const index = await SearchIndex.open({ workerPool, load, entries: images, ablatedParts });
  const queries = images.slice(-ABLATION_QUERY_COUNT);
  let [queryIndex, scoredCount, precisionSum] = [0, 0, 0];
  for await (const { ids } of index.rankAll({
    measure: signatureMeasure,
    queries: queries.map((example) => ({ example })),
  })) {
    const [label] = queries[queryIndex++].labels;
    const ranks = Array.from(ids.keys()).filter((rank) => images[ids[rank] - 1].labels[0] === label);
    if (ranks.length === 0) continue;
    scoredCount++;
    precisionSum += ranks.reduce((sum, rank, found) => sum + (found + 1) / (rank + 1), 0) / ranks.length;
  }
  return precisionSum / scoredCount;
}

export async function ablationTable(workerPool: WorkerPool): Promise<string> {
  const lines: string[][] = [];
  for (const [title, parts] of Object.entries(ABLATIONS)) {
    const cells: string[] = [];
    for (const name of EMBEDDED_SETS)
      cells.push((await measureAblatedMap(workerPool, await publicSet(name), parts)).toFixed(3));
    lines.push([title, ...cells]);
  }
  return markdownTable(['mAP', ...EMBEDDED_SETS], lines);
}

export async function shortlistTable(workerPool: WorkerPool): Promise<string> {
  const { images, load } = await publicSet('corel-5k/images');
  const index = await SearchIndex.open({ workerPool, load, entries: images });
  const context = parseMeasure('context');
  // A query would scan so few images exactly. At this price it takes a shortlist instead.
  const costly = { ...context, pairMicroseconds: 600 };
  const size = shortlistSize(costly);
  const queries = images.slice(-SHORTLIST_QUERIES).map((example) => ({ example }));
  const tops: Uint32Array[] = [];
  for await (const { ids } of index.rankAll({ measure: context, queries, exact: true }))
    tops.push(ids.slice(0, 20));
  assert(!scansExactly(costly, images.length) && size <= shortlistSize(context));
  let [next, held] = [0, 0];
  for await (const { ids } of index.rankAll({ measure: costly, queries })) {
    held += tops[next++].filter((id) => ids.subarray(0, 20).includes(id)).length;
  }
  const recall = held / (20 * queries.length);
  checkFloor("the shortlist's recall", recall, 0.99);
  return markdownTable(
    ['set', 'shortlist', 'share of the exact `context` top 20 in it'],
    [['corel-5k', size.toLocaleString('en'), recall.toFixed(4)]],
  );
}
