/** Work on all of 100,000 images: how long it blocks others, and how near it is to copying the files. */
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { get, type IncomingMessage } from 'node:http';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { timed, type Row, type Section } from '../common/harness.js';
import { BenchServer, databases } from '../common/server.js';
import { analysedPhotos, getPhotoKey, smallPhotos } from './photos.js';
import { fillCollection } from './stored.js';

const SIZE = 100_000;
const WAIT_MS = { floor: 500, goal: 100, between: 20 };

async function countBytes(stream: Readable): Promise<number> {
  let count = 0;
  await once(
    stream.on('data', ({ length }: Buffer) => (count += length)),
    'end',
  );
  return count;
}

async function* measureLabelling(server: BenchServer, name: string): AsyncIterable<Row> {
  const search = (call: number): Promise<unknown> =>
    server.ask(
      `{ similar(collection: "bulk", to: { key: "${getPhotoKey(call)}" }) { nodes { image { labels } } } }`,
    );
  for (let call = 0; call < 100; call++) await search(call);
  while (
    (await server.ask<{ jobs: { nodes: [] } }>('{ jobs(states: [QUEUED, RUNNING]) { nodes { id } } }')).jobs
      .nodes.length > 0
  )
    await sleep(100);
  let isLabelling = true;
  const waits: number[] = [];
  const searchRepeatedly = async (): Promise<void> => {
    for (; isLabelling; await sleep(WAIT_MS.between))
      waits.push(await timed(() => search(100 + waits.length)));
  };
  const [milliseconds] = await Promise.all([
    timed(() =>
      server.ask('mutation { labelImages(collection: "bulk", images: { filter: {} }, add: ["all"]) { id } }'),
    ).finally(() => (isLabelling = false)),
    searchRepeatedly(),
  ]);
  yield { work: `label 100,000 images, ${name}`, milliseconds };
  yield {
    work: `the slowest search meanwhile, ${name}`,
    milliseconds: Math.max(...waits),
    maxMilliseconds: WAIT_MS.floor,
  };
}

async function measureExport(server: BenchServer, name: string, directory: string): Promise<Row> {
  const { url, adminKey } = server.running;
  const runTar = (): Promise<number> => countBytes(spawn('tar', ['-cf', '-', '-C', directory, '.']).stdout);
  // This also reads the files into the page cache.
  const tarBytes = await runTar();
  const milliseconds = await timed(async () => {
    const request = get(`${url}/files/class-folders?collection=bulk`, {
      headers: { authorization: `Bearer ${adminKey}` },
    });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    assert((await countBytes(response)) > 0.8 * tarBytes);
  });
  return {
    work: `export 100,000 files in class directories, ${name}`,
    milliseconds,
    against: { name: 'tar', milliseconds: await timed(runTar), floor: 1 / 3, goal: 1 / 1.5 },
  };
}

async function* measureDatabase(name: string, postgres?: string): AsyncIterable<Row> {
  const directory = await smallPhotos(SIZE);
  const server = await BenchServer.create({ allowImport: [directory], postgres });
  try {
    await server.stop();
    await fillCollection(server.store, 'bulk', analysedPhotos(SIZE), directory);
    await server.start();
    yield* measureLabelling(server, name);
    yield await measureExport(server, name, directory);
  } finally {
    await server.dispose();
  }
}

export default {
  name: 'bulk',
  title: 'Work on 100,000 images',
  async *rows() {
    for (const { name, postgres } of databases()) yield* measureDatabase(name, postgres);
  },
} satisfies Section;
