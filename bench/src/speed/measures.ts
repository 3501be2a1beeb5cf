/** The cost of every measure on Corel-1000, and of gzip and m_p beside the plain ways to the same end. */
import assert from 'node:assert/strict';
import { WorkerPool } from '@kolmo/core/workers';
import { measures, parseMeasure, seededRandom, type Measure } from '@kolmo/distance';
import { Analyser, listImages } from '@kolmo/imaging';
import { SearchIndex, type Entry, type FeatureLoader } from '@kolmo/search';
import { deflateRaw } from 'pako';
import { dataset, medianTime, timed, type Row, type Section } from '../common/harness.js';

const SMALL_COLLECTION = 100;
const VECTOR_LENGTH = 512;

/** Few enough for the plain loop to end in some seconds. */
const GZIP_IMAGES = 60;
const GZIP_SIDE = 64;

interface Collection {
  readonly entries: readonly Entry[];
  featureOf(measure: Measure, id: number): Uint8Array;
}

async function readCollection(wanted: readonly Measure[]): Promise<Collection> {
  const byKey = new Map(wanted.map((measure) => [measure.feature.key, measure]));
  const decoded = [...byKey.values()].filter(({ feature }) => feature.input === 'raster');
  const { files } = await listImages(dataset('corel-1000'));
  const analyser = new Analyser();
  const results = await analyser
    .analyseAll(
      files.map(({ path }) => ({ path })),
      decoded,
    )
    .finally(() => analyser.close());
  const analyses = results.filter((result) => 'hash' in result);
  return {
    entries: analyses.map(({ hash }, at) => ({ id: at + 1, hash })),
    featureOf({ feature }, id) {
      const { hash, features } = analyses[id - 1];
      if (feature.input === 'hash') return feature.extract(hash);
      if (feature.input === 'vector')
        return feature.extract(new Float32Array(VECTOR_LENGTH).map(seededRandom(id)));
      return features[decoded.findIndex((measure) => measure.feature.key === feature.key)];
    },
  };
}

/** An index of `count` images, taken evenly from all classes. */
async function openIndex(
  workerPool: WorkerPool,
  collection: Collection,
  count: number,
): Promise<{ index: SearchIndex; ids: number[] }> {
  const all = collection.entries;
  const entries = Array.from({ length: count }, (_, at) => all[Math.floor((at * all.length) / count)]);
  const load: FeatureLoader = (measure, ids) =>
    Promise.resolve(ids.map((id) => collection.featureOf(measure, id)));
  return { index: await SearchIndex.open({ workerPool, load, entries }), ids: entries.map(({ id }) => id) };
}

async function rankExactly(
  index: SearchIndex,
  measure: Measure,
  ids: readonly number[],
): Promise<Uint32Array[]> {
  const rankings: Uint32Array[] = [];
  const queries = ids.map((id) => ({ example: { id } }));
  for await (const ranking of index.rankAll({ measure, queries, exact: true })) rankings.push(ranking.ids);
  return rankings;
}

/** Equation 4 for each query and each other image, side by side, on one thread. It keeps c(x), as anyone would. */
function plainGzipTable(pictures: readonly Uint8Array[]): number[][] {
  const rowBytes = 3 * GZIP_SIDE;
  const lengths = pictures.map((picture) => deflateRaw(picture).length);
  function joinedLength(x: Uint8Array, y: Uint8Array): number {
    const xy = new Uint8Array(2 * x.length);
    for (let at = 0; at < x.length; at += rowBytes) {
      xy.set(x.subarray(at, at + rowBytes), 2 * at);
      xy.set(y.subarray(at, at + rowBytes), 2 * at + rowBytes);
    }
    return deflateRaw(xy).length;
  }
  return pictures.map((x, query) =>
    pictures.map((y, other) => {
      if (other === query) return NaN;
      const [cx, cy] = [lengths[query], lengths[other]];
      return Math.max(joinedLength(x, y) - cy, joinedLength(y, x) - cx) / Math.max(cx, cy);
    }),
  );
}

