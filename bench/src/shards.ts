/** Prints the costs of an index on the shards, beside one in memory. Usage: npm run bench:shards -- [--write] */
import { readFile } from 'node:fs/promises';
import { availableParallelism } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { listImages } from '@kolmo/imaging';
import pg from 'pg';
import { median, range, requireSetting, timed } from './common/harness.js';
import { runParts } from './common/page.js';
import { BenchServer, freshDatabase } from './common/server.js';
import { checkFloor, markdownTable } from './common/table.js';
import { analysedPhotos, CHUNK, getPhotoKey, signatures, smallPhotos } from './scale/photos.js';
import { fillCollection } from './scale/stored.js';
import { residentMegabytes } from './strain/memory.js';

const DEFAULT_SIZE = 100_000;
const SIZE = Number(process.env.KOLMO_BENCH_IMAGES ?? DEFAULT_SIZE);
const BILLION = 1e9;
const QUERY_COUNT = 100;
const SHORTLIST_SIZE = 200;
const WRITE_COUNT = 500;
/** Leaves time for a full garbage collection. */
const SETTLE_MS = 20_000;

const SIMILAR = `query ($key: String!, $first: Int!, $measure: String, $filter: ImageFilter) {
  similar(collection: "photos", to: { key: $key }, first: $first, measure: $measure, filter: $filter) {
    nodes { distance image { key } } } }`;

interface Costs {
  readonly buildMs: number;
  readonly replicaMegabytes: number;
  readonly searchMs: number;
  readonly filteredMs: number;
  readonly shortlists: string[][];
}

function formatNumber(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 3 });
}

async function searchKeys(server: BenchServer, query: number, options: object = {}): Promise<string[]> {
  const variables = { key: getPhotoKey((query * 7919) % (SIZE / 10)), first: 20, ...options };
  const { similar } = await server.ask<{ similar: { nodes: { image: { key: string } }[] } }>(
    SIMILAR,
    variables,
  );
  return similar.nodes.map(({ image }) => image.key);
}

async function setIndexKind(server: BenchServer, kind: string): Promise<void> {
  const { job } = await server.ask<{ job: { id: string } }>(
    `mutation { job: setIndexKind(collection: "photos", kind: ${kind}) { id } }`,
  );
  await server.finish(job.id);
}

async function measureSearchMs(server: BenchServer, options?: object): Promise<number> {
  const times: number[] = [];
  for (const query of range(2 * QUERY_COUNT))
    times.push(await timed(() => searchKeys(server, query, options)));
  return median(times.slice(QUERY_COUNT));
}

async function measureReplicaMegabytes(server: BenchServer): Promise<number> {
  await server.stop();
  await server.start();
  await searchKeys(server, 0);
  await sleep(SETTLE_MS);
  return residentMegabytes(server.running.child);
}

async function measureCosts(server: BenchServer, kind: string): Promise<Costs> {
  const buildMs = await timed(() => setIndexKind(server, kind));
  const replicaMegabytes = await measureReplicaMegabytes(server);
  const searchMs = await measureSearchMs(server);
  const filteredMs = await measureSearchMs(server, { filter: { labels: ['rare'] } });
  const shortlists: string[][] = [];
  for (const query of range(QUERY_COUNT))
    shortlists.push(await searchKeys(server, query, { first: SHORTLIST_SIZE }));
  return { buildMs, replicaMegabytes, searchMs, filteredMs, shortlists };
}

/** The time per image until a search shows a batch of uploads. */
async function measureWriteMs(server: BenchServer, paths: readonly string[]): Promise<number> {
  const images = await Promise.all(
    paths.map(async (key) => ({ key, base64: await readFile(key, 'base64') })),
  );
  const mutation =
    'mutation ($images: [ImageInput!]!) { putImages(collection: "photos", images: $images) { key } }';
  return (
    (await timed(() => server.ask(mutation, { images }).then(() => searchKeys(server, 0)))) / paths.length
  );
}

/** The sum over the databases of a statement's one value, per image. */
async function sumBytesPerImage(urls: readonly string[], statement: string): Promise<number> {
  let total = 0;
  for (const url of urls) {
    const client = new pg.Client(url);
    await client.connect();
    const { rows } = await client.query<{ sum: string }>(statement).finally(() => client.end());
    total += Number(rows[0].sum);
  }
  return total / SIZE;
}

function sumRelations(condition: string): string {
  return `SELECT sum(pg_total_relation_size(oid)) FROM pg_class WHERE ${condition}`;
}

/** The memory of a replica with `size` images, for each kind of index. */
async function measureSmallReplica(postgres: string, size: number): Promise<number[]> {
  const server = await BenchServer.create({ postgres });
  try {
    await fillCollection(server.store, 'photos', analysedPhotos(size), '/');
    const megabytes: number[] = [];
    for (const kind of ['MEMORY', 'SHARDS'])
      megabytes.push(await setIndexKind(server, kind).then(() => measureReplicaMegabytes(server)));
    return megabytes;
  } finally {
    await server.dispose();
  }
}

