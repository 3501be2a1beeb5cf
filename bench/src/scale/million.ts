/** A server with a million images, beside smaller ones and beside other indexes of its sketches. */
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { WorkerPool } from '@kolmo/core/workers';
import { listImages } from '@kolmo/imaging';
import { SearchIndex } from '@kolmo/search';
import { SKETCH_BYTES } from '@kolmo/index/internals';
import {
  range,
  requireSetting,
  timed,
  timing,
  type Row,
  type Section,
  type Timing,
} from '../common/harness.js';
import { measureThroughput } from '../common/load.js';
import { BenchServer } from '../common/server.js';
import { residentMegabytes } from '../strain/memory.js';
import { CHUNK, getPhotoKey, signatures, smallPhotos } from './photos.js';
import { fillCollection } from './stored.js';
import { vectorRows } from './vectors.js';

const MILLION = 1_000_000;
const SIZES = [1000, 30_000, MILLION];
const CALLS = 500;

const SIMILAR = `query ($to: Example!, $filter: ImageFilter) {
  similar(collection: "mixes", to: $to, filter: $filter) { nodes { distance image { key labels thumbnailUrl } } }
}`;

/** Leaves the time that a full garbage collection needs to come by itself. */
const SETTLE_MILLISECONDS = 20_000;

const byKey = (server: BenchServer, number: number, filter?: object): Promise<unknown> =>
  server.ask(SIMILAR, { to: { key: getPhotoKey(number) }, filter });

/** Gives the time from the first query until the index has been made from the signatures and saved. */
async function fill(server: BenchServer, size: number): Promise<number> {
  await fillCollection(server.store, 'mixes', signatures(size));
  return timed(async () => {
    await byKey(server, 0);
    while ((await server.sql('SELECT FROM "IndexPart" LIMIT 1')).length === 0) await sleep(100);
  });
}

/** The servers take turns, so that a slow moment of the machine is slow for all. */
async function inTurns(
  servers: readonly BenchServer[],
  call: (at: number, turn: number) => Promise<unknown>,
): Promise<Timing[]> {
  const times = servers.map((): number[] => []);
  for (let turn = 0; turn < 2 * CALLS; turn += 10) {
    for (const at of servers.keys()) {
      for (const step of range(10)) times[at].push(await timed(() => call(at, turn + step)));
    }
  }
  return times.map((all) => timing(all.slice(CALLS)));
}

async function* httpRows(servers: readonly BenchServer[], uploads: readonly string[]): AsyncIterable<Row> {
  const examples = {
    'a stored image': (at: number, turn: number) => byKey(servers[at], (turn * 7919) % SIZES[at]),
    'an upload that is new to it': (at: number, turn: number) =>
      servers[at].ask(SIMILAR, { to: { base64: uploads[turn] } }),
  };
  for (const [example, call] of Object.entries(examples)) {
    const [thousand, middle, million] = await inTurns(servers, call);
    const small = { name: 'at 1,000 images', ...thousand };
    const work = (size: string): string => `similar through HTTP by ${example}, ${size} images`;
    yield { work: work('30,000'), ...middle, against: { ...small, floor: 1 / 2, goal: 1 / 1.2 } };
    yield { work: work('a million'), ...million, against: { ...small, floor: 1 / 4, goal: 1 / 2 } };
    const median = { name: 'the median', milliseconds: million.milliseconds, floor: 1 / 2.5, goal: 1 / 1.5 };
    yield { work: `its 99th percentile`, milliseconds: million.p99!, against: median };
  }
}