async function gzipAgainstPako(workerPool: WorkerPool, collection: Collection): Promise<Row> {
  const gzip = parseMeasure(`gzip:size=${GZIP_SIDE},join=h,formula=max`);
  const { index, ids } = await openIndex(workerPool, collection, GZIP_IMAGES);
  // The feature ends with the pixels.
  const pictures = ids.map((id) => collection.featureOf(gzip, id).subarray(-3 * GZIP_SIDE ** 2));
  let rankings: Uint32Array[] = [];
  let table: number[][] = [];
  const milliseconds = await medianTime(3, async () => (rankings = await rankExactly(index, gzip, ids)));
  const plain = await timed(() => (table = plainGzipTable(pictures)));
  table.forEach((row, query) => {
    const expected = row.filter((distance) => !Number.isNaN(distance)).sort((a, b) => a - b);
    const ranked = Array.from(rankings[query], (id) => row[ids.indexOf(id)]);
    assert.deepEqual(ranked, expected, 'The engine and the plain loop rank differently under gzip.');
  });
  return {
    work: `exact gzip evaluation of ${GZIP_IMAGES} images`,
    milliseconds,
    against: { name: 'a plain pako loop', milliseconds: plain, floor: 4, goal: 8 },
  };
}

async function* massAgainstEuclidean(workerPool: WorkerPool, collection: Collection): AsyncIterable<Row> {
  const { index, ids } = await openIndex(workerPool, collection, collection.entries.length);
  const features = ids.map((id) => collection.featureOf(parseMeasure('lbp'), id));
  const rows = Uint32Array.from(ids.keys());

  const evaluation = (measure: Measure): Promise<number> =>
    medianTime(3, () => rankExactly(index, measure, ids));
  // Without the sorting and the messages, which cost both sides the same.
  async function pairsAlone(measure: Measure): Promise<number> {
    const scanner = await measure.open(features, measure.fit?.(features));
    return medianTime(200, (call) => scanner.distances(features[call], rows));
  }

  const comparisons = [
    { spec: 'lbp:metric=mp', work: `exact evaluation of ${ids.length} images`, time: evaluation },
    { spec: 'lbp:metric=mp', work: `${ids.length} pairs on one thread`, time: pairsAlone },
    { spec: 'lbp:metric=mp,p=0.5', work: `${ids.length} pairs on one thread`, time: pairsAlone },
  ];
  for (const { spec, work, time } of comparisons) {
    yield {
      work: `${spec}, ${work}`,
      milliseconds: await time(parseMeasure(spec)),
      against: {
        name: 'Euclidean',
        milliseconds: await time(parseMeasure('lbp')),
        floor: 1 / 4,
        goal: 1 / 2,
      },
    };
  }
}

async function* queries(
  workerPool: WorkerPool,
  collection: Collection,
  all: readonly Measure[],
): AsyncIterable<Row> {
  const sizes = [SMALL_COLLECTION, collection.entries.length];
  const indexes = await Promise.all(sizes.map((size) => openIndex(workerPool, collection, size)));
  // A learned measure needs labels, and has its rows beside the tuning.
  for (const measure of all.filter(({ learned }) => !learned)) {
    for (const { index, ids } of indexes) {
      const repeats = measure.pairMicroseconds > 100 ? 3 : 30;
      let exact = false;
      const milliseconds = await medianTime(repeats, async (call) => {
        ({ exact } = await index.search({ like: [{ id: ids[call] }], measure, first: 20 }));
      });
      yield {
        work: `${measure.spec} query, ${ids.length} images${exact ? '' : ' (shortlist)'}`,
        milliseconds,
      };
    }
  }
}

export default {
  name: 'measures',
  title: 'Measures',
  async *rows() {
    const specs = [...measures.map(({ name }) => name), 'lbp:metric=mp', 'lbp:metric=hddd'];
    const all = specs.map(parseMeasure);
    const collection = await readCollection(all);
    const workerPool = new WorkerPool();
    try {
      yield await gzipAgainstPako(workerPool, collection);
      yield* massAgainstEuclidean(workerPool, collection);
      yield* queries(workerPool, collection, all);
    } finally {
      await workerPool.close();
    }
  },
} satisfies Section;
