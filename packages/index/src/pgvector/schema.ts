/**
 * The DDL of an index. On each shard, schema `kolmo_shard` has one table per index, and its row in `index_state`. On
 * the coordinator, schema `kolmo_coordinator` has a table of the same name whose hash partitions are those tables.
 *
 * A row is visible at the revisions from `born` up to, but excluding, `died`. Every statement on a shard reads one
 * table, and the primary key starts with the partition key `id`, as Citus requires of a distributed table.
 */
import { randomBytes } from 'node:crypto';
import pg from 'pg';
import { FIELDS } from '../model/sketch.js';
import { COORDINATOR, mapShards, type ShardCluster } from './cluster.js';

/** The value of `died` in a row that is neither replaced nor removed. */
export const LIVE = 2 ** 31 - 1;

const COLUMNS = `id int NOT NULL, born int NOT NULL, died int NOT NULL, code bigint, hash bytea NOT NULL, sketch bytea NOT NULL,
  embedding halfvec(${FIELDS.embedding.dimensions}) NOT NULL, counts halfvec(${FIELDS.counts.dimensions}) NOT NULL`;

const SERVER_OPTIONS = {
  extensions: 'vector',
  async_capable: 'true',
  parallel_commit: 'true',
  updatable: 'false',
  fetch_size: '10000',
  connect_timeout: '10',
  keepalives_idle: '10',
  keepalives_interval: '5',
  keepalives_count: '4',
  tcp_user_timeout: '30000',
  // postgres_fdw reads through a cursor, for which the planner would by default favour the first rows.
  options: '-c hnsw.ef_search=400 -c hnsw.iterative_scan=relaxed_order -c cursor_tuple_fraction=1 -c jit=off',
};

const LOCK_SCHEMA = "SELECT pg_advisory_xact_lock(hashtext('kolmo shard schema'))";

export function createTableName(): string {
  return `sketches_${randomBytes(8).toString('hex')}`;
}

/** The expression of the hash table of each word of a copy code. */
export function getBucketExpressions(bucketBits: number): string[] {
  const mask = `${2 ** bucketBits - 1}::bigint`;
  return [`(code & ${mask})`, `((code >> 32) & ${mask})`];
}

/** The clause that changes the `current` options, each as "name=value", to `expected`. Empty if they are equal. */
function buildOptionsClause(current: readonly string[], expected: Readonly<Record<string, string>>): string {
  const names = current.map((option) => option.split('=', 1)[0]);
  const changes = [
    ...names.filter((name) => !(name in expected)).map((name) => `DROP ${pg.escapeIdentifier(name)}`),
    ...Object.entries(expected)
      .filter(([name, value]) => !current.includes(`${name}=${value}`))
      .map(([name, value]) => `${names.includes(name) ? 'SET' : 'ADD'} "${name}" ${pg.escapeLiteral(value)}`),
  ];
  return changes.length > 0 ? `OPTIONS (${changes.join(', ')})` : '';
}

/** Creates or updates the coordinator's foreign server and user mapping for each shard. */
export async function configureCoordinator(cluster: ShardCluster): Promise<void> {
  await cluster.runTransaction(COORDINATOR, async (client) => {
    await client.query(`${LOCK_SCHEMA}; CREATE EXTENSION IF NOT EXISTS vector;
      CREATE EXTENSION IF NOT EXISTS postgres_fdw; CREATE SCHEMA IF NOT EXISTS kolmo_coordinator`);
    for (const [shard, { serverOptions, userOptions }] of cluster.addresses.entries()) {
      const server = `kolmo_shard_${shard}`;
      await client.query(`CREATE SERVER IF NOT EXISTS ${server} FOREIGN DATA WRAPPER postgres_fdw;
        CREATE USER MAPPING IF NOT EXISTS FOR CURRENT_USER SERVER ${server};
        CREATE FOREIGN TABLE IF NOT EXISTS kolmo_coordinator.index_state_${shard} (name text, shard int, revision int)
          SERVER ${server} OPTIONS (schema_name 'kolmo_shard', table_name 'index_state')`);
      const { rows } = await client.query<Record<'srvoptions' | 'umoptions', string[] | null>>(
        `SELECT srvoptions, umoptions FROM pg_foreign_server JOIN pg_user_mappings USING (srvname)
          WHERE srvname = $1 AND usename = current_user`,
        [server],
      );
      const clauses = {
        [`SERVER ${server}`]: buildOptionsClause(rows[0].srvoptions ?? [], {
          ...SERVER_OPTIONS,
          ...serverOptions,
        }),
        [`USER MAPPING FOR CURRENT_USER SERVER ${server}`]: buildOptionsClause(
          rows[0].umoptions ?? [],
          userOptions,
        ),
      };
      for (const [object, clause] of Object.entries(clauses))
        if (clause) await client.query(`ALTER ${object} ${clause}`);
    }
  });
}

