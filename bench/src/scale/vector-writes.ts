/** Searches and writes of a mid-sized vector set through HTTP. */
import { range, timed, timing, type Row, type Section, type SizeRow } from '../common/harness.js';
import { databases } from '../common/server.js';
import { residentMegabytes } from '../strain/memory.js';
import { getRowVector, mixVectors, readEmbeddings } from './mixed-vectors.js';
import { createVectorServer, importVectors, putVector, searchServer } from './vector-server.js';

const SIZE = 30_000;
const WARM_UP_COUNT = 1000;
const ROUND_COUNT = Number(process.env.KOLMO_BENCH_ROUNDS ?? 10_000);

/** Every this many rounds also time a warm search and an empty request, and sample the memory. */
const SAMPLE_INTERVAL = 10;

/** A leak of one vector per write would exceed the floor. */
const GROWTH_BYTES = { floor: 2000, goal: 500 };

async function* measureDatabase(name: string, postgres?: string): AsyncIterable<Row | SizeRow> {
  const embeddings = await readEmbeddings();
  const replacements = mixVectors(embeddings, WARM_UP_COUNT + ROUND_COUNT, 3);
  const server = await createVectorServer(SIZE, postgres);
  try {
    await importVectors(server, mixVectors(embeddings, SIZE, 2));
    const samples = {
      afterWrite: [] as number[],
      warm: [] as number[],
      empty: [] as number[],
      bytes: [] as number[],
    };
    for (const round of range(WARM_UP_COUNT + ROUND_COUNT)) {
      await putVector(server, round % SIZE, getRowVector(replacements, round));
      const afterWrite = await timed(() => searchServer(server, (7 * round) % SIZE));
      if (round % SAMPLE_INTERVAL !== 0) continue;
      const warm = await timed(() => searchServer(server, (11 * round) % SIZE));
      const empty = await timed(() => server.ask('{ __typename }'));
      if (round < WARM_UP_COUNT) continue;
      samples.afterWrite.push(afterWrite);
      samples.warm.push(warm);
      samples.empty.push(empty);
      samples.bytes.push(2 ** 20 * (await residentMegabytes(server.running.child)));
    }
    const warm = timing(samples.warm);
    const work = `${name}: a search among ${SIZE.toLocaleString('en')} vectors`;
    yield { work, ...warm, against: { name: 'an empty request', ...timing(samples.empty), floor: 1 / 8 } };
    yield {
      work: `${name}: a search right after a write`,
      ...timing(samples.afterWrite),
      against: { name: 'a warm one', ...warm, floor: 1 / 1.5, goal: 1 / 1.1 },
    };
    const half = samples.bytes.length >> 1;
    const growth = Math.min(...samples.bytes.slice(half)) - Math.min(...samples.bytes.slice(0, half));
    const rounds = ROUND_COUNT.toLocaleString('en');
    yield {
      work: `${name}: memory growth per write and search, over ${rounds}`,
      bytes: Math.max(0, growth / (ROUND_COUNT / 2)),
      ...GROWTH_BYTES,
    };
  } finally {
    await server.dispose();
  }
}

async function* generateRows(): AsyncIterable<Row | SizeRow> {
  for (const { name, postgres } of databases()) yield* measureDatabase(name, postgres);
}

export default {
  name: 'vector-writes',
  title: 'Writes to a vector set',
  rows: generateRows,
} satisfies Section;
