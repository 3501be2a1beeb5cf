/** A collection on three pgvector shards, served by two replicas. */
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from '@jest/globals';
import { PGVECTOR_BIN, startShards, type TestShard } from '../../../packages/index/test/shards.js';
import { base64, writeFiles } from './support/pictures.js';
import { TestServer } from './support/server.js';
import { until } from './support/until.js';

const NAME = 'archive';
const IMAGE_COUNT = 330;
const PASSWORD = /secret(\/|%2F)7/;

const createImages = (first: number, count: number) =>
  Array.from({ length: count }, (_, index) => first + index).map((seed) => ({
    key: `${seed}.ppm`,
    base64: base64(seed),
    labels: [seed % 5 ? 'common' : 'rare'],
  }));

(PGVECTOR_BIN ? describe : describe.skip)('on three shards, if KOLMO_TEST_PGVECTOR_BIN is set', () => {
  let shards: TestShard[];
  let stopShards: () => Promise<void>;
  let server: TestServer;
  /** The same server on the embedded database, which has one process. */
  let replica: TestServer;
  let env: Record<string, string>;

  beforeAll(async () => {
    ({ shards, stop: stopShards } = await startShards(3));
    env = { KOLMO_SHARD_URLS: shards.map((shard) => shard.getUrl()).join(' ') };
    const store = await TestServer.newStore();
    server = await TestServer.on(store).start({}, env);
    replica = store.databaseUrl ? await TestServer.on(store).start({}, env) : server;
    await server.createCollection(NAME);
    await server.putImages(NAME, [...createImages(0, IMAGE_COUNT), { key: 'copy.ppm', base64: base64(7) }]);
  });

  afterAll(async () => {
    await replica?.kill();
    await server?.dispose();
    await stopShards?.();
  });

  async function setIndexKind(kind: string, collection = NAME) {
    const mutation = `mutation ($collection: String!, $kind: IndexKind!) {
      setIndexKind(collection: $collection, kind: $kind) { id } }`;
    const job = await server.job((await server.ask(mutation, { collection, kind })).id);
    expect(job).toMatchObject({ state: 'SUCCEEDED', error: null });
    expect(await replica.ask(`{ collection(name: "${collection}") { indexKind } }`)).toEqual({
      indexKind: kind,
    });
  }

  const readTableName = async (name = NAME) =>
    (await server.sql('SELECT "shardTable" FROM "Collection" WHERE name = $1', [name]))[0].shardTable;

  const findFirstKey = async (seed: number, collection = NAME) =>
    (await replica.similar(collection, { base64: base64(seed) }, { first: 1 })).keys[0];

  /** The second page of `auto` ends beyond its shortlist. */
  async function readRankings() {
    const example = { key: '7.ppm' };
    const firstPage = await replica.similar(NAME, example, { first: 150 });
    return [
      firstPage,
      await replica.similar(NAME, example, { first: 150, after: firstPage.pageInfo.endCursor }),
      await replica.similar(NAME, { base64: base64(9000) }),
      await replica.similar(NAME, example, { filter: { labels: ['rare'] } }),
      await replica.similar(NAME, example, { measure: 'context' }),
    ];
  }

  test('a collection that moves to the shards gives the same pages', async () => {
    // This refits, as the move does.
    await setIndexKind('MEMORY');
    const expected = await readRankings();
    expect(expected[0].keys[0]).toBe('copy.ppm');
    await setIndexKind('SHARDS');
    expect(await readRankings()).toEqual(expected);
    const statement = `SELECT FROM kolmo_shard.${await readTableName()}`;
    const rowCounts = await Promise.all(shards.map(async (shard) => (await shard.query(statement)).length));
    expect(Math.min(...rowCounts)).toBeGreaterThan(IMAGE_COUNT / 5);
    expect(rowCounts[0] + rowCounts[1] + rowCounts[2]).toBe(IMAGE_COUNT + 1);
    expect(await server.sql('SELECT FROM "IndexPart"')).toEqual([]);
  });

  test('a replica reads the writes of another', async () => {
    await server.putImages(NAME, createImages(1000, 1));
    expect(await findFirstKey(1000)).toBe('1000.ppm');
    await server.ask(`mutation { deleteImages(collection: "${NAME}", images: { keys: ["1000.ppm"] }) }`);
    expect(await findFirstKey(1000)).not.toBe('1000.ppm');
  });

  test('a killed shard fails every search, and after its restart no write is lost', async () => {
    await shards[1].kill();
    await expect(findFirstKey(1)).rejects.toMatchObject({ code: 'SHARD_UNAVAILABLE' });
    await server.putImages(NAME, createImages(2000, 9));
    const error = await findFirstKey(2000).catch((thrown) => thrown);
    expect(error.code).toBe('SHARD_UNAVAILABLE');
    expect(error.message).not.toMatch(/127\.0\.0\.1|secret/);
    await shards[1].start();
    for (let seed = 2000; seed < 2009; seed++) expect(await findFirstKey(seed)).toBe(`${seed}.ppm`);
    expect((await replica.similar(NAME, { key: '7.ppm' }, { first: 1000 })).keys).toHaveLength(
      IMAGE_COUNT + 9,
    );
  });

  test('a shard that was restored to an earlier revision catches up', async () => {
    const [table, expected] = [await readTableName(), await readRankings()];
    const [{ born }] = await shards[2].query(`SELECT max(born) AS born FROM kolmo_shard.${table}`);
    await shards[2]
      .query(`WITH lost AS (DELETE FROM kolmo_shard.${table} WHERE born = ${born} AND born > 0 RETURNING id)
      UPDATE kolmo_shard.index_state SET revision = ${born} - 1, size = size - (SELECT count(*) FROM lost)`);
    expect(await until(() => readRankings().catch(() => false))).toEqual(expected);
    expect(await readTableName()).toBe(table);
  });

  test('a shard that has lost its data fails every search until the index is rebuilt', async () => {
    await shards[2].query('DROP SCHEMA kolmo_shard CASCADE');
    await expect(findFirstKey(2000)).rejects.toMatchObject({ code: 'SHARD_OUTDATED' });
    expect(await until(() => findFirstKey(2000).catch(() => false))).toBe('2000.ppm');
  });

  test('a server that starts after such a loss rebuilds the index, however often it is searched', async () => {
    // If the previous build failed at its end, the next automatic one would be delayed by minutes.
    const { activeJobs } = await server.ask(`{ collection(name: "${NAME}") { activeJobs { id } } }`);
    for (const { id } of activeJobs) await server.job(id);
    await server.stop();
    await shards[1].query('DELETE FROM kolmo_shard.index_state');
    await server.start({}, env);
    const { keys } = await until(() => server.similar(NAME, { base64: base64(2000) }).catch(() => false));
    expect(keys[0]).toBe('2000.ppm');
  });

  test('no password is in a log or in the database, from which backups are made', async () => {
    const tables =
      await server.sql(`SELECT query_to_xml(format('TABLE %I', tablename), false, false, '')::text
      FROM pg_tables WHERE schemaname = 'public' AND tablename <> 'Feature'`);
    expect(JSON.stringify(tables)).toContain(await readTableName());
    expect(server.log + replica.log).toContain('A statement on a shard failed.');
    expect(server.log + replica.log + JSON.stringify(tables)).not.toMatch(PASSWORD);
  });

  test('a small collection stays in memory, and moves when it has grown', async () => {
    await server.createCollection('new');
    await setIndexKind('SHARDS', 'new');
    await server.putImages('new', createImages(0, 5));
    expect([await findFirstKey(3, 'new'), await readTableName('new')]).toEqual(['3.ppm', null]);
    await server.putImages('new', createImages(5, 60));
    await until(() => readTableName('new'));
    expect(await findFirstKey(50, 'new')).toBe('50.ppm');
  });

  test('an import into a very large collection adds its files, and keeps the keys of other images', async () => {
    await server.sql(`UPDATE "Collection" SET "imageCount" = "imageCount" + 20000000 WHERE name = 'new'`);
    const directory = await writeFiles(join(server.store.folder, 'more'), { '3.ppm': 3000, 'new.ppm': 3001 });
    for (let count = 0; count < 2; count++)
      expect(await server.importFolder('new', directory)).toMatchObject({
        state: 'SUCCEEDED',
        skipped: { nodes: [{ path: '3.ppm' }] },
      });
    expect([await findFirstKey(3, 'new'), await findFirstKey(3001, 'new')]).toEqual(['3.ppm', 'new.ppm']);
    await expect(setIndexKind('MEMORY', 'new')).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  });

  test('a collection that moves back gives the same pages, and its tables are dropped', async () => {
    const expected = await readRankings();
    await setIndexKind('MEMORY');
    expect(await readRankings()).toEqual(expected);
    const usedTable = await readTableName('new');
    await server.sql(`UPDATE "ShardTable" SET "unusedSince" = '2020-01-01' WHERE name <> $1`, [usedTable]);
    await server.stop();
    await server.start({}, env);
    await until(async () => (await server.sql('SELECT FROM "ShardTable"')).length === 1);
    for (const shard of shards) {
      const tables = await shard.query(
        "SELECT DISTINCT tablename FROM pg_tables WHERE tablename LIKE 'sketches%'",
      );
      expect(tables).toEqual([{ tablename: usedTable }]);
    }
  });
});
