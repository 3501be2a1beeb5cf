/**
 * Paced clients mix reads and writes against a new server. It fails on any error, on anything in the server's log,
 * and on memory that is not flat. With KOLMO_TEST_DATABASE_URL, `--postgres` runs it on that database server.
 */
import { setMaxListeners } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { seededRandom } from '@kolmo/distance';
import { median } from './common/harness.js';
import { BenchServer } from './common/server.js';
import { ACTIONS, IMAGES } from './strain/actions.js';
import { createKey, fill } from './strain/fixture.js';
import { metric, residentMegabytes } from './strain/memory.js';

const CLIENTS = 50;
const SAMPLES = 120;
/** A request that is still open this long after the end has hung. */
const GRACE_MILLISECONDS = 60_000;
/** Memory is flat if the last quarter of the run exceeds the second by no more than this. The first warms up. */
const ALLOWED_GROWTH = 0.1;

const { values: options } = parseArgs({
  options: {
    minutes: { type: 'string', default: '10' },
    /** A client's mean pause between actions, in seconds. */
    pause: { type: 'string', default: '2' },
    postgres: { type: 'boolean' },
  },
});
const [duration, pause] = [Number(options.minutes) * 60_000, Number(options.pause) * 1000];
const postgres = options.postgres ? process.env.KOLMO_TEST_DATABASE_URL : undefined;
if (!(duration > 0 && pause >= 0)) throw new Error('Give --minutes and --pause as numbers.');
if (options.postgres && !postgres) throw new Error('--postgres needs KOLMO_TEST_DATABASE_URL.');

const deck = Object.entries(ACTIONS).flatMap(([name, { weight }]) => Array<string>(weight).fill(name));
const done = new Map(Object.keys(ACTIONS).map((name) => [name, 0]));
const faults = new Set<string>();
const memory = { resident: [] as number[], heap: [] as number[] };

async function act(server: BenchServer, number: number, key: string, end: AbortSignal): Promise<void> {
  const random = seededRandom(number + 1);
  const below = (bound: number): number => Math.floor(random() * bound);
  while (await sleep(below(2 * pause), true, { signal: end }).catch(() => false)) {
    const name = deck[below(deck.length)];
    await ACTIONS[name].run({ server, name: `client ${number}`, key, below }).then(
      () => done.set(name, Number(done.get(name)) + 1),
      (error: Error) => faults.add(`${name}: ${error.message}`),
    );
  }
}

async function sample(server: BenchServer, end: AbortSignal): Promise<void> {
  while (await sleep(duration / SAMPLES, true, { signal: end }).catch(() => false)) {
    memory.resident.push(await residentMegabytes(server.running.child));
    // Only once a quarter, since a collection also lowers the resident memory.
    if (memory.resident.length % (SAMPLES / 4) === SAMPLES / 8)
      memory.heap.push((await server.measureLiveHeap()) / 2 ** 20);
  }
}

function judge(what: string, samples: number[]): void {
  const length = samples.length / 4;
  const quarters = [0, 1, 2, 3].map((at) => median(samples.slice(at * length, (at + 1) * length)));
  console.log(`${what}, by quarter: ${quarters.map((megabytes) => megabytes.toFixed(0)).join(', ')} MB`);
  if (!(quarters[3] <= quarters[1] * (1 + ALLOWED_GROWTH))) faults.add(`${what} is not flat.`);
}

const server = await BenchServer.create({ postgres });
try {
  await fill(server, IMAGES);
  const keys = await Promise.all(
    Array.from({ length: CLIENTS }, (_, at) => createKey(server, `client ${at}`, 'CURATOR')),
  );
  const cpuBefore = await metric(server, 'process_cpu_seconds_total');
  const end = AbortSignal.timeout(duration);
  setMaxListeners(0, end);
  await Promise.race([
    Promise.all([sample(server, end), ...keys.map((key, number) => act(server, number, key, end))]),
    sleep(duration + GRACE_MILLISECONDS, undefined, { ref: false }).then(() => faults.add('A request hung.')),
  ]);
  const cores = ((await metric(server, 'process_cpu_seconds_total')) - cpuBefore) / (duration / 1000);

  for (const [name, count] of done) console.log(`${String(count).padStart(8)}  ${name}`);
  console.log(`The server's own process used ${cores.toFixed(2)} cores.`);
  judge('Resident memory (median, decoders included)', memory.resident);
  judge('Live JavaScript heap', memory.heap);
  if (server.log) faults.add('The server logged a warning or an error.');
} finally {
  await server.dispose();
}
console.log(faults.size > 0 ? `FAILED\n${[...faults].join('\n')}` : 'No error, and memory is flat.');
process.exitCode = Number(faults.size > 0);