export interface TableOptions {
  /** The revision at which the rows of the bulk load are visible. */
  readonly revision: number;
  readonly bucketBits: number;
  /** Opaque bytes that are stored with the index. */
  readonly metadata: Uint8Array;
}

/** Creates an empty index on all shards, without its secondary indexes. */
export async function createTable(
  cluster: ShardCluster,
  name: string,
  { revision, bucketBits, metadata }: TableOptions,
): Promise<void> {
  const { shardCount } = cluster;
  await mapShards(shardCount, (shard) =>
    cluster.runTransaction(shard, async (client) => {
      // The free space lets an update of `died` stay in its page, and so skip the indexes.
      await client.query(`${LOCK_SCHEMA}; CREATE EXTENSION IF NOT EXISTS vector; CREATE SCHEMA IF NOT EXISTS kolmo_shard;
        CREATE TABLE IF NOT EXISTS kolmo_shard.index_state (name text PRIMARY KEY, shard int NOT NULL,
          shard_count int NOT NULL, revision int NOT NULL, bucket_bits int NOT NULL, metadata bytea,
          is_loading boolean NOT NULL DEFAULT true, size int NOT NULL DEFAULT 0, change_count int NOT NULL DEFAULT 0);
        CREATE TABLE kolmo_shard.${name} (${COLUMNS}, PRIMARY KEY (id, born)) WITH (fillfactor = 94)`);
      await client.query('INSERT INTO kolmo_shard.index_state VALUES ($1, $2, $3, $4, $5, $6)', [
        name,
        shard,
        shardCount,
        revision,
        bucketBits,
        shard === COORDINATOR ? metadata : null,
      ]);
    }),
  );
  await configureCoordinator(cluster);
  const partitions = cluster.addresses.map(
    (
      _,
      shard,
    ) => `CREATE FOREIGN TABLE kolmo_coordinator.${name}_${shard} PARTITION OF kolmo_coordinator.${name}
      FOR VALUES WITH (MODULUS ${shardCount}, REMAINDER ${shard})
      SERVER kolmo_shard_${shard} OPTIONS (schema_name 'kolmo_shard', table_name '${name}')`,
  );
  await cluster.query(
    COORDINATOR,
    `CREATE TABLE kolmo_coordinator.${name} (${COLUMNS}) PARTITION BY HASH (id); ${partitions.join('; ')}`,
  );
}

/** Ends the bulk load: counts the rows, and builds the secondary indexes on all shards in parallel. */
export async function createSecondaryIndexes(
  cluster: ShardCluster,
  name: string,
  bucketBits: number,
  signal?: AbortSignal,
): Promise<void> {
  const table = `kolmo_shard.${name}`;
  const definitions = [
    '(hash, id)',
    ...getBucketExpressions(bucketBits).map((expression) => `(${expression})`),
    ...Object.keys(FIELDS).map((field) => `USING hnsw (${field} halfvec_l2_ops)`),
  ];
  const statements = `UPDATE kolmo_shard.index_state SET is_loading = false WHERE name = '${name}';
    ${definitions.map((definition) => `CREATE INDEX ON ${table} ${definition};`).join(' ')}
    ANALYZE ${table};
    UPDATE kolmo_shard.index_state SET size = (SELECT count(*) FROM ${table} WHERE died = ${LIVE}) WHERE name = '${name}'`;
  await mapShards(cluster.shardCount, (shard) =>
    cluster.runTransaction(shard, (client) => client.query(statements), signal),
  );
  // postgres_fdw pushes a LIMIT down only if it expects more rows than that.
  const partitions = cluster.addresses.map(
    (_, shard) => `kolmo_coordinator.${name}_${shard} (id, born, died)`,
  );
  await cluster.query(
    COORDINATOR,
    `SET LOCAL default_statistics_target = 10; ANALYZE ${partitions.join(', ')}`,
  );
}

/** Drops whatever exists of an index. */
export async function dropTable(cluster: ShardCluster, name: string): Promise<void> {
  await cluster.query(COORDINATOR, `DROP TABLE IF EXISTS kolmo_coordinator.${name}`);
  await mapShards(cluster.shardCount, (shard) =>
    cluster.query(
      shard,
      `DO $$ BEGIN IF to_regclass('kolmo_shard.index_state') IS NOT NULL THEN
        DELETE FROM kolmo_shard.index_state WHERE name = '${name}'; DROP TABLE IF EXISTS kolmo_shard.${name};
      END IF; END $$`,
    ),
  );
}
