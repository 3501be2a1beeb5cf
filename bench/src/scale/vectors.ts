/** The scan of sketches beside other indexes of the same vectors. */
import assert from 'node:assert/strict';
import { createRequire } from 'node:module';
import { WorkerPool } from '@kolmo/core/workers';
import {
  createRowSet,
  addRow,
  EMBEDDING_FIELD,
  readField,
  ScanPool,
  SKETCH_BYTES,
  getSketch,
  SketchStore,
  StoreScanner,
  buildScanWeights,
  type RowSet,
  type ScanRequest,
} from '@kolmo/index/internals';
import { range, type Row, type Timing } from '../common/harness.js';
import { Pgvector, type Search as VectorSearch } from './pgvector.js';
import {
  describeRecall,
  drawLots,
  LOTS,
  measureSearch,
  RECALL,
  TOP,
  tuneGraph,
  type Result,
} from './recall.js';

type Search = VectorSearch<Int8Array>;

// Its ES module does not find its own native code.
const { exactSearch, MetricKind } = createRequire(import.meta.url)('usearch') as typeof import('usearch');

const FILTERS = [1000, 100, 1];

/** What a Kolmo server with the same sketches took. */
export interface ServerTimings {
  readonly restartMilliseconds: number;
  readonly throughput: Timing;
}

/** The rows with `server` are for a million sketches, for which their floors are set. */
export async function* vectorRows(
  sketches: Int8Array,
  querySketches: Int8Array,
  server?: ServerTimings,
): AsyncIterable<Row> {
  const size = sketches.length / SKETCH_BYTES;
  const work = `top ${TOP} of ${size.toLocaleString('en')} sketches`;
  const vectorsOf = (all: Int8Array): Int8Array[] =>
    range(all.length / SKETCH_BYTES).map((row) =>
      getSketch(all, row).subarray(0, EMBEDDING_FIELD.dimensions),
    );
  const queries = vectorsOf(querySketches);
  const lots = drawLots(size);

  const store = new SketchStore();
  store.append(
    new Uint32Array(3 * size).map((_, at) => Math.floor(at / 3) + 1),
    sketches,
  );
  const { handle } = store;
  const scanner = new StoreScanner(store.memories);
  const workerPool = new WorkerPool();
  const threads = new ScanPool(workerPool, store.memories);
  const toScan = (vector: Int8Array, candidateRows: RowSet, usePrefilter = false): ScanRequest => {
    const weights = buildScanWeights(EMBEDDING_FIELD, readField(EMBEDDING_FIELD, vector));
    return { store: handle, weights, candidateRows, count: TOP, usePrefilter };
  };
  const scan = (candidateRows: RowSet, usePrefilter = false): Search => {
    const threadCount = threads.chooseThreadCount(toScan(queries[0], candidateRows, usePrefilter));
    return async (vector) => {
      const asked = toScan(vector, candidateRows, usePrefilter);
      return (
        threadCount > 1 ? await threads.scanInParallel(asked, threadCount) : scanner.findBestRows(asked)
      ).items;
    };
  };
  const against = (candidateRows: RowSet): ((search: Search) => Promise<Result>) => {
    const truth = queries.map((query) => [...scanner.findBestRows(toScan(query, candidateRows)).items]);
    return (search) => measureSearch(search, queries, truth);
  };

  const peer = await Pgvector.of(vectorsOf(sketches), lots);
  try {
    const run = against(store.copyLiveRows());
    if (server) {
      const ours = await run(scan(store.copyLiveRows()));
      const exact = {
        'pgvector exact': await run(peer.exact(TOP)),
        'usearch exact': await usearch(vectorsOf(sketches), run),
      };
      assert.equal(ours.recall, 1);
      for (const [name, result] of Object.entries(exact)) {
        assert(result.recall >= RECALL, describeRecall(name, result));
        const [floor, goal] = name === 'usearch exact' ? [1, 2] : [10, 30];
        yield { work: `${work}, exact`, ...ours, against: { name, ...result, floor, goal } };
      }
    }
    const built = await peer.buildGraph();
    const rough = await run(scan(store.copyLiveRows(), true));
    assert(rough.recall >= RECALL, describeRecall(work, rough));
    const tuned = await tuneGraph(peer, run, Infinity);
    yield { work: describeRecall(work, rough), ...rough, against: { ...tuned, floor: 1, goal: 2 } };
    if (server) {
      const bare = {
        name: `a bare Fastify server over ${tuned.name}`,
        ...(await peer.measureServer(queries)),
      };
      yield {
        work: 'searches through HTTP among a million',
        ...server.throughput,
        against: { ...bare, floor: 1, goal: 2 },
      };
      yield {
        work: 'from a new process to its first answer among a million',
        milliseconds: server.restartMilliseconds,
        against: { name: "pgvector's HNSW build", milliseconds: built, floor: 10, goal: 50 },
      };
    }

    for (const lotCount of server ? FILTERS : []) {
      const candidateRows = createRowSet(size);
      lots.forEach((lot, row) => lot < lotCount && addRow(candidateRows, row));
      assert.equal((await scan(candidateRows)(queries[0])).length, TOP);
      const run = against(candidateRows);
      const plain = {
        ...(await run(peer.exact(TOP, lotCount))),
        name: 'pgvector exact, by an index on the filter',
      };
      // An iterative scan for a hundred rows among a million takes seconds, and its README advises against it.
      const graph = lotCount > 1 ? await tuneGraph(peer, run, plain.milliseconds, lotCount) : plain;
      const best = graph.recall >= RECALL && graph.milliseconds < plain.milliseconds ? graph : plain;
      yield {
        work: `${work}, exact, with a filter that matches ${(100 * lotCount) / LOTS}%`,
        ...(await run(scan(candidateRows))),
        against: { ...best, floor: 2, goal: 10 },
      };
    }
  } finally {
    await Promise.all([peer.dispose(), workerPool.close()]);
  }
}

/** On one thread or on all, whichever is faster. */
async function usearch(
  vectors: readonly Int8Array[],
  run: (search: Search) => Promise<Result>,
): Promise<Result> {
  const { dimensions } = EMBEDDING_FIELD;
  const packed = new Int8Array(vectors.length * dimensions);
  vectors.forEach((vector, row) => packed.set(vector, row * dimensions));
  const on = (threads: number): Promise<Result> =>
    run((query) =>
      Array.from(exactSearch(packed, query.slice(), dimensions, TOP, MetricKind.L2sq, threads).keys, Number),
    );
  const [one, all] = [await on(1), await on(0)];
  return one.milliseconds < all.milliseconds ? one : all;
}
