/** The index of a vector set beside pgvector, usearch and FAISS. `KOLMO_BENCH_VECTORS` sets the size. */
import { WorkerPool } from '@kolmo/core/workers';
import { VectorSpace } from '@kolmo/search';
import { collectGarbage } from '../common/garbage.js';
import { range, requireSetting, timed, type Row, type Section, type SizeRow } from '../common/harness.js';
import { checkFloor } from '../common/table.js';
import { DIMENSIONS, getRowVector, mixVectors, readEmbeddings } from './mixed-vectors.js';
import { Pgvector, type Search } from './pgvector.js';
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
import { runFaiss, runUsearch, selectBest } from './vector-peers.js';
import { createVectorServer, importVectors, searchServer } from './vector-server.js';

const DEFAULT_SIZE = 1_000_000;
const QUERY_COUNT = 500;

/** No filter, and filters that match 10% and 0.1%. */
const LOT_COUNTS = [LOTS, LOTS / 10, LOTS / 1000];

type MeasureSearch = (search: Search<Float32Array>) => Promise<Result>;

const toBytes = ({ buffer, byteOffset, byteLength }: Float32Array): Uint8Array =>
  new Uint8Array(buffer, byteOffset, byteLength);

async function readAllocatedBytes(): Promise<number> {
  // Array buffers are freed concurrently, after the collection that found them.
  for (let pass = 0; pass < 3; pass++)
    await new Promise((resolve) => setTimeout(resolve, 100, collectGarbage()));
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

/** One result for each of `LOT_COUNTS`, and the index's memory after those searches. */
async function measureIndex(
  vectors: Float32Array,
  lots: Uint16Array,
  measures: readonly MeasureSearch[],
): Promise<{ results: Result[]; bytes: number }> {
  const workerPool = new WorkerPool();
  const ids = Uint32Array.from(lots, (_, row) => row + 1);
  const subsets = LOT_COUNTS.map((lotCount) =>
    lotCount < LOTS
      ? { ids: ids.filter((id) => lots[id - 1] < lotCount), cacheKey: String(lotCount) }
      : undefined,
  );
  const bytesBefore = await readAllocatedBytes();
  const source = {
    dimensions: DIMENSIONS,
    listIds: () => Promise.resolve(ids),
    readVectors: (requested: ArrayLike<number>) =>
      Promise.resolve(new Map(Array.from(requested, (id) => [id, toBytes(getRowVector(vectors, id - 1))]))),
  };
  const space = new VectorSpace({ workerPool, source, metric: 'euclidean' });
  await space.synchronise().finally(() => workerPool.close());
  const results: Result[] = [];
  for (const [index, within] of subsets.entries()) {
    const search = async (query: Float32Array): Promise<number[]> => {
      const candidates = await space.findCandidates(toBytes(query), { limit: TOP, filter: { within } });
      return candidates.ids.slice(0, TOP).map((id) => id - 1);
    };
    results.push(await measures[index](search));
  }
  return { results, bytes: ((await readAllocatedBytes()) - bytesBefore) / (await space.synchronise()).size };
}

async function measureServer(
  vectors: Float32Array,
  measure: MeasureSearch,
): Promise<{ readyMilliseconds: number; result: Result }> {
  const postgres = requireSetting('KOLMO_TEST_DATABASE_URL', "a Postgres for Kolmo's server");
  const server = await createVectorServer(vectors.length / DIMENSIONS, postgres);
  try {
    const readyMilliseconds = await timed(() =>
      importVectors(server, vectors).then(() => searchServer(server, 0)),
    );
    return { readyMilliseconds, result: await measure((query) => searchServer(server, query)) };
  } finally {
    await server.dispose();
  }
}

async function* generateRows(): AsyncIterable<Row | SizeRow> {
  const size = Number(process.env.KOLMO_BENCH_VECTORS ?? DEFAULT_SIZE);
  const label = `${size.toLocaleString('en')} vectors`;
  const embeddings = await readEmbeddings();
  const [vectors, queries] = [mixVectors(embeddings, size, 2), mixVectors(embeddings, QUERY_COUNT, 3)];
  const lots = drawLots(size);
  const faiss = await runFaiss({ vectors, queries, lots }, LOT_COUNTS);
  const queryList = range(QUERY_COUNT).map((row) => getRowVector(queries, row));
  const measures = faiss.truths.map(
    (truth): MeasureSearch =>
      (search) =>
        measureSearch(search, queryList, truth),
  );

  const { results, bytes } = await measureIndex(vectors, lots, measures);
  const ours = results.map((result, index) => {
    const filter = index > 0 ? `, with a filter that matches ${(100 * LOT_COUNTS[index]) / LOTS}%` : '';
    const work = `top ${TOP} of ${label}${filter}`;
    checkFloor(`the recall of "${work}"`, result.recall, RECALL);
    return { ...result, work: describeRecall(work, result) };
  });
  yield { work: 'memory of the index, per vector', bytes, floor: 700, goal: 200 };
  yield { ...ours[0], against: { ...faiss.result, goal: 1 } };
  const { readyMilliseconds, result: served } = await measureServer(vectors, measures[0]);

  const peer = await Pgvector.of(
    range(size).map((row) => getRowVector(vectors, row)),
    lots,
  );
  try {
    yield {
      work: `from the import of ${label} through HTTP to the first answer`,
      milliseconds: readyMilliseconds,
      against: { name: "pgvector's HNSW build", milliseconds: await peer.buildGraph(), floor: 5, goal: 20 },
    };
    const graph = await tuneGraph(peer, measures[0], Infinity);
    yield { ...ours[0], against: { ...graph, floor: 1, goal: 3 } };
    yield {
      ...served,
      work: describeRecall('the same through HTTP, with exact distances', served),
      against: graph,
    };
    for (let index = 1; index < LOT_COUNTS.length; index++) {
      const exact = await measures[index](peer.exact(TOP, LOT_COUNTS[index]));
      const peerResults = [{ ...exact, name: 'pgvector exact, by an index on the filter' }];
      // Its README advises against an iterative scan for a filter that matches very few rows.
      if (index === 1)
        peerResults.push(await tuneGraph(peer, measures[index], exact.milliseconds, LOT_COUNTS[index]));
      yield { ...ours[index], against: { ...selectBest(peerResults), floor: 2, goal: 10 } };
    }
  } finally {
    await peer.dispose();
  }
  yield { ...ours[0], against: { ...(await runUsearch(vectors, measures[0])), goal: 1 } };
}

export default { name: 'vector-sets', title: 'A large vector set', rows: generateRows } satisfies Section;
