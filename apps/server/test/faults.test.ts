/**
 * Takes a store through five phases, kills the server at a seeded moment of each, and lets the client go on where
 * it was. KOLMO_TEST_KILLS=30 runs the full form. The clock only chooses the moments, and any moment must pass.
 */
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, expect, jest, test } from '@jest/globals';
import { seededRandom } from '@kolmo/distance';
import { base64, colours, writeFiles } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { blankStore, expireLeases } from './support/store.js';

const KILLS = Number(process.env.KOLMO_TEST_KILLS || 5);
const SEED = Number(process.env.KOLMO_TEST_SEED || 1);
const FILES = { ...colours(132), 'broken.jpg': 'text' };
const WRITES = Array.from({ length: 12 }, (_, at) => ({
  key: at % 3 === 0 ? `upload ${at}` : Object.keys(FILES)[at],
  label: `typed ${at}`,
  seed: 500 + at,
}));

/** Notes each time that a job's row ends, in the same transaction. */
const WITNESS = `CREATE TABLE endings (kind text, state text);
  CREATE FUNCTION witness() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO endings VALUES (NEW.kind, NEW.state); RETURN NULL; END $$;
  CREATE TRIGGER witness AFTER UPDATE ON "Job" FOR EACH ROW
    WHEN (NEW.state NOT IN ('QUEUED', 'RUNNING')) EXECUTE FUNCTION witness()`;

/** A client that repeats only what was never acknowledged, and first checks that the rest is there. */
class Client {
  #written = 0;
  readonly #jobs = new Map<number, string>();

  constructor(readonly server: TestServer) {}

  readonly phases: Record<string, () => Promise<unknown>> = {
    import: () =>
      this.#job(0, () => this.server.startImport('photos', join(this.server.store.folder, 'photos'))),
    labelling: () => this.#label(),
    run: () =>
      this.#job(1, async () => {
        const start =
          'mutation { startEvaluation(collection: "photos", measures: ["auto", "rgb"]) { job { id } } }';
        return (await this.server.ask(start)).job.id;
      }),
    rebuild: () =>
      this.#job(2, async () => {
        return (
          await this.server.ask('mutation { setView(collection: "photos", view: { size: 64 }) { id } }')
        ).id;
      }),
  };

  async #job(position: number, start: () => Promise<string>): Promise<void> {
    if (!this.#jobs.has(position)) {
      // The answer may have been lost though the job was stored.
      const stored = (await this.server.ask('{ jobs { nodes { id } } }')).nodes.toReversed()[position];
      this.#jobs.set(position, stored?.id ?? (await start()));
    }
    await this.server.job(this.#jobs.get(position)!);
  }

  async #label(): Promise<void> {
    const labels = await this.server.labels('photos');
    for (const { key, label } of WRITES.slice(0, this.#written)) expect(labels[key]).toContain(label);
    for (const { key, label, seed } of WRITES.slice(this.#written)) {
      if (key in FILES) {
        const mutation = `mutation ($keys: [String!], $add: [String!]) {
          labelImages(collection: "photos", images: { keys: $keys }, add: $add) { id } }`;
        await this.server.ask(mutation, { keys: [key], add: [label] });
      } else await this.server.putImages('photos', [{ key, base64: base64(seed), labels: [label] }]);
      this.#written++;
    }
  }

  async outcome() {
    const { server } = this;
    return {
      labels: await server.labels('photos'),
      collection:
        await server.ask(`{ collection(name: "photos") { imageCount view { size } labels { name imageCount }
        runs { nodes { results { measure map precision(k: 20) precisionCurve } } } } }`),
      jobs: await server.ask('{ jobs { nodes { kind state done total skipped { nodes { path } } } } }'),
      endings: await server.sql('SELECT * FROM endings'),
      rankings: [
        await server.similar('photos', { key: 'red/0.ppm' }, { first: 200 }).then(({ nodes }) => nodes),
        // Its features come from the files, so every upload must be there.
        await server
          .similar('photos', { key: 'upload 0' }, { first: 200, measure: 'rgb' })
          .then(({ nodes }) => nodes),
      ],
    };
  }
}

jest.setTimeout(600_000);

let server: TestServer;
afterEach(() => server.dispose());

/** `disturb` is given each phase, and resolves once the phase is complete. */
async function scenario(disturb: (name: string, phase: () => Promise<unknown>) => Promise<void>) {
  server = TestServer.on(await blankStore());
  await writeFiles(join(server.store.folder, 'photos'), FILES);
  await disturb('first start', () => server.start());
  await server.sql(WITNESS);
  await server.createCollection('photos');
  const client = new Client(server);
  for (const [name, phase] of Object.entries(client.phases)) await disturb(name, phase);
  return client.outcome();
}

const durations = new Map<string, number>();
let undisturbed: Awaited<ReturnType<typeof scenario>>;

test('undisturbed, each job ends once', async () => {
  undisturbed = await scenario(async (name, phase) => {
    const start = performance.now();
    await phase();
    durations.set(name, performance.now() - start);
  });
  expect(undisturbed.endings.map(({ state }) => state)).toEqual(Array(3).fill('SUCCEEDED'));
  expect(undisturbed.rankings.map(({ length }) => length)).toEqual([135, 135]);
});

const passes = Array.from({ length: Math.ceil(KILLS / 5) }, (_, pass) => 1000 * SEED + pass);
test.each(passes)('killed in every phase, it ends the same (seed %i)', async (seed) => {
  const random = seededRandom(seed);
  const outcome = await scenario(async (name, phase) => {
    const first = phase();
    await Promise.race([first, sleep(random() * durations.get(name)!, null, { ref: false })]);
    await server.kill();
    await first.catch(() => {});
    if (name !== 'first start') {
      // The full form waits for the leases to expire in one pass.
      if (seed !== passes[1]) await expireLeases(server.store);
      await server.start();
    }
    await phase();
  });
  expect(outcome).toEqual(undisturbed);
  expect(server.log).toBe('');
});
