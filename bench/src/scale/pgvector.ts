/** pgvector, set up as its README advises: half precision, data and graph in memory, an index on the filter. */
import assert from 'node:assert/strict';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { Agent } from 'node:http';
import { availableParallelism } from 'node:os';
import pg from 'pg';
import { range, requireSetting, timed, type Timing } from '../common/harness.js';
import { measureThroughput } from '../common/load.js';
import { freshDatabase, postJson } from '../common/server.js';

const SETTINGS = {
  maintenance_work_mem: '4GB',
  work_mem: '256MB',
  max_parallel_maintenance_workers: availableParallelism() - 1,
  max_parallel_workers_per_gather: availableParallelism() - 1,
  'hnsw.max_scan_tuples': 1_000_000,
};
const INSERTED_AT_ONCE = 10_000;

export type Vector = Int8Array | Float32Array;

/** Gives the rows that are nearest to a vector. */
export type Search<Query = Vector> = (vector: Query) => Promise<ArrayLike<number>> | ArrayLike<number>;

/** The binary form of a `halfvec`: its length, an unused word and its values, all big-endian. */
function toHalfvec(vector: Vector): Buffer {
  const values = new Float16Array(2 + vector.length);
  values.set(vector, 2);
  const bytes = Buffer.from(values.buffer).swap16();
  bytes.writeInt16BE(vector.length);
  return bytes;
}

/** The binary form of a one-dimensional array of the type `oid`. */
function toBinaryArray(oid: number, elements: readonly Buffer[]): Buffer {
  const toWords = (...values: number[]): Buffer => Buffer.from(Uint32Array.from(values).buffer).swap32();
  const length = toWords(elements[0].length);
  return Buffer.concat([
    toWords(1, 0, oid, elements.length, 1),
    ...elements.flatMap((element) => [length, element]),
  ]);
}

export class Pgvector {
  readonly #client: pg.Client;
  readonly #database: Awaited<ReturnType<typeof freshDatabase>>;
  #efSearch = 0;
  #statements = 0;

  private constructor(client: pg.Client, database: Awaited<ReturnType<typeof freshDatabase>>) {
    this.#client = client;
    this.#database = database;
  }

  /** A table of the vectors, each with its row's number and `lot`. End it with `dispose`. */
  static async of(vectors: readonly Vector[], lots: Uint16Array): Promise<Pgvector> {
    const database = await freshDatabase(
      requireSetting('KOLMO_PGVECTOR_URL', 'a Postgres that has pgvector'),
    );
    const client = new pg.Client(database.url);
    await client.connect();
    await client.query(`CREATE EXTENSION vector;
      CREATE UNLOGGED TABLE items (id int, lot int, embedding halfvec(${vectors[0].length}))`);
    const [{ oid }] = (await client.query<{ oid: number }>("SELECT 'halfvec'::regtype::oid AS oid")).rows;
    for (let first = 0; first < vectors.length; first += INSERTED_AT_ONCE) {
      const rows = range(Math.min(INSERTED_AT_ONCE, vectors.length - first)).map((at) => first + at);
      await client.query('INSERT INTO items SELECT * FROM unnest($1::int[], $2::int[], $3::halfvec[])', [
        rows,
        rows.map((row) => lots[row]),
        toBinaryArray(
          oid,
          rows.map((row) => toHalfvec(vectors[row])),
        ),
      ]);
    }
    await client.query('CREATE INDEX ON items (lot)');
    await client.query('VACUUM ANALYZE items');
    const peer = new Pgvector(client, database);
    await peer.#set(SETTINGS);
    return peer;
  }

  /** Gives the time that it took. */
  buildGraph(): Promise<number> {
    return timed(() => this.#client.query('CREATE INDEX ON items USING hnsw (embedding halfvec_l2_ops)'));
  }

  /** An expression keeps the graph out of the plan. With `lots`, only the rows of a lower lot count. */
  exact(count: number, lots?: number): Search {
    return this.#prepared(
      `SELECT id FROM items ${lots ? `WHERE lot < ${lots}` : ''} ORDER BY (embedding <-> $1::halfvec) + 0 LIMIT ${count}`,
    );
  }

  /** An expression keeps the index on the filter out of the plan. The search holds until the next call. */
  async graph(count: number, efSearch: number, lots?: number): Promise<Search> {
    this.#efSearch = efSearch;
    await this.#set({ 'hnsw.ef_search': efSearch, 'hnsw.iterative_scan': lots ? 'relaxed_order' : 'off' });
    const text = `SELECT id FROM items ${lots ? `WHERE lot + 0 < ${lots}` : ''} ORDER BY embedding <-> $1::halfvec LIMIT ${count}`;
    return this.#prepared(text);
  }

  /** The throughput of a bare HTTP server over the graph, at the `efSearch` of the last call of `graph`. */
  async measureServer(queries: readonly Vector[]): Promise<Timing> {
    const child = fork(new URL('pgvector-server.js', import.meta.url), [
      this.#database.url,
      String(this.#efSearch),
    ]);
    const agent = new Agent({ keepAlive: true });
    try {
      const [url] = (await once(child, 'message')) as [string];
      const search = async (call: number): Promise<void> =>
        assert(Array.isArray(await postJson(url, [...queries[call % queries.length]], agent)));
      return (await measureThroughput([search]))[0];
    } finally {
      agent.destroy();
      child.disconnect();
      await once(child, 'exit');
    }
  }

  async dispose(): Promise<void> {
    await this.#client.end();
    await this.#database.drop();
  }

  #prepared(text: string): Search {
    const name = `search ${this.#statements++}`;
    return async (vector) =>
      (await this.#client.query<{ id: number }>({ name, text, values: [toHalfvec(vector)] })).rows.map(
        ({ id }) => id,
      );
  }

  async #set(settings: Record<string, string | number>): Promise<void> {
    for (const [name, value] of Object.entries(settings))
      await this.#client.query('SELECT set_config($1, $2, false)', [name, String(value)]);
  }
}