async function* writeRows(server: BenchServer, uploads: readonly string[]): AsyncIterable<Row> {
  const filter = { labels: ['a tenth'] };
  yield {
    work: 'label 100,000 of a million images',
    milliseconds: await timed(() =>
      server.ask(
        'mutation ($keys: [String!]) { labelImages(collection: "mixes", images: { keys: $keys }, add: ["a tenth"]) { id } }',
        {
          keys: range(MILLION / 10).map((at) => getPhotoKey(10 * at)),
        },
      ),
    ),
  };
  await server.sql('ANALYZE "ImageLabel", "Label"');
  yield {
    work: 'similar among those, first call',
    milliseconds: await timed(() => byKey(server, 0, filter)),
  };
  const [again] = await inTurns([server], (_, turn) => byKey(server, turn, filter));
  yield { work: 'similar among those, later calls', ...again };

  const [puts, searches]: number[][] = [[], []];
  const put =
    'mutation ($key: String!, $base64: String!) { putImage(collection: "mixes", key: $key, base64: $base64) { key } }';
  const write = async (): Promise<void> => {
    for (const base64 of uploads)
      puts.push(await timed(() => server.ask(put, { key: `new ${puts.length}`, base64 })));
  };
  const search = async (): Promise<void> => {
    while (puts.length < uploads.length)
      searches.push(await timed(() => byKey(server, 2000 + searches.length)));
  };
  await Promise.all([write(), search()]);
  yield { work: 'putImage among a million, while another client searches', ...timing(puts) };
  yield { work: 'similar among a million, while another client writes', ...timing(searches) };
}

/** The sketches that the server has saved, and those of pictures that it has not seen. */
async function sketchesOf(server: BenchServer): Promise<[Int8Array, Int8Array]> {
  const parts = await server.sql<{ bytes: Buffer }>('SELECT bytes FROM "IndexPart" ORDER BY position');
  const workerPool = new WorkerPool();
  const host = { workerPool, load: () => Promise.resolve([]) };
  const { space, reader } = (await SearchIndex.restore(
    host,
    parts.map(({ bytes }) => bytes),
  ))!.getSnapshot();
  const unseen: Uint8Array[] = [];
  for await (const pictures of signatures(CHUNK, MILLION))
    unseen.push(...pictures.map(({ features }) => features[0]));
  const ids = (await reader.listIds()).sort();
  const queries = await space
    .encodeSignatures(unseen.slice(0, CALLS), false)
    .finally(() => workerPool.close());
  return [await reader.readSketches(ids), queries];
}

export default {
  name: 'million',
  title: 'A million images',
  async *rows() {
    const postgres = requireSetting('KOLMO_TEST_DATABASE_URL', "a Postgres for Kolmo's servers");
    const { files } = await listImages(await smallPhotos(CHUNK, 2 * MILLION));
    const uploads = await Promise.all(files.map(({ path }) => readFile(path, 'base64')));
    const servers: BenchServer[] = [];
    try {
      let indexing = 0;
      for (const size of SIZES) {
        servers.push(await BenchServer.create({ postgres }));
        indexing = await fill(servers.at(-1)!, size);
      }
      const [smallest, , largest] = servers;
      yield { work: 'fit, sketch and save a million stored signatures', milliseconds: indexing };
      await largest.sql('CHECKPOINT');

      let restart = 0;
      for (const server of servers) {
        await server.stop();
        restart = await timed(() => server.start().then(() => byKey(server, 0)));
      }
      await sleep(SETTLE_MILLISECONDS);
      const [most, least] = await Promise.all(
        [largest, smallest].map(({ running }) => residentMegabytes(running.child)),
      );
      const grown = 2 ** 20 * (most - least);
      yield {
        work: "the server's memory, an image",
        bytes: grown / (MILLION - SIZES[0]),
        floor: 400,
        goal: 150,
      };
      yield* httpRows(servers, uploads);
      const [throughput] = await measureThroughput([(call) => byKey(largest, (call * 104_729) % MILLION)]);
      const [sketches, queries] = await sketchesOf(largest);
      yield* writeRows(largest, uploads);
      for (const server of servers) await server.stop();
      await largest.sql('CHECKPOINT');

      yield* vectorRows(sketches.subarray(0, (MILLION / 10) * SKETCH_BYTES), queries);
      yield* vectorRows(sketches, queries, { restartMilliseconds: restart, throughput });
    } finally {
      for (const server of servers) await server.dispose();
    }
  },
} satisfies Section;
