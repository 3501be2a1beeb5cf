import { hash } from 'node:crypto';
import { jest } from '@jest/globals';
import { normalise } from '@kolmo/core/math';
import { WorkerPool } from '@kolmo/core/workers';
import { seededRandom } from '@kolmo/distance';
import pg from 'pg';
import { encodeSketches, FIELDS, MemoryIndex, packKeys, type IndexReader } from '../src/index.js';
import { createTableName, dropTable, PgvectorIndex, ShardCluster } from '../src/pgvector/index.js';
import { testVectorIndex } from './contract.js';
import { PGVECTOR_BIN, SHARD_PASSWORD, startShards, type TestShard } from './shards.js';

const SHORTLIST_SIZE = 200;

const range = (first: number, count: number) => Array.from({ length: count }, (_, index) => first + index);

/** `seed` changes the images' contents. */
function createBatch(ids: number[], seed = 0) {
  const entries = ids.map((id) => ({ id, hash: hash('sha256', `${id} ${seed}`) }));
  const images = entries.map((entry) => {
    const random = seededRandom(parseInt(entry.hash.slice(0, 7), 16));
    const [embedding, counts] = [FIELDS.embedding, FIELDS.counts].map(({ dimensions }) =>
      normalise(Float32Array.from({ length: dimensions }, (_, axis) => (random() - 0.5) * 0.95 ** axis)),
    );
    return { embedding, counts };
  });
  return { keys: packKeys(entries), sketches: encodeSketches(images) };
}

function findNearest(reader: IndexReader, seed: number, options = {}) {
  const examples = [createBatch([1], seed).sketches];
  const request = { examples, exampleWeights: [1], field: 'embedding', limit: SHORTLIST_SIZE } as const;
  return reader.findNearest({ ...request, approximate: true, ...options });
}

(PGVECTOR_BIN ? describe : describe.skip)('three shards, if KOLMO_TEST_PGVECTOR_BIN is set', () => {
  const workerPool = new WorkerPool({ threads: 2 });
  let shards: TestShard[];
  let stopShards: () => Promise<void>;
  let cluster: ShardCluster;

  beforeAll(async () => {
    ({ shards, stop: stopShards } = await startShards(3));
    const addresses = shards.map((shard) => ({
      getClientConfig: async () => ({ connectionString: shard.getUrl() }),
      serverOptions: { host: '127.0.0.1', port: String(shard.port), dbname: 'postgres' },
      userOptions: { user: 'kolmo', password: SHARD_PASSWORD },
    }));
    cluster = new ShardCluster({ addresses });
  });

  afterAll(async () => {
    await Promise.all([cluster?.close(), workerPool.close()]);
    await stopShards?.();
  });

  const createIndex = () => PgvectorIndex.create(cluster, workerPool, createTableName());

  describe('the contract', () => testVectorIndex(createIndex));

  describe('with graphs', () => {
    let index: PgvectorIndex;
    let memory: MemoryIndex;

    beforeAll(async () => {
      // For tables this small the planner would scan, and recall would be 1 by construction.
      for (const shard of shards) await shard.query('ALTER SYSTEM SET enable_sort = off');
      [index, memory] = [await createIndex(), new MemoryIndex(workerPool)];
      const batch = createBatch(range(1, 5400));
      await memory.putSketches(batch.keys, batch.sketches);
      await index.loadImages([batch]);
      await index.loadImages([createBatch([1, 2])]);
      await index.finishLoad();
      await index.loadImages([createBatch([1e6])]);
    });

    async function measureRecall(field: string) {
      let foundCount = 0;
      for (const seed of range(1, 10)) {
        const expected = new Set((await findNearest(memory.openReader(), seed, { field })).ids);
        const { ids } = await findNearest(index.openReader(), seed, { field });
        foundCount += ids.filter((id) => expected.has(id)).length;
      }
      return foundCount / (10 * SHORTLIST_SIZE);
    }

    test('the shards search their graphs concurrently, and apply the limit', async () => {
      const spy = jest.spyOn(pg.Client.prototype, 'query');
      await findNearest(index.openReader(), 1);
      const statement = (spy.mock.calls.at(-1)![0] as string).split('; ').at(-1);
      spy.mockRestore();
      const plan = (await shards[0].query(`EXPLAIN VERBOSE ${statement}`, 'kolmo')).map(
        (row) => row['QUERY PLAN'],
      );
      expect(plan.filter((line) => line.includes('Async Foreign Scan'))).toHaveLength(3);
      const remoteStatements = plan.flatMap(
        (line) => /Remote SQL: (.*ORDER BY.*LIMIT.*)/.exec(line)?.[1] ?? [],
      );
      expect(remoteStatements).toHaveLength(3);
      for (const shard of shards) await shard.query('SELECT pg_reload_conf()');
      expect(JSON.stringify(await shards[1].query(`EXPLAIN ${remoteStatements[1]}`))).toContain(
        'embedding_idx',
      );
    });

    test('recall is at least 0.98 of the in-memory shortlist, after the load and after writes', async () => {
      expect(index.size).toBe(5400);
      expect(await measureRecall('embedding')).toBeGreaterThanOrEqual(0.98);
      expect(await measureRecall('counts')).toBeGreaterThanOrEqual(0.98);
      const { keys, sketches } = createBatch(range(5300, 300), 1);
      for (const target of [index, memory]) {
        await target.putSketches(keys, sketches);
        await target.removeIds(range(1, 300));
      }
      expect(await measureRecall('embedding')).toBeGreaterThanOrEqual(0.98);
    });

    test('an exact search equals that in memory', async () => {
      const within = { ids: range(1, 2000).map((number) => 3 * number) };
      for (const options of [{}, { filter: { within } }, { seenIds: [range(1, 4000)] }, { limit: 1e6 }]) {
        const [actual, expected] = await Promise.all(
          [index, memory].map((target) =>
            findNearest(target.openReader(), 3, { ...options, approximate: false }),
          ),
        );
        expect([[...actual.ids], [...actual.similarities!]]).toEqual([
          [...expected.ids],
          [...expected.similarities!],
        ]);
      }
    });

    test('a write that missed a killed shard is invisible until it is repeated', async () => {
      const { name, revision, size } = index.state;
      const expected = await findNearest(index.openReader(), 5);
      const batch = createBatch(range(20_000, 30));
      await shards[2].kill();
      const unavailable = { code: 'SHARD_UNAVAILABLE' };
      await expect(findNearest(index.openReader(), 5)).rejects.toMatchObject(unavailable);
      await expect(index.applyChanges(revision + 1, [batch], [expected.ids[0]])).rejects.toMatchObject(
        unavailable,
      );
      await shards[2].start();
      const other = await PgvectorIndex.open(cluster, workerPool, name);
      expect(other.state).toMatchObject({ revision, maxRevision: revision + 1 });
      expect((await findNearest(other.openReader(), 5)).ids).toEqual(expected.ids);
      for (const target of [other, index]) {
        await target.applyChanges(revision + 1, [batch], [expected.ids[0]]);
        expect([target.size, (await target.openReader().listIds()).length]).toEqual([size + 29, size + 29]);
      }
    });

    test('a shard that has lost commits or its table gives an error', async () => {
      await shards[1].query('UPDATE kolmo_shard.index_state SET revision = revision - 1');
      await expect(findNearest(index.openReader(), 5)).rejects.toMatchObject({ code: 'SHARD_OUTDATED' });
      expect(index.isOutdated).toBe(true);
      await dropTable(cluster, index.state.name);
      await expect(index.refresh()).rejects.toMatchObject({ code: 'SHARD_OUTDATED' });
    });
  });
});
