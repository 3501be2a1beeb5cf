/** Throughput with many clients, and the memory that remains afterwards. */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { listImages } from '@kolmo/imaging';
import { dataset, type Row, type Section, type SizeRow, type Timing } from '../common/harness.js';
import { measureThroughput, type SendRequest } from '../common/load.js';
import { BenchServer, databases } from '../common/server.js';
import { readResidentBytes } from '../strain/memory.js';

const IMAGE_FIELDS = 'key labels thumbnailUrl';
const SEARCH = `query ($key: String!) {
  similar(collection: "photos", to: { key: $key }) { nodes { distance image { ${IMAGE_FIELDS} } } } }`;
const PAGE = `query ($after: String) {
  collection(name: "photos") { images(first: 20, after: $after) { nodes { ${IMAGE_FIELDS} } pageInfo { endCursor } } } }`;

const IDLE_MS = 60_000;
const STRIDE = 7919;

/** For the client `fetch`. A lighter client speeds up empty requests far more than the others. */
const BOUNDS = { searches: { floor: 0.13, goal: 0.26 }, pages: { floor: 0.3, goal: 0.5 } };

type PostQuery = (query: string, variables?: object) => Promise<unknown>;

async function postByFetch(
  { running: { url, adminKey } }: BenchServer,
  query: string,
  variables?: object,
): Promise<void> {
  const response = await fetch(`${url}/graphql`, {
    method: 'POST',
    headers: { authorization: `Bearer ${adminKey}`, 'content-type': 'application/json' },
    body: JSON.stringify({ query, variables }),
  });
  assert.equal(((await response.json()) as { errors?: unknown }).errors, undefined);
}

function buildRows(suffix: string, [empty, pages, searches]: Timing[], bounds?: typeof BOUNDS): Row[] {
  const against = { name: 'empty requests', ...empty };
  return [
    { work: `searches ${suffix}`, ...searches, against: { ...against, ...bounds?.searches } },
    { work: `pages of 20 images ${suffix}`, ...pages, against: { ...against, ...bounds?.pages } },
  ];
}

async function listCursors(server: BenchServer, imageCount: number): Promise<(string | undefined)[]> {
  const cursors: (string | undefined)[] = [undefined];
  while (20 * (cursors.length + 1) <= imageCount) {
    const { collection } = await server.ask<{ collection: { images: { pageInfo: { endCursor: string } } } }>(
      PAGE,
      { after: cursors.at(-1) },
    );
    cursors.push(collection.images.pageInfo.endCursor);
  }
  return cursors;
}

async function* measureDatabase(name: string, postgres?: string): AsyncIterable<Row | SizeRow> {
  const directory = dataset('corel-5k');
  const keys = (await listImages(directory)).files.map(({ key }) => key);
  const server = await BenchServer.create({ allowImport: [directory], postgres });
  try {
    await server.importFolder('photos', directory);
    const cursors = await listCursors(server, keys.length);
    const listRequests = (post: PostQuery): SendRequest[] => [
      () => post('{ __typename }'),
      (call) => post(PAGE, { after: cursors[(call * STRIDE) % cursors.length] }),
      (call) => post(SEARCH, { key: keys[(call * STRIDE) % keys.length] }),
    ];
    const timings = await measureThroughput([
      ...listRequests((query, variables) => postByFetch(server, query, variables)),
      ...listRequests((query, variables) => server.ask(query, variables)),
    ]);
    yield* buildRows(`by \`fetch\`, ${name}`, timings.slice(0, 3), BOUNDS);
    yield* buildRows(`by \`node:http\`, ${name}`, timings.slice(3));
    if (postgres) return;
    await sleep(IDLE_MS);
    const bytes = await readResidentBytes(server.running.child);
    yield { work: `memory of all processes a minute later, ${name}`, bytes, floor: 600e6, goal: 400e6 };
  } finally {
    await server.dispose();
  }
}

export default {
  name: 'load',
  title: 'Under load',
  async *rows() {
    for (const { name, postgres } of databases()) yield* measureDatabase(name, postgres);
  },
} satisfies Section;