async function buildTables(server: BenchServer, postgres: string, shardUrls: string[]): Promise<string> {
  await fillCollection(
    server.store,
    'photos',
    (SIZE > DEFAULT_SIZE ? signatures : analysedPhotos)(SIZE),
    '/',
  );
  const databaseBytes = await sumBytesPerImage(
    [server.store.databaseUrl!],
    sumRelations("relname IN ('Image', 'Feature')"),
  );
  await server.ask(
    'mutation ($keys: [String!]) { labelImages(collection: "photos", images: { keys: $keys }, add: ["rare"]) { id } }',
    { keys: range(1000).map((index) => getPhotoKey(Math.floor((index * SIZE) / 1000))) },
  );
  const [memory, shards] = [await measureCosts(server, 'MEMORY'), await measureCosts(server, 'SHARDS')];
  const shardBytes = await sumBytesPerImage(
    shardUrls,
    sumRelations("relname LIKE 'sketches%' AND relkind = 'r'"),
  );
  const graphBytes = await sumBytesPerImage(shardUrls, sumRelations("relname LIKE 'sketches%embedding_idx'"));
  const uploads = (await listImages(await smallPhotos(CHUNK, 2_000_000))).files.map(({ path }) => path);
  const shardWriteMs = await measureWriteMs(server, uploads.slice(0, WRITE_COUNT));
  await setIndexKind(server, 'MEMORY');
  const memoryWriteMs = await measureWriteMs(server, uploads.slice(WRITE_COUNT, 2 * WRITE_COUNT));
  const smallSize = Math.min(SIZE, DEFAULT_SIZE) / 10;
  const smallMegabytes = await measureSmallReplica(postgres, smallSize);

  const sharedCounts = memory.shortlists.map(
    (keys, query) => new Set(keys).intersection(new Set(shards.shortlists[query])).size,
  );
  const recall = sharedCounts.reduce((sum, count) => sum + count) / (QUERY_COUNT * SHORTLIST_SIZE);
  checkFloor('the recall of the shortlist on the shards', recall, 0.98);
  const formatRow = (name: string, unit: string, values: number[]): string[] => [
    name,
    ...values.map((value) => `${formatNumber(value)} ${unit}`),
  ];
  const [size, small] = [SIZE, smallSize].map(formatNumber);
  const comparison = await markdownTable(
    [`${size} images`, 'in memory', `on ${shardUrls.length} shards`],
    [
      formatRow('`similar` through HTTP', 'ms', [memory.searchMs, shards.searchMs]),
      formatRow('the same, with a filter that matches 1,000', 'ms', [memory.filteredMs, shards.filteredMs]),
      [`recall of the in-memory shortlist of ${SHORTLIST_SIZE}`, '1', recall.toFixed(3)],
      formatRow('an upload until it is searchable, per image', 'ms', [memoryWriteMs, shardWriteMs]),
      formatRow('building the index', 's', [memory.buildMs / 1000, shards.buildMs / 1000]),
      formatRow("a replica's memory", 'MB', [memory.replicaMegabytes, shards.replicaMegabytes]),
      formatRow(`the same with ${small} images`, 'MB', smallMegabytes),
    ],
  );
  const formatBytes = (name: string, bytes: number): string[] => [
    name,
    `${formatNumber(bytes)} bytes`,
    `${formatNumber((bytes * BILLION) / 1e12)} TB`,
  ];
  const formatWork = (name: string, wallMs: number): string[] => {
    const coreMs = wallMs * availableParallelism();
    return [
      name,
      `${formatNumber(coreMs)} core-ms`,
      `${formatNumber((coreMs * BILLION) / 3.6e6)} core-hours`,
    ];
  };
  const sizing = await markdownTable(
    ['cost', 'per image', 'times a billion'],
    [
      formatBytes("Kolmo's database: rows and signatures", databaseBytes),
      formatBytes('the shards: tables and all indexes', shardBytes),
      formatBytes('of that, the graph that `auto` searches', graphBytes),
      formatWork('building the index', shards.buildMs / SIZE),
      formatWork('adding a small photo to a built index', shardWriteMs),
    ],
  );
  return `${comparison}\n${sizing}`;
}

async function measureShards(): Promise<string> {
  const postgres = requireSetting('KOLMO_TEST_DATABASE_URL', "a Postgres for Kolmo's servers");
  const servers = requireSetting(
    'KOLMO_PGVECTOR_URL',
    'one or more Postgres servers that have pgvector',
  ).split(' ');
  const databases = await Promise.all(
    range(3).map((shard) => freshDatabase(servers[shard % servers.length])),
  );
  const shardUrls = databases.map(({ url }) => url);
  process.env.KOLMO_SHARD_URLS = shardUrls.join(' ');
  const server = await BenchServer.create({ postgres });
  try {
    return await buildTables(server, postgres, shardUrls);
  } finally {
    await server.dispose();
    for (const database of databases) await database.drop();
  }
}

await runParts('deployment.md', [{ name: 'shards', title: 'An index on shards', make: measureShards }]);
